"""Walks every route: as each kind of caller, with awkward values, and with generated requests.

The tests share one stage on each database, and the last takes it apart.
"""

import json
import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

import pytest
import schemathesis

from nearplane.web.app import bare_app
from tests.service.calls import calls_on
from tests.service.spoiling import awkward_requests, generated_cases, queries
from tests.service.stage import OWN_PAGE, furnished, new_person, operations, status_of
from tests.support.server import Api

# For a long run: FUZZ_EXAMPLES=200 pytest tests/service/test_routes.py -k "generated or remove"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
OK = "as the call says"
# fmt: off
EXPECTED = {
    #                        signed in member holder reviewer admin
    "nobody":                (401,     401,   401,   401,     401),
    "a wrong token":         (401,     401,   401,   401,     401),
    "a switched-off admin":  (401,     401,   401,   401,     401),
    "another's annotator":   (OK,      404,   404,   403,     403),
    "another's reviewer":    (OK,      404,   404,   404,     403),
    "another's participant": (OK,      404,   404,   403,     403),
    "the holder":            (OK,      OK,    OK,    403,     403),
    "an annotator":          (OK,      OK,    404,   403,     403),
    "a reviewer":            (OK,      OK,    404,   OK,      403),
    "an admin":              (OK,      OK,    404,   OK,      OK),
}
# fmt: on
AUDIENCES = ("signed in", "member", "holder", "reviewer", "admin")


@pytest.fixture(scope="module")
def stage(server, import_folder, photos):
    (folder := import_folder / f"stage-{server.process.pid}").mkdir()
    with furnished(server, folder, photos) as made:
        made.calls, made.operations = calls_on(made), operations(server)
        made.other_id = server.api.call(
            "POST", "/projects", {"name": f"beside {made.name}", "labels": ["cup"], "unit": "frame"}
        )["id"]
        yield made


@pytest.fixture(scope="module")
def callers(server, stage):
    api, own, other = server.api, stage.ids["project_id"], stage.other_id
    with ExitStack() as stack:
        made = {
            "nobody": Api(server.url),
            "a wrong token": Api(server.url, "np_" + "x" * 43),
            "a switched-off admin": new_person(server, "annotator"),
            "another's annotator": new_person(server, "annotator", other),
            "another's reviewer": new_person(server, "reviewer", other),
            "another's participant": Api(server.url),
            "an annotator": new_person(server, "annotator", own),
            "a reviewer": new_person(server, "reviewer", own),
        }
        for client in made.values():
            stack.enter_context(client)
        switched_off = made["a switched-off admin"].user["id"]
        api.call("PATCH", f"/users/{switched_off}", {"role": "admin", "active": False})
        link = api.call("POST", f"/projects/{other}/invites", {"kind": "platform"})["path"]
        made["another's participant"].call(
            "POST", link.partition("?")[0], {"participant": "p"}, headers=OWN_PAGE
        )
        yield made | {"the holder": stage.holder, "an admin": api}


def send(server, stage, client, name, call, headers=OWN_PAGE):
    method, path, _ = stage.operations[name]
    url, request = server.url + path.format_map(stage.ids | call.ids), dict(call.request)
    headers = headers | request.pop("headers", {})
    if "json" in request:  # httpx would refuse NaN and half a surrogate pair.
        request["content"] = json.dumps(request.pop("json"))
        headers = {**headers, "Content-Type": "application/json"}
    if call.audience != "anyone":
        return status_of(client, method, url, headers=headers, **request)
    with client.stream(method, url, headers=headers, **request) as reply:
        client.cookies.clear()  # It may have been signed in.
        return reply.status_code


def rightful_caller(server, stage, call):
    return stage.holder if call.audience in ("holder", "anyone") else server.api


def test_every_route_is_classified(stage):
    assert stage.calls.keys() == stage.operations.keys()
    hidden = [it for it in bare_app().routes if not getattr(it, "include_in_schema", True)]
    assert [route.path for route in hidden] == ["/openapi.json"]


def test_every_route_refuses_whom_it_should(server, stage, callers):
    wrong = []
    for name, call in stage.calls.items():
        for who, statuses in EXPECTED.items() if call.audience != "anyone" else ():
            expected = statuses[AUDIENCES.index(call.audience)]
            if (name, who) == ("get_metrics", "another's participant"):
                expected = 401  # It takes no cookie.
            if (
                expected != OK
                and (got := send(server, stage, callers[who], name, call)) != expected
            ):
                wrong.append((name, who, got))
    assert wrong == []


