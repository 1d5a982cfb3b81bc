from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.browser.people import Workplace, box_mask, expect_toast, intercept, pixels
from tests.support.server import wait_for

BOX = (30, 40, 130, 160)
ANSWERS = "**/api/v1/answers"


def draw(editor):
    editor.press("Delete")
    editor.draw_box(*BOX)
    expect(editor.objects).to_have_count(1)
    return editor.task


def assert_is_the_drawing(answer, task):
    [found] = answer["objects"]
    assert answer["task_id"] == task["id"]
    assert (pixels(found["mask"]) == box_mask(task["frame"], *BOX)).all()


def test_a_drawing_survives_a_killed_tab(editor, region_project):
    task = draw(editor)
    editor.page.screenshot()  # A round trip, after which the browser has all that the tab wrote.
    with editor.page.expect_event("crash"), suppress(Error):
        editor.page.goto("chrome://kill")

    reopened = editor.visitor.label(region_project, new_tab=True)

    assert_is_the_drawing(reopened.submit(), task)


def test_a_drawing_survives_its_lease(editor):
    task = draw(editor)
    editor.api.call("POST", "/tasks/release", {"task_ids": [task["id"]]})
    editor.page.reload()
    assert_is_the_drawing(editor.wait().submit(), task)


def test_a_drawing_survives_an_expired_sign_in(editor):
    task = draw(editor)
    editor.visitor.context.clear_cookies()
    editor.page.reload()
    editor.visitor.sign_in()
    assert_is_the_drawing(editor.wait().submit(), task)


def test_a_submit_after_the_sign_in_has_expired_arrives_after_the_next(editor):
    task = draw(editor)
    editor.visitor.context.clear_cookies()
    editor.press("Enter")
    expect(editor.page.get_by_text("Your sign-in has ended")).to_be_visible()
    editor.visitor.sign_in()
    assert_is_the_drawing(editor.wait(after=task).answer_to(task), task)


def test_a_draft_is_kept_for_its_owner_alone(editor, new_person, region_project):
    task = draw(editor)
    owner, other = editor.visitor, new_person(region_project, signed_in=False)
    owner.context.clear_cookies()
    editor.page.reload()
    owner.sign_in(other.name)
    others_view = Workplace(other, editor.page).wait()
    assert others_view.task["id"] != task["id"]
    expect(others_view.objects).to_contain_text("Seed")

    owner.sign_in_unseen()
    editor.page.reload()
    assert_is_the_drawing(editor.wait().submit(), task)


def test_a_failed_submit_is_shown_kept_and_sent_again(editor):
    task = draw(editor)
    intercept(editor.page, ANSWERS, lambda route: route.abort())
    editor.finish()
    editor.page.reload()
    editor.page.get_by_role("button", name="1 not saved").click()
    expect(editor.page.get_by_role("dialog")).to_contain_text(task["frame"]["name"])
    editor.page.unroute(ANSWERS)
    assert_is_the_drawing(editor.answer_to(task), task)


