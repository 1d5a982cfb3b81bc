import pytest
from playwright.sync_api import expect

from tests.browser.people import expect_toast, verdicts


@pytest.fixture
def project_id(new_project, some_photos):
    return new_project(some_photos(6), unit="frame", labels=["cup", "cat"])


def tick_first(page, count):
    tiles = page.get_by_role("list", name="Frames").get_by_role("checkbox")
    for index in range(count):
        tiles.nth(index).click()
    return [tiles.nth(index).get_attribute("aria-label") for index in range(count)]


def test_frames_like_an_example_picture_are_marked_as_matches(server, admin, project_id, photos):
    page = admin.open(f"/projects/{project_id}/explore")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Search by picture").click()
    chooser.value.set_files(photos / "cat/011.jpg")

    names = tick_first(page, 3)
    page.get_by_role("button", name="cup", exact=True).click()
    page.get_by_role("option", name="cat").click()
    page.get_by_role("button", name="Mark as matches").click()

    expect_toast(page, "3 frames marked as cat")
    least_alike = page.get_by_role("checkbox").last
    least_alike.click()
    page.get_by_role("button", name="Not matches").click()
    expect_toast(page, "1 frame marked as not cat")

    assert all(name.startswith("cat/") for name in names)
    assert verdicts(server, project_id) == {
        **{name: ["cat"] for name in names},
        least_alike.get_attribute("aria-label"): [],
    }
    assert server.api.project(project_id)["labeling_s"] > 0


def test_from_a_cluster_to_similar_frames_to_the_front_of_the_queue(server, admin, project_id):
    page = admin.open(f"/projects/{project_id}?label=cat")
    page.get_by_role("link", name="Find examples").click()
    page.get_by_role("button", name="Cluster of").first.click()
    page.get_by_role("button", name="More like this").first.click()
    expect(page.get_by_role("heading", name="Frames like")).to_be_visible()

    names = tick_first(page, 2)
    expect(page.get_by_role("button", name="cat", exact=True)).to_be_visible()
    page.get_by_role("button", name="Send to the front").click()

    expect_toast(page, "2 frames sent to the front")
    assert [task["frame"]["name"] for task in server.api.batch(project_id, 2)["tasks"]] == names
    page.go_back()
    expect(page.get_by_role("heading", name="Cluster of")).to_be_visible()