def test_no_route_changes_anything_for_a_cookie_alone(server, stage, callers):
    for name, call in stage.calls.items():
        if stage.operations[name][0] != "get":
            by_cookie = replace(call, audience="member")
            assert send(server, stage, callers["another's participant"], name, by_cookie, {}) == 403


def test_ids_do_not_cross_into_another_project(server, stage, callers):
    """The path names the caller's own project, and the rest of the request the stage's things."""
    ids, stranger = {"project_id": stage.other_id}, callers["another's annotator"]
    assert [it["id"] for it in stranger.all_items("/projects")] == [stage.other_id]
    assert (
        send(server, stage, stranger, "get_example", replace(stage.calls["get_example"], ids=ids))
        == 404
    )
    for name in (
        *("send_to_front", "mark_frames", "add_test_frames", "send_to_review"),
        *("remove_snapshot",),
    ):
        crossed = replace(stage.calls[name], ids=ids)
        assert send(server, stage, server.api, name, crossed) in (404, 409, 422), name
    frames = stage.calls["remove_frames"].request["json"]
    removed = server.api.call("POST", f"/projects/{stage.other_id}/frames/remove", frames)
    assert removed["frames"] == 0


def test_every_route_serves_whom_it_should(server, stage, callers):
    serves_whom_it_should(server, stage, callers, removes=False)


def serves_whom_it_should(server, stage, callers, *, removes):
    wrong = []
    for name, call in stage.calls.items():
        column = None if call.audience == "anyone" else AUDIENCES.index(call.audience)
        allowed = [who for who, row in EXPECTED.items() if column is not None and row[column] == OK]
        for who in (allowed or ["nobody"]) if call.removes == removes else ():
            if name == "send_back":
                stage.holder.answer({"id": stage.ids["task_id"]}, active_ms=len(wrong))
            got = send(server, stage, callers[who], name, call)
            is_repeat = got == 409 and who != allowed[0]  # Someone else has just done it.
            if not (got == call.status if call.status else got < 300 or is_repeat):
                wrong.append((name, who, got))
        if name in ("import_urls", "upload_media", "import_folder"):
            server.api.wait_for_import(stage.ids["project_id"])
    assert wrong == []


def test_awkward_values_cause_no_failure(server, stage):
    assert failures_on_awkward_values(server, stage, removes=False) == []


def failures_on_awkward_values(server, stage, *, removes):
    """SQLite stores what PostgreSQL refuses, and a generator seldom spoils just one field."""
    failed = []
    for name, call in stage.calls.items():
        # A URL that is spoiled still leads to the stage's own receiver.
        if call.removes == removes and not (call.sends and call.status):
            for request in awkward_requests(call.request, stage.operations[name][2]):
                client = rightful_caller(server, stage, call)
                if send(server, stage, client, name, replace(call, request=request)) >= 500:
                    failed.append((name, ascii(request)[:200]))
    return failed


def test_generated_requests_cause_no_failure(server, stage):
    assert failures_on_generated_requests(server, stage, removes=False) == {}


def failures_on_generated_requests(server, stage, *, removes):
    schema = schemathesis.openapi.from_dict(server.api.get(f"{server.url}/openapi.json").json())
    failed, statuses = {}, Counter()
    for name, call in stage.calls.items():
        method, path, entry = stage.operations[name]
        if call.sends or call.removes != removes or not ("requestBody" in entry or queries(entry)):
            continue
        ids = {key: it for key, it in (stage.ids | call.ids).items() if f"{{{key}}}" in path}
        client = rightful_caller(server, stage, call)
        for case in generated_cases(schema[path][method], EXAMPLES):
            case.path_parameters = ids
            headers = {**OWN_PAGE, "Authorization": client.headers["authorization"]}
            status = case.call(base_url=server.url, headers=headers, timeout=120).status_code
            statuses[status] += 1
            if status >= 500:
                failed[name] = ascii((case.query, case.body))[:500]
    print(statuses)
    assert removes or statuses[200] > statuses.total() / 5, "Too few reach their handlers"
    return failed


def test_the_calls_that_remove(server, stage, callers):
    assert failures_on_awkward_values(server, stage, removes=True) == []
    server.api.call("PATCH", f"/projects/{stage.ids['project_id']}", {"name": stage.name})
    assert failures_on_generated_requests(server, stage, removes=True) == {}
    server.api.wait_for_import(stage.ids["project_id"])
    new_person(server, "admin").close()  # A generated request may have made `user_id` the last.
    serves_whom_it_should(server, stage, callers, removes=True)