def test_a_refused_submit_is_kept_with_the_reason(editor):
    task = draw(editor)
    refusal = {"detail": "No `<b>mask</b>`, one ` tick"}
    intercept(editor.page, ANSWERS, lambda route: route.fulfill(status=422, json=refusal))
    editor.finish()
    editor.page.get_by_role("button", name="1 not saved").click()
    dialog = editor.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Refused. No <b>mask</b>, one ` tick")
    expect(dialog.locator("code")).to_have_text("<b>mask</b>")
    editor.page.unroute(ANSWERS)
    editor.page.get_by_role("button", name="Try again now").click()
    assert_is_the_drawing(editor.answer_to(task), task)


def test_a_drawing_is_submitted_although_the_browsers_storage_is_full(editor):
    editor.page.evaluate("""() => {
        for (let size = 2 ** 23, key = 0; size >= 1; key++) {
            try { localStorage.setItem(key, "x".repeat(size)); } catch { size /= 2; }
        }
    }""")
    task = draw(editor)
    expect_toast(editor.page, "storage is full")
    assert_is_the_drawing(editor.submit(), task)


def test_the_next_task_shows_without_the_server(editor, region_project):
    """Its picture has been loaded too: a task cannot be answered until that is painted."""
    [preloaded] = [
        task
        for task in editor.api.all_items(f"/projects/{region_project}/tasks")
        if task["id"] != editor.task["id"]
    ]
    loaded = "url => performance.getEntriesByName(location.origin + url).length"
    wait_for(lambda: editor.page.evaluate(loaded, preloaded["frame"]["image_url"]))
    intercept(editor.page, "**/api/**", lambda route: route.abort())
    editor.finish()
    assert editor.task["id"] == preloaded["id"]


def test_an_outage_is_named_and_the_work_goes_on_after_it(editor):
    page = editor.page
    page.route("**/events", lambda route: route.fulfill(content_type="text/event-stream"))
    page.reload()  # Its stream now ends at once, as one does when the server stops.
    task = draw(editor.wait())
    page.route("**/api/**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    editor.press("n", "c")
    editor.click(200, 100)
    expect_toast(page, "The click changed nothing")
    expect(editor.objects).to_have_count(1)
    editor.press("Enter")
    waiting = page.get_by_text("Your answers are kept in this browser")
    wait_for(lambda: editor.press("s") or waiting.is_visible(), "the notice")

    page.unroute_all()

    assert_is_the_drawing(editor.wait().answer_to(task), task)


def test_a_picture_that_an_outage_kept_away_loads_by_itself(editor):
    page = editor.page
    page.route("**/events", lambda route: route.fulfill(content_type="text/event-stream"))
    page.route(f"**{editor.task['frame']['image_url']}", lambda route: route.abort())
    page.reload()
    expect(page.get_by_text("This could not be loaded")).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("No connection")

    page.unroute_all()

    task = draw(editor.wait())
    assert_is_the_drawing(editor.submit(), task)


def test_the_newer_of_two_tabs_takes_the_work_over(editor, region_project):
    task = draw(editor)
    newer = editor.visitor.label(region_project, new_tab=True)
    expect(editor.page.get_by_text("Labelling continues in another tab")).to_be_visible()
    newer.press("i")

    editor.page.get_by_role("button", name="Label here instead").click()

    expect(newer.page.get_by_text("Labelling continues in another tab")).to_be_visible()
    assert len(editor.api.all_items(f"/projects/{region_project}/tasks")) == 2
    answer = editor.wait().submit()
    assert_is_the_drawing(answer, task)
    assert answer["objects"][0]["importance"] == 3


def test_only_active_work_in_a_visible_tab_is_counted(new_person, region_project):
    annotator = new_person(region_project)
    page, clock = annotator.page, annotator.page.clock
    editor = Workplace(annotator, page)
    clock.install(time=0)
    clock.pause_at(1000)

    def work_for_ten_seconds():
        wait_for(lambda: clock.run_for(20) or page.locator(".canvas").is_visible())
        for second in range(10):
            page.mouse.move(400 + second, 300)
            clock.run_for(1000)

    page.goto(f"/projects/{region_project}/label")
    work_for_ten_seconds()
    page.reload()
    work_for_ten_seconds()
    editor.set_hidden(True)
    # On a slow machine the crisp seed comes only now, and the page needs its timers to show it.
    wait_for(lambda: clock.run_for(20) or page.locator("main:not([data-awaits])").is_visible())
    task = editor.wait().task
    clock.fast_forward("01:00:00")
    editor.set_hidden(False)
    editor.press("Enter")
    clock.resume()

    answer = editor.wait(after=task).answer_to(task)
    assert answer["active_ms"] == pytest.approx(20_000, abs=200)


def test_others_wait_for_the_last_lease_and_then_get_its_frame(
    new_project, some_photos, new_person
):
    project_id = new_project(some_photos(1, ["cat", "cup"]), unit="frame", labels=["cat"])
    absent, waiting = new_person(project_id), new_person(project_id)
    leases = absent.api.batch(project_id, 2)["tasks"]

    page = waiting.open(f"/projects/{project_id}/label")
    expect(page.get_by_text("Waiting for frames")).to_be_visible()
    expect(page.get_by_text("out on lease")).to_be_visible()

    absent.api.answer(leases[0])
    absent.api.call("POST", "/tasks/release", {"task_ids": [leases[1]["id"]]})
    grid = Workplace(waiting, page).wait()
    assert grid.tile_names() == [leases[1]["frame"]["name"]]
    grid.press("Enter")
    expect(page.get_by_text("Nothing left to label")).to_be_visible()


def test_leaving_frees_the_untouched_frames(editor, region_project):
    editor.page.get_by_role("link", name="Back to your projects").click()
    wait_for(lambda: not editor.api.all_items(f"/projects/{region_project}/tasks"))
