import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.people import box_mask, expect_toast, intercept, pixels
from tests.support.media import file_bytes
from tests.support.scenes import iou, rolling_ball, scene
from tests.support.server import wait_for

LABELS = [f"kind {letter}" for letter in "abcdefghijklmno"]
DISCS = {"red": (150, 260, 70), "blue": (270, 260, 60), "yellow": (520, 90, 45)}
PICTURE, TRUTH = scene((640, 400), DISCS)


@pytest.fixture(scope="module")
def disc_project(new_project):
    files = {f"{n}.jpg": file_bytes(PICTURE, quality=75 + n) for n in range(16)}
    return new_project(files, labels=LABELS)


@pytest.fixture
def editor(new_person, disc_project):
    return new_person(disc_project).label(disc_project)


def colour_at(editor, x, y):
    screen = Image.open(io.BytesIO(editor.page.screenshot())).convert("RGB")
    return screen.getpixel(editor.on_screen(x, y))


def test_click_exclude_undo_and_box(editor):
    editor.press("Delete")
    plain = colour_at(editor, 130, 260)
    editor.page.mouse.move(*editor.on_screen(150, 260))
    wait_for(lambda: colour_at(editor, 130, 260) != plain, "the preview")
    expect(editor.objects).to_have_count(0)
    editor.click(150, 260)
    editor.click(280, 260)
    editor.click(110, 260, button="right")
    editor.press("Control+z", "n", "w")
    editor.drag((465, 35), (575, 145))

    both, boxed = editor.wait().submit()["objects"]

    assert iou(pixels(both["mask"]), TRUTH["red"] | TRUTH["blue"]) > 0.9
    assert iou(pixels(boxed["mask"]), TRUTH["yellow"]) > 0.93
    assert both["origin"] == boxed["origin"] == "clicked"


def test_a_click_that_waits_survives_a_reload_and_is_never_sent_unseen(editor):
    task = editor.task
    editor.press("Delete")
    intercept(editor.page, "**/segment", lambda route: None)
    editor.page.mouse.click(*editor.on_screen(520, 90))
    editor.press("Enter")
    expect_toast(editor.page, "on its way")
    editor.page.unroute_all(behavior="ignoreErrors")
    editor.page.reload()
    answer = editor.wait().submit()
    assert answer["task_id"] == task["id"]
    assert iou(pixels(answer["objects"][0]["mask"]), TRUTH["yellow"]) > 0.93


def test_a_polygons_points_can_be_moved_added_and_removed(editor):
    editor.press("Delete")
    editor.draw_box(100, 100, 300, 200)
    editor.press("a")
    editor.drag((300, 100), (400, 100))
    editor.drag((300, 200), (400, 200))
    editor.drag((250, 200), (250, 300))
    editor.drag((100, 150), (20, 150))
    editor.page.mouse.click(*editor.on_screen(20, 150), button="right")

    mask = pixels(editor.submit()["objects"][0]["mask"])

    assert np.array_equal(mask[:200], box_mask(editor.task["frame"], 100, 100, 400, 200)[:200])
    assert mask[200:].sum() == pytest.approx(300 * 100 / 2, rel=0.02)


def test_the_keyboard_alone_clicks_and_reaches_fifteen_labels(editor):
    middle, target = np.array(editor.on_screen(320, 200)), editor.on_screen(520, 90)
    right, down = ((target - middle) / 12).round().astype(int)
    editor.press("Delete", *["Shift+ArrowRight"] * right, *["Shift+ArrowUp"] * -down, "q")
    editor.wait()
    for number, label in enumerate(LABELS, start=1):
        if number <= 9:
            editor.press(str(number))
        else:
            editor.press("l")
            editor.page.keyboard.type(label)
            editor.press("Enter")
            expect(editor.page.get_by_role("dialog")).to_have_count(0)
        expect(editor.objects).to_have_text(label)
    editor.press("?")
    rows = editor.page.locator(".key-help .keys").all_text_contents()
    assert len(rows) == len(set(rows)) > 40
    editor.press("Escape")
    expect(editor.page.get_by_role("dialog")).to_have_count(0)
    assert iou(pixels(editor.submit()["objects"][0]["mask"]), TRUTH["yellow"]) > 0.93


