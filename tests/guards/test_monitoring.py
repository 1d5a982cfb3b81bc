import json
import os
import re
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.guards.conftest import METRICS_TOKEN
from tests.service.stage import OWN_PAGE, new_person
from tests.support.loopback import receiver
from tests.support.server import Api, wait_for
from tests.test_docs import CHECKOUT


def samples_of(reply):
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(reply.raise_for_status().text)
        for sample in family.samples
    }


def test_the_metrics_count_requests_and_work(server, new_project):
    project_id = new_project(4)
    with Api(server.url, METRICS_TOKEN) as scraper:
        assert scraper.get("/projects").status_code == 401
        before = samples_of(scraper.get(f"{server.url}/metrics"))
        server.api.answer(server.api.batch(project_id, 3)["tasks"][0])
        server.api.get("/no/such/path")
        after = samples_of(scraper.get(f"{server.url}/metrics"))
    grown = {key: value - before.get(key, 0) for key, value in after.items()}
    route, project = "/tasks/{task_id}/answer", str(project_id)
    assert grown["nearplane_requests_total", "PUT", route, "200"] == 1
    assert grown["nearplane_request_seconds_count", "PUT", route] == 1
    assert grown["nearplane_requests_total", "GET", "other", "404"] == 1
    figures = {"frames": 4, "answers_total": 1, "leases": 2, "annotators": 1, "imports_active": 0}
    assert {name: after[f"nearplane_{name}", project] for name in figures} == figures
    assert after["nearplane_workers",] == 1

    served = {re.sub(r"_(bucket|sum|count)$", "", key[0]) for key in after}
    documented = set(
        re.findall(r"`(nearplane_\w+)`", (CHECKOUT / "docs/monitoring.md").read_text())
    )
    assert {it for it in served if re.match("nearplane_(?!.*_created)", it)} == documented


def test_the_metrics_show_what_no_worker_has_taken_up(new_api):
    api = new_api()
    project_id = api.post("/projects", json={"name": "waiting", "unit": "frame"}).json()["id"]
    api.post(f"/projects/{project_id}/media", files={"files": ("a.jpg", b"x")})
    api.patch(f"/projects/{project_id}/labels", json={"label": "important", "name": "cat"})
    samples = samples_of(api.get("http://localhost/metrics"))
    for name in ("imports_active", "training_lag"):
        assert samples[f"nearplane_{name}", str(project_id)] == 1
    assert samples["nearplane_database_up",] == 1


def test_the_log_has_every_request_and_no_secret(server, project_id):
    api, project = server.api, f"/projects/{project_id}"
    with new_person(server, "annotator", project_id) as person, receiver(500) as hook:
        cookie = person.post("/session", json=person.login, headers=OWN_PAGE).cookies
        swapped = {"username": person.login["password"], "password": "a wrong password"}
        person.post("/session", json=swapped, headers=OWN_PAGE)
        invite = api.call("POST", f"{project}/invites", {"kind": "signed"})
        signed = api.call("POST", f"/invites/{invite['id']}/links", {"participants": ["p"]})
        link = signed["items"][0]["path"]
        for url in (link, server.url + link, f"{link}/more", f"/projects/{server.token}"):
            person.get(url)
        webhook = api.call("POST", f"{project}/webhooks", {"url": f"{hook.url}/in-the-path?k=ey1"})
        api.call("POST", f"/webhooks/{webhook['id']}/ping")
        api.post(f"{project}/webhooks", json={"url": hook.url.replace("//", "//me:hunter2@")})
        wait_for(lambda: hook.requests, "the delivery")
        api.call("DELETE", f"/webhooks/{webhook['id']}")

    lines = [line for line in server.output.splitlines() if line.startswith("{")]
    deletion = [it for it in map(json.loads, lines) if it.get("method") == "DELETE"][-1]
    wanted = {"route": "/webhooks/{webhook_id}", "webhook_id": webhook["id"], "status": 204}
    assert deletion.items() >= (wanted | {"process": "api", "client": "127.0.0.1"}).items()
    secrets = [
        *(server.token, person.token["token"], METRICS_TOKEN, *cookie.values(), *swapped.values()),
        *(invite["path"].partition("-")[2], invite["signing_key"], link.rpartition("=")[2]),
        *(webhook["secret"], "in-the-path", "ey1", "hunter2"),
    ]
    assert [secret for secret in secrets if secret in server.output] == []
    assert "np_" not in "".join(lines)  # The set-up link is printed, once, and never logged.


CARELESS = """
import logging, os, threading, warnings
from nearplane.monitoring.logs import start_logging
from nearplane.settings import Settings

start_logging(Settings(), "worker")
told = os.environ["TOLD"]

def fail():
    raise RuntimeError(told)

for name in ("nearplane.worker", "dbos", "uvicorn.error", "any.library"):
    logging.getLogger(name).warning("%s", told, extra={"fields": {"more": told}})
logging.getLogger("httpx").info("POST http://127.0.0.1/in-the-path")
warnings.warn(told)
(thread := threading.Thread(target=fail)).start()
thread.join()
fail()
"""
QUOTED = {
    "d4t4/p@ss": "could not connect with {}",
    "st0rage-key": "signed with {}",
    "np_" + "a" * 43: "Cookie: nearplane_sign_in_8000={}",
    "whsec_" + "b" * 32: "Key (secret)=({})",
    "c" * 32: "GET /join/12-{}",
    "d" * 64: "the key {}",
    "hunter2": "fetching https://me:{}@example.com/a.jpg failed",
    "s1gned": "403 for url 'https://example.com/a.jpg?X-Amz-Date=1&X-Amz-Signature={}'",
    "0ther": "Authorization: Bearer {}",
    "my own words": "[type=string_too_short, input_value='{}', input_type=str]",
    "c2FsdA$aGFzaA": "$argon2id$v=19$m=65536,t=3,p=4${}",
}


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_secret_that_an_error_quotes_is_hidden(log_format):
    env = {
        "TOLD": "\n".join(text.format(secret) for secret, text in QUOTED.items()),
        "NEARPLANE_DATABASE_URL": "postgresql://me:d4t4%2Fp%40ss@localhost/unopened",
        "NEARPLANE_STORAGE_OPTIONS": '{"secret_access_key": "st0rage-key"}',
        "NEARPLANE_LOG_FORMAT": log_format,
    }
    command = [sys.executable, "-c", CARELESS]
    log = subprocess.run(command, env=os.environ | env, capture_output=True, text=True).stderr
    assert [secret for secret in [*QUOTED, "in-the-path"] if secret in log] == []
    assert log.count("fetching https://[hidden]@example.com/a.jpg failed") >= 7
    if log_format == "json":
        assert [json.loads(line)["process"] for line in log.splitlines()] == ["worker"] * 7
