import shutil

from playwright.sync_api import expect

from tests.browser.people import PASSWORD, intercept
from tests.support.server import Api, Server

MARKUP = '<img src=x onerror="alert(1)"> é 한글'


def test_the_one_time_link_makes_the_admin_once(tmp_path, visit):
    with Server(tmp_path / "data") as server:
        first, second = visit(server.url), visit(server.url)
        expect(first.open("/").get_by_text("There is no admin yet")).to_be_visible()
        for visitor, name in [(first, "ada"), (second, "eve")]:
            page = visitor.open(server.setup_link)
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            expect(first.page.get_by_text("No projects yet")).to_be_visible()
        expect(second.page.get_by_role("alert")).to_contain_text("This link has been used")

        first.page.get_by_role("button", name="ada").click()
        first.page.get_by_role("menuitem", name="Sign out").click()
        first.sign_in("ada", "not the password")
        expect(first.page.get_by_role("alert")).to_contain_text("password is wrong")
        first.sign_in("ada")
        expect(first.page.get_by_text("No projects yet")).to_be_visible()


def test_a_new_project_takes_a_folder_and_lists_the_bad_file(server, admin, photos, tmp_path):
    (tmp_path / "a").mkdir()
    shutil.copy(photos / "cat/000.jpg", tmp_path / "a/1.jpg")
    shutil.copy(photos / "cup/000.jpg", tmp_path / "é 한글 #1%.JPG")
    (tmp_path / "cut.jpg").write_bytes((photos / "cat/001.jpg").read_bytes()[:3000])
    (tmp_path / ".DS_Store").write_bytes(b"stray")
    page = admin.open("/")
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_label("Labels").fill(f"cat\n\n{MARKUP}\n")
    page.get_by_label("Say yes or no").check()
    page.mouse.click(5, 300)  # A stray click beside the form loses nothing.
    page.get_by_text("Advanced").click()
    page.get_by_label("Use textbook H-Hash").check()
    page.get_by_role("button", name="Create project").click()

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(tmp_path)

    imports = page.get_by_role("region", name="Imports")
    expect(imports).to_contain_text("2 frames from 3 files · 1 unreadable")
    project_id = int(page.url.split("/")[-2])
    [failure] = server.api.all_items(f"/projects/{project_id}/failures")
    failures = page.get_by_role("region", name="Files that could not be read")
    expect(failures.get_by_role("listitem")).to_have_text([f"cut.jpg{failure['error']}"])
    frames = server.api.all_items(f"/projects/{project_id}/frames")
    assert {frame["name"] for frame in frames} == {"a/1.jpg", "é 한글 #1%.JPG"}

    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("region", name="General")).to_contain_text("textbook H-Hash")
    page.get_by_label("New labels").fill("dog")
    page.get_by_role("button", name="Add labels").click()
    labels = page.get_by_role("region", name="Labels").get_by_role("listitem")
    expect(labels).to_have_text(["cat", MARKUP, "dog"])
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_dropped_folder_resumes_after_a_broken_upload(server, admin, new_project, photos):
    project_id = new_project({}, unit="frame")
    page = admin.open(f"/projects/{project_id}/import")
    expect(page.get_by_text("Drop images, videos or folders here")).to_be_visible()
    intercept(page, "**/media", lambda route: route.abort())
    devtools = admin.context.new_cdp_session(page)
    data = {"items": [], "files": [str(photos / "cat")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 250, "data": data})
    expect(page.get_by_role("alert")).to_contain_text("The upload stopped")

    page.unroute("**/media")
    page.get_by_role("button", name="Resume").click()

    expect(page.get_by_role("region", name="Imports")).to_contain_text("12 frames from 12 files")
    assert server.api.project(project_id)["counts"]["frames"] == 12


def test_a_server_folder_is_imported_only_from_inside_the_named_ones(
    admin, new_project, photos, tmp_path
):
    page = admin.open(f"/projects/{new_project({}, unit='frame')}/import")
    page.get_by_label("Folder or file").fill(str(tmp_path))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("outside the folders")
    page.get_by_label("Folder or file").fill(str(photos / "cup"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Imports")).to_contain_text("12 frames ready")


def test_a_new_annotator_reaches_only_their_project(server, admin, new_project, visit):
    new_project({}, name="theirs")
    closed_id = new_project({}, name="not theirs")
    page = admin.open("/people")
    page.get_by_role("button", name="Add person").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name", exact=True).fill("grace")
    dialog.get_by_label("Password").fill(PASSWORD)
    dialog.get_by_label("theirs", exact=True).check()
    dialog.get_by_role("button", name="Add person").click()
    row = page.get_by_role("listitem").filter(has_text="grace")
    expect(row).to_contain_text("theirs")

    grace = visit(server.url, "grace")
    grace.open("/")
    grace.sign_in()
    expect(grace.page.get_by_role("heading", level=2)).to_have_text(["theirs"])
    expect(grace.open("/people").get_by_text("This page is for admins")).to_be_visible()
    expect(grace.open(f"/projects/{closed_id}").get_by_text("no such page")).to_be_visible()

    row.get_by_role("button", name="Deactivate").click()
    expect(row).to_contain_text("Deactivated")
    expect(grace.open("/").get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_token_is_shown_once_and_works_until_revoked(server, admin):
    page = admin.open("/tokens")
    page.get_by_role("button", name="New token").click()
    page.get_by_label("Name").fill("nightly export")
    page.keyboard.press("Enter")
    secret = page.get_by_role("textbox", name="Token").input_value()
    page.reload()
    row = page.get_by_role("listitem").filter(has_text="nightly export")
    expect(row).to_be_visible()
    assert secret not in page.content()

    with Api(server.url, secret) as script:
        assert script.get("/projects").status_code == 200
        row.get_by_role("button", name="Revoke").click()
        page.get_by_role("button", name="Revoke token").click()
        expect(page.get_by_text("nightly export")).to_have_count(0)
        assert script.get("/projects").status_code == 401


def test_the_api_reference_loads_from_this_server_alone(server, admin):
    addresses = []
    admin.page.on("request", lambda request: addresses.append(request.url))
    page = admin.open("/docs")
    expect(page.get_by_text("/batches").first).to_be_visible()
    assert all(address.startswith((server.url, "data:")) for address in addresses)