def test_a_pinch_leaves_no_paint_and_a_pen_ignores_its_hand(editor):
    device = editor.page.context.new_cdp_session(editor.page)

    def touch(kind, *places):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def pen(kind, place):
        event = {"type": kind, "pointerType": "pen", "button": "left", "clickCount": 1}
        device.send("Input.dispatchMouseEvent", {**event, "x": place[0], "y": place[1]})

    editor.press("Delete", "b")
    x, y = editor.on_screen(400, 300)
    touch("touchStart", (x, y))
    touch("touchStart", (x, y), (x + 40, y))
    touch("touchMove", (x - 60, y), (x + 100, y))
    touch("touchEnd")
    expect(editor.objects).to_have_count(0)
    wait_for(lambda: colour_at(editor, 520, 90)[2] > 60, "the zoom")
    editor.press("0")
    touch("touchStart", editor.on_screen(100, 50))
    touch("touchMove", editor.on_screen(300, 50))
    touch("touchEnd")
    pen("mousePressed", editor.on_screen(100, 150))
    pen("mouseMoved", editor.on_screen(200, 150))
    touch("touchStart", editor.on_screen(500, 350))
    pen("mouseMoved", editor.on_screen(300, 150))
    touch("touchEnd")
    pen("mouseReleased", editor.on_screen(300, 150))

    mask = pixels(editor.submit()["objects"][0]["mask"])

    assert mask[[50, 150], 100:300].all()
    assert not mask[200:].any()


def test_opacity_brightness_the_hint_and_the_instructions(server, editor, disc_project):
    page = editor.page
    page.get_by_role("region", name="How to start").get_by_role("button").click()
    editor.press("Delete")
    editor.draw_box(380, 250, 600, 380)
    tinted, dim = colour_at(editor, 500, 300), colour_at(editor, 60, 60)
    editor.press("o")
    wait_for(lambda: colour_at(editor, 500, 300) != tinted, "another opacity")
    editor.press("u")
    wait_for(lambda: colour_at(editor, 60, 60)[0] > 1.3 * dim[0], "a brighter picture")

    path = f"/projects/{disc_project}/instructions"
    server.api.call("PUT", path, {"text": "<i>Only</i> discs"})
    added = server.api.call("POST", f"{path}/examples", files={"file": file_bytes(PICTURE)})
    dialog = page.get_by_role("dialog", name="Instructions")
    try:
        page.reload()
        expect(dialog).to_contain_text("<i>Only</i> discs")
        expect(dialog.get_by_role("img")).to_have_js_property("naturalWidth", 640)
        editor.press("Enter")
        page.reload()
        editor.wait()
        expect(dialog).to_have_count(0)
        expect(page.get_by_role("region", name="How to start")).to_have_count(0)
        editor.press("g")
        expect(dialog).to_be_visible()
    finally:
        server.api.call("PUT", path, {"text": ""})
        server.api.call("DELETE", f"{path}/examples/{added['examples'][0]['id']}")


def test_tracked_frames_become_answers_one_look_at_a_time(
    server, new_project, new_person, tmp_path
):
    video, truth = rolling_ball(tmp_path / "ball.mp4", 6)
    project_id = new_project({"ball.mp4": video})
    editor = new_person(project_id).label(project_id)
    page, first = editor.page, editor.task

    def ball(task):
        return truth[round(task["frame"]["time_s"])]

    editor.press("m")
    wait_for(lambda: page.locator("video").evaluate("it => it.currentTime > 0"), "the clip")
    editor.press("f")
    expect(page.locator("video")).to_have_js_property("paused", True)
    editor.press("m", "Delete")
    editor.click(*np.argwhere(ball(first)).mean(axis=0)[::-1])
    editor.press("k")
    strip = page.get_by_role("region", name="Tracked frames")
    expect(strip).to_have_attribute("aria-busy", "false")
    assert strip.get_by_role("listitem").count() >= 3
    editor.submit()
    page.reload()
    editor.wait()
    assert server.api.project(project_id)["answers"] == 1

    mended = editor.task
    expect(page.get_by_role("button", name="Accept this frame")).to_be_visible()
    leases = len(editor.api.all_items(f"/projects/{project_id}/tasks"))
    editor.draw_box(10, 10, 50, 50)
    editor.press("Shift+k")
    wait_for(lambda: len(editor.api.all_items(f"/projects/{project_id}/tasks")) < leases)
    page.reload()
    editor.wait().press("x")
    expect_toast(page, "would drop what you drew")

    [found] = editor.submit()["objects"]
    assert found["origin"] == "tracked"
    assert pixels(found["mask"])[10:50, 10:50].all()
    assert iou(pixels(found["mask"])[50:], ball(mended)[50:]) > 0.85
    expect(strip).to_have_count(0)
    assert server.api.project(project_id)["answers"] == 2
