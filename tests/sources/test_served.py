"""The real command, its API and its page. Own vectors spare most of it the backbone."""

import io
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.people import PATIENCE_MS, Visitor, launch_chromium, new_account
from tests.support.media import noise
from tests.support.server import Server, run_cli, wait_for
from tests.support.sites import Site

NAMES = [f"{number}.jpg" for number in range(40)] + ["cat 0.jpg", "cat 1.jpg"]


def write_vectors(folder, names):
    """The even pictures lie apart from the odd ones, though all of them are noise."""
    values = np.random.default_rng(0).normal(size=(len(names), 7))
    values[::2, 0] += 12
    np.save(folder / "vectors.npy", values)
    (folder / "names.txt").write_text("\n".join(names))
    return folder / "vectors.npy", folder / "names.txt"


def zipped(*numbers):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number in numbers:
            archive.writestr(f"{number}.jpg", noise(number))
    return content.getvalue()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    (inbox := home / "inbox").mkdir()
    vectors, names = write_vectors(home, NAMES)
    arguments = (inbox, vectors, "--names", names, "--watch", "--label", "even")
    with Site() as site, Server(home / "data", *arguments, env=site.environment) as server:
        site.add_matches("cat", 2)
        yield server, site, inbox
        assert "Traceback" not in server.output, server.output


def test_every_source_feeds_a_live_pool_that_learns_from_own_vectors(served, tmp_path):
    server, site, inbox = served
    api = server.api

    def wait_for_ready(count):
        return api.wait_until(1, lambda it: it["counts"]["ready"] >= count and not it["importing"])

    for number in range(20):
        (inbox / f"{number}.jpg").write_bytes(noise(number))
    wait_for_ready(20)
    for task in api.batch(1, 16)["tasks"]:
        is_even = NAMES.index(task["frame"]["name"]) % 2 == 0
        api.answer(task, [{"label": "even"}] * is_even)

    api.upload(1, {"set.zip": zipped(20, 21), "22.jpg": noise(22)})
    (inbox / "more.zip").write_bytes(zipped(23))
    api.call("POST", "/projects/1/imports", {"path": str(inbox / "more.zip")})
    site.pages |= {f"/{number}.jpg": noise(number) for number in (24, 25, 99)}
    api.call("POST", "/projects/1/urls", {"urls": [{"url": f"{site.url}/24.jpg", "author": "A"}]})
    site.put_object("open/26.jpg", noise(26))
    site.put_object("closed/27.jpg", noise(27))
    api.call("POST", "/projects/1/s3", {"url": "s3://bucket/open"})
    for url in ("s3://bucket/closed", "s3://bucket/open-not", "s3://bucket"):
        assert api.post("/projects/1/s3", json={"url": url}).status_code == 403
    (tmp_path / "urls.txt").write_text(f"{site.url}/25.jpg\n{site.url}/99.jpg\n")
    arguments = (tmp_path / "urls.txt", "s3://bucket/closed", "--commons", "cat")
    ran = run_cli("import", *arguments, "--data", server.data, env=site.environment)
    assert ran.returncode == 0, ran.stderr
    assert "wait for a vector with their name: 1, such as '99.jpg'" in ran.stdout
    assert wait_for_ready(30)["counts"] == {"frames": 31, "ready": 30, "labeled": 16, "failed": 0}
    (tmp_path / "labels.csv").write_text("file_name,label\ncat 0.jpg,even")
    assert run_cli("import", tmp_path / "labels.csv", "--data", server.data).returncode == 0
    images = api.call("GET", "/projects/1/export")["images"]
    (credit,) = (image["credit"] for image in images if image["file_name"] == "cat 0.jpg")
    told = (credit["author"], credit["licence"], credit["source_url"])
    assert told == ("Studio 1 & others", "CC BY-SA 4.0", f"{site.url}/wiki/1")

    api.wait_for_training(1)
    scores = {
        item["frame"]["name"]: item["score"]
        for item in api.all_items("/projects/1/predictions", label="even")
    }
    assert [scores[f"{number}.jpg"] > 0 for number in range(20, 28)] == [True, False] * 4
    by_picture = api.post("/projects/1/similar", files={"file": ("a.jpg", noise(1))})
    assert "your own vectors" in by_picture.json()["detail"]

    vectors, names = write_vectors(tmp_path, ["99.jpg", "0.jpg"])
    files = {"file": vectors.read_bytes(), "names": names.read_bytes()}
    added = api.call("POST", "/projects/1/vectors", files=files)
    assert (added["added"], added["already_indexed"], added["waiting_frames"]) == (1, 1, 0)
    wait_for_ready(31)

    api.call("DELETE", "/projects/1", params={"name": "inbox"})
    uploads = server.data / "uploads"
    wait_for(lambda: len(list(uploads.iterdir())) == 1, "our copies to go", 30)
    assert len(list(inbox.iterdir())) == 21


def test_the_import_page_reaches_every_source(served, tmp_path):
    server, site, inbox = served
    project = server.api.call("POST", "/projects", {"name": "page", "unit": "frame"})["id"]
    site.pages |= {f"/{number}.jpg": noise(number) for number in (1, 77)}
    site.put_object("open/page/2.jpg", noise(2))
    (folder := inbox / ".page").mkdir()
    (folder / "3.jpg").write_bytes(noise(3))
    (tmp_path / "set.zip").write_bytes(zipped(4))
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, new_account(server, "ada", "admin") as api:
        visitor = Visitor(launch_chromium(playwright), server.url, "ada", api)
        visitor.sign_in_unseen()
        page = visitor.open(f"/projects/{project}/import")

        def choose(button, *files):
            with page.expect_file_chooser() as chooser:
                page.get_by_role("button", name=button).click()
            chooser.value.set_files(files)

        def submit(source, field, text, *, watch=False):
            page.get_by_role("radio", name=source).click()
            page.get_by_label(field).fill(text)
            if watch:
                page.get_by_label("Keep watching").check()
            with page.expect_response(lambda it: it.request.method == "POST"):
                page.get_by_role("button", name="Import", exact=True).click()

        choose("Choose vectors", *write_vectors(tmp_path, NAMES))
        expect(page.get_by_text("42 vectors of 7 numbers")).to_be_visible()
        choose("Choose files", tmp_path / "set.zip")
        submit("Server's disk", "Folder or file", str(folder), watch=True)
        submit("S3", "S3 prefix", "s3://bucket/open/page")
        submit("Commons", "Keywords", "cat")
        submit("URLs", "URLs of images", "\n".join(f"{site.url}/{n}.jpg" for n in (1, 77, 404)))
        expect(page.get_by_text("6 frames ready")).to_be_visible()
        expect(page.get_by_text("replied 404 Not Found")).to_be_visible()
        expect(page.get_by_text("Waiting for a vector: 1 frame, such as 77.jpg")).to_be_visible()
        page.set_viewport_size({"width": 1280, "height": 1700})
        page.screenshot(path=tmp_path / "import.png")
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("region", name="Watched")).to_be_hidden()
        assert visitor.faults == []
