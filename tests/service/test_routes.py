"""Walks every route: as each kind of caller, with awkward values, and with generated requests.

The tests share one stage on each database, and the last takes it apart.
"""

import json
import os
from contextlib import ExitStack
from dataclasses import replace

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from nearplane.web.app import bare_app
from tests.service.calls import calls_on
from tests.service.stage import OWN_PAGE, furnished, new_person, operations, status_of
from tests.support.server import Api

# For a long run: FUZZ_EXAMPLES=200 pytest tests/service/test_routes.py -k generated
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
AWKWARD_TEXTS = ("a\0b", "\ud83d", "𝕏" * 3000)
AWKWARD_NUMBERS = (2**31, -(2**63) - 1, 10**400, 1e308, 5e-324, float("nan"))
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
        *("send_to_front", "mark_frames", "add_test_frames", "send_to_review", "remove_frames"),
        *("remove_snapshot", "change_standing"),
    ):
        crossed = replace(stage.calls[name], ids=ids)
        assert send(server, stage, server.api, name, crossed) in (404, 409, 422), name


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
        if name in ("upload_media", "import_folder"):
            server.api.wait_for_import(stage.ids["project_id"])
    assert wrong == []


def spoiled(value):
    """The value with each of its texts and numbers made awkward, one at a time."""
    if isinstance(value, dict):
        yield from (value | {key: it} for key in value for it in spoiled(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:-1], it] for last in value[-1:] for it in spoiled(last))
    elif not isinstance(value, bool):
        yield from AWKWARD_TEXTS if isinstance(value, str) else AWKWARD_NUMBERS


def test_awkward_values_cause_no_failure(server, stage):
    """SQLite stores what PostgreSQL refuses, and a generator seldom spoils just one field."""
    failed = []
    for name, call in stage.calls.items():
        parameters = stage.operations[name][2].get("parameters", [])
        asked, query = call.request, call.request.get("params", {})
        requests = [asked | {"json": body} for body in spoiled(asked.get("json", {}))] + [
            asked | {"params": query | {it["name"]: value}}
            for it in parameters
            if it["in"] == "query" and it["name"] not in ("limit", "cursor")
            for value in ("a\0b", str(10**30), "1e308", "nan")
        ]
        for request in [] if call.sends or call.removes else requests:
            client = rightful_caller(server, stage, call)
            if send(server, stage, client, name, replace(call, request=request)) >= 500:
                failed.append((name, ascii(request)[:200]))
    assert failed == []


def test_generated_requests_cause_no_failure(server, stage):
    schema = schemathesis.openapi.from_dict(server.api.get(f"{server.url}/openapi.json").json())
    failed = {}
    for name, call in stage.calls.items():
        method, path, entry = stage.operations[name]
        takes_input = "requestBody" in entry or any(
            it["in"] == "query" for it in entry.get("parameters", [])
        )
        if call.sends or call.removes or not takes_input:
            continue
        ids = {key: it for key, it in (stage.ids | call.ids).items() if f"{{{key}}}" in path}
        client = rightful_caller(server, stage, call)
        cases = (schema[path][method].as_strategy(generation_mode=it) for it in GenerationMode)
        for case in drawn(st.one_of(*cases)):
            case.path_parameters = ids
            headers = {**OWN_PAGE, "Authorization": client.headers["authorization"]}
            if case.call(base_url=server.url, headers=headers, timeout=120).status_code >= 500:
                failed[name] = ascii((case.query, case.body))[:500]
    assert failed == {}


def drawn(strategy):
    cases = []

    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(strategy)
    def draw(case):
        cases.append(case)

    draw()
    return cases


def test_an_admin_may_remove_it_all(server, stage, callers):
    server.api.call("PATCH", f"/projects/{stage.ids['project_id']}", {"name": stage.name})
    serves_whom_it_should(server, stage, callers, removes=True)
