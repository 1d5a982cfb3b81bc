import pytest

from tests.support.server import Api

OWN_PAGE = {"X-Requested-With": "nearplane"}


@pytest.fixture
def browser(server):
    with Api(server.url) as client:
        yield client


def test_a_cookie_works_only_from_our_own_page(browser, new_project, new_annotator):
    project_id = new_project(1)
    login = new_annotator(project_id).login
    assert browser.post("/session", json=login).status_code == 403
    signed_in = browser.post("/session", json=login, headers=OWN_PAGE)
    assert {"httponly", "samesite=lax"} <= set(signed_in.headers["set-cookie"].lower().split("; "))
    batches = f"/projects/{project_id}/batches"
    assert browser.post(batches, json={}).status_code == 403
    assert browser.post(batches, json={}, headers=OWN_PAGE).status_code == 200
    preflight = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in browser.options(batches, headers=preflight).headers

    cookies = dict(browser.cookies)
    browser.delete("/session", headers=OWN_PAGE)
    browser.cookies = cookies
    assert browser.get("/projects").status_code == 401


def test_guessing_a_password_is_slowed(browser, new_annotator):
    wrong = {**new_annotator().login, "password": "not the password"}
    statuses = [
        browser.post("/session", json=wrong, headers=OWN_PAGE).status_code for _ in range(11)
    ]
    assert statuses == [401] * 10 + [429]


def test_access_ends_at_once(api, browser, new_project, new_annotator):
    project_id = new_project()
    person = new_annotator(project_id)
    user = f"/users/{person.user['id']}"
    browser.call("POST", "/session", person.login, headers=OWN_PAGE)
    api.call("PATCH", user, {"password": "another long password"})
    assert browser.get("/projects").status_code == 401

    with person.stream("GET", f"/projects/{project_id}/events") as events:
        lines = events.iter_lines()
        assert f'"id":{project_id}' in next(lines).replace(" ", "")
        api.call("PATCH", user, {"project_ids": []})
        assert not any(line.startswith("data") for line in lines)
    assert person.get(f"/projects/{project_id}").status_code == 404

    api.call("PATCH", user, {"active": False})
    assert person.get("/projects").status_code == 401
    api.call("PATCH", user, {"active": True})
    assert person.get("/projects").status_code == 200
    api.call("DELETE", f"/tokens/{person.token['id']}")
    assert person.get("/projects").status_code == 401


def test_names_are_unique_whatever_their_case(api, new_annotator):
    login = new_annotator().login
    assert (
        api.post("/users", json={**login, "username": login["username"].upper()}).status_code == 409
    )
    api.call("POST", "/projects", {"name": "Café"})
    assert api.post("/projects", json={"name": " CAFE\u0301 "}).status_code == 409


def test_unknown_and_oversized_requests_get_problem_documents(api):
    oversized = api.post("/projects", json={"name": "x" * 17_000_000})
    for reply, status in (
        (api.get("/nothing"), 404),
        (api.delete("/projects"), 405),
        (oversized, 413),
    ):
        assert (reply.status_code, reply.json()["status"]) == (status, status)
        assert reply.headers["content-type"] == "application/problem+json"
