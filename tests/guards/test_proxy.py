"""Through nginx, with TLS and its default buffering."""

import json
import shutil
import ssl

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.people import PASSWORD, PATIENCE_MS
from tests.service.stage import OWN_PAGE, new_person
from tests.support.nginx import NAME, find_nginx, running_nginx


@pytest.fixture(scope="module")
def certificate(server, tmp_path_factory):
    if not find_nginx():
        pytest.skip("nginx is not installed")
    with running_nginx(tmp_path_factory.mktemp("nginx"), server.proxy_port, server.url) as made:
        yield made


def test_the_proxy_tells_the_scheme_and_the_client(server, certificate, project_id):
    trust = ssl.create_default_context(cafile=certificate)
    with (
        new_person(server, "annotator", project_id) as person,
        httpx.Client(
            base_url=f"https://127.0.0.1:{server.proxy_port}/api/v1",
            transport=httpx.HTTPTransport(verify=trust, local_address="127.0.0.7"),
            headers=OWN_PAGE | {"X-Forwarded-For": "10.9.9.9"},
            timeout=120,
        ) as client,
    ):
        cookie = client.post("/session", json=person.login).headers["set-cookie"]
        assert "secure" in cookie.lower().split("; ")
        assert client.get("/projects/").headers["location"].startswith("https://")
        with client.stream("GET", f"/projects/{project_id}/events") as events:
            assert json.loads(next(events.iter_lines()).removeprefix("data:"))["id"] == project_id
    assert '"client": "127.0.0.7"' in server.output
    assert "10.9.9.9" not in server.output


def test_a_browsers_cookie_is_secure_behind_a_proxy_that_is_not_named(server):
    with new_person(server, "annotator") as person:
        for origin, is_secure in ((f"https://{NAME}", True), (server.url, False)):
            headers = OWN_PAGE | {"Origin": origin}
            cookie = person.post("/session", json=person.login, headers=headers)
            assert ("Secure" in cookie.headers["set-cookie"]) == is_secure


@pytest.mark.usefixtures("certificate")
def test_an_admin_sets_up_and_invites_and_sees_the_answers_come(server, new_project):
    site, project_id = f"https://{NAME}:{server.proxy_port}", new_project(3)
    setup_link = next(word for word in server.output.split() if "/setup#" in word)
    assert setup_link.startswith(f"{site}/setup#token=")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=[f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"],
        )
        complaints = []

        def arrive(link, name):
            page = browser.new_page(ignore_https_errors=True)
            page.set_default_timeout(PATIENCE_MS)
            page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
            page.goto(link)
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            return page

        admin = arrive(setup_link, "ada")
        admin.get_by_role("button", name="ada").wait_for()
        assert [cookie["secure"] for cookie in admin.context.cookies()] == [True]
        server.api.call("POST", f"/projects/{project_id}/invites", {})
        admin.goto(f"{site}/projects/{project_id}/crowd")
        link = admin.get_by_label("Link", exact=True).input_value()
        assert link.startswith(f"{site}/join/")

        annotator = arrive(link, "invited")
        expect(annotator.get_by_role("checkbox")).to_have_count(3, timeout=PATIENCE_MS)
        annotator.locator("main[aria-busy=false]").wait_for()
        annotator.keyboard.press("Enter")
        answers = admin.get_by_role("row", name="invited").get_by_role("cell").first
        expect(answers).to_have_text("3", timeout=PATIENCE_MS)
        assert complaints == []
