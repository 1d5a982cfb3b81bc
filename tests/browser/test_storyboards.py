import pytest
from playwright.sync_api import expect

from tests.browser.people import Workplace
from tests.support.tours import northwards, tour

IS_PLAYING = "() => document.querySelector('video')?.played.length"


@pytest.fixture(scope="module")
def video(tmp_path_factory, photos):
    return tour(
        tmp_path_factory.mktemp("tour") / "tour.webm", photos, ["cup", "rocket"], codec="vp8"
    )


@pytest.fixture(scope="module")
def project_id(new_project, video):
    return new_project({video.name: video.read_bytes()})


def test_from_a_video_to_an_edited_storyboard_and_its_page(admin, project_id, video):
    page = admin.open(f"/projects/{project_id}")
    page.get_by_role("link", name="Storyboards").click()
    page.get_by_role("button", name="Make a storyboard").click()
    expect(page.get_by_role("heading", name="2 events")).to_be_visible()
    shown = page.get_by_role("button", name="Play from")
    expect(shown).to_have_count(2)
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("slider").press("ArrowRight")
    expect(shown).to_have_count(3)

    dropped = shown.first.get_attribute("aria-label")
    page.get_by_role("button", name="Drop this").first.click()
    expect(page.get_by_role("button", name=dropped)).to_have_count(0)
    page.get_by_role("button", name="Swap for").last.click()
    page.get_by_role("button", name="Use the frame").first.click()
    expect(page.get_by_role("button", name="Unpin")).to_have_count(1)
    page.get_by_role("button", name="Pin, so").first.click()
    expect(page.get_by_role("button", name="Unpin")).to_have_count(2)
    page.get_by_role("button", name="Add a track").click()
    track = {"name": "walk.gpx", "mimeType": "text/xml", "buffer": northwards(20)}
    page.get_by_label("GPX file").set_input_files(track)
    page.get_by_role("button", name="Draw the map").click()
    expect(page.get_by_label("Map", exact=True).locator("circle")).to_have_count(2)
    page.reload()
    expect(shown).to_have_count(3)
    shown.first.click()
    page.wait_for_function(IS_PLAYING)
    page.keyboard.press("Escape")

    with page.expect_download() as download:
        page.get_by_role("link", name="HTML").click()
    download.value.save_as(video.with_name("page.html"))
    page.goto(video.with_name("page.html").as_uri())
    keyframes = page.locator("main button:visible")
    expect(keyframes).to_have_count(3)
    keyframes.last.click()
    page.wait_for_function(IS_PLAYING)
    at_s = page.locator("video").evaluate("video => video.currentTime")
    assert at_s >= float(keyframes.last.get_attribute("data-time")) > 5
    page.keyboard.press("Escape")
    page.get_by_role("slider").fill("1")
    expect(keyframes).to_have_count(1)


def test_one_person_names_a_clip_and_another_is_asked_to_outline_it(admin, new_person, project_id):
    page = admin.open(f"/projects/{project_id}/storyboards")
    page.get_by_role("link", name="tour.webm").click()
    page.get_by_role("button", name="Ask for names").click()
    expect(page.get_by_label("Seconds of video")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("0 of 1 clip named")).to_be_visible()

    naming = new_person(project_id).open(f"/projects/{project_id}")
    naming.get_by_role("link", name="Name 1 clip").click()
    naming.wait_for_function(IS_PLAYING)
    naming.get_by_label("Names").fill("<b>cup</b>\nrocket")
    naming.reload()
    expect(naming.get_by_label("Names")).to_have_value("<b>cup</b>\nrocket")
    naming.get_by_label("Names").press("Control+Enter")
    expect(naming.get_by_text("No clip is left to name")).to_be_visible()

    page.reload()
    page.get_by_role("link", name="Outline").click()
    assert Workplace(admin, page).wait().task["labels"] == ["<b>cup</b>", "rocket"]
    expect(page.get_by_text("<b>cup</b>").first).to_be_visible()
