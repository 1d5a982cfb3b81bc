import io

import numpy as np
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from tests.browser.people import box_mask, expect_toast, pixels

QUARTER_COLOURS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)


def test_several_objects_each_keep_their_label_importance_and_description(editor):
    frame = editor.task["frame"]
    editor.press("Delete")
    editor.draw_box(10, 10, 110, 90)
    editor.press("1", "i", "t")
    editor.page.keyboard.type("<b>bent</b> ear")
    editor.press("Enter", "n", "l")
    editor.page.keyboard.type("cup")
    editor.press("Enter")
    expect(editor.page.get_by_role("dialog")).to_have_count(0)
    editor.draw_box(300, 200, 420, 333)

    first, second = editor.submit()["objects"]

    assert [first[key] for key in ("label", "importance", "description")] == [
        "cat",
        3,
        "<b>bent</b> ear",
    ]
    assert [second[key] for key in ("label", "importance", "description")] == ["cup", None, None]
    assert (pixels(first["mask"]) == box_mask(frame, 10, 10, 110, 90)).all()
    assert (pixels(second["mask"]) == box_mask(frame, 300, 200, 420, 333)).all()


def test_brush_eraser_undo_and_redo(editor):
    editor.press("Delete", "b")
    editor.drag((100, 100), (500, 100))
    editor.press("e")
    editor.drag((300, 50), (300, 150))
    editor.press("b")
    editor.drag((100, 300), (500, 300))
    editor.press("Control+z", "Control+z", "Control+Shift+z")

    mask = pixels(editor.submit()["objects"][0]["mask"])

    assert mask[100, 100:280].all()
    assert mask[100, 320:500].all()
    assert not mask[:, 295:305].any()
    assert not mask[130:].any()


def test_a_seed_edited_and_undone_is_still_the_seed(editor):
    seed = editor.task["seed_mask"]
    editor.edit_seed()
    expect(editor.objects).not_to_contain_text("Seed")
    editor.press("Control+z")
    expect(editor.objects).to_contain_text("Seed")
    editor.press("Delete", "r")
    [found] = editor.submit()["objects"]
    assert (found["mask"], found["origin"]) == (seed, "seed")


def test_two_quick_strokes_from_one_spot_are_not_a_double_click(editor):
    editor.press("Delete", "b")
    mouse = editor.page.mouse
    for clicks, end in [(1, (300, 100)), (2, (100, 300))]:
        mouse.move(*editor.on_screen(100, 100))
        mouse.down(click_count=clicks)
        mouse.move(*editor.on_screen(*end))
        mouse.up(click_count=clicks)
    mask = pixels(editor.submit()["objects"][0]["mask"])
    assert mask[100, 100:300].all()
    assert mask[100:300, 100].all()


def test_zoom_and_pan_keep_the_brush_on_the_pixel_under_the_pointer(editor):
    mouse, (x, y) = editor.page.mouse, editor.on_screen(200.5, 150.5)
    editor.press("Delete", "b", *["["] * 15)
    mouse.move(x, y)
    mouse.wheel(0, -1000)
    editor.page.keyboard.down("Space")
    mouse.down()
    mouse.move(x + 90, y + 40, steps=3)
    mouse.up()
    editor.page.keyboard.up("Space")
    mouse.click(x + 90, y + 40)
    expect(editor.objects).to_have_count(1)
    # A double click fits the frame again, and leaves no paint.
    mouse.dblclick(x, y + 200)
    editor.draw_box(400, 300, 450, 350)
    wanted = box_mask(editor.task["frame"], 400, 300, 450, 350)

    found = pixels(editor.submit()["objects"][0]["mask"])

    [(row, column)] = np.argwhere(found != wanted)
    assert abs(row - 150) <= 1
    assert abs(column - 200) <= 1


def test_nothing_here_is_an_answer_and_a_skip_is_not(editor):
    assert editor.submit("x")["objects"] == []
    skipped = editor.finish("Control+Space")
    editor.expect_saved()
    assert editor.api.call("GET", f"/tasks/{skipped['id']}")["state"] == "skipped"


def test_a_stray_key_neither_drops_a_drawing_nor_submits_an_empty_one(editor):
    task = editor.task
    editor.press("Delete", "Enter")
    expect_toast(editor.page, "Nothing is marked")
    editor.draw_box(10, 10, 50, 50)
    editor.press("x", "s")
    expect_toast(editor.page, "That would drop what you drew")
    answer = editor.submit()
    assert (answer["task_id"], len(answer["objects"])) == (task["id"], 1)


def test_a_held_or_doubled_key_accepts_one_frame(server, editor, region_project):
    before = server.api.project(region_project)["answers"]
    first, keyboard = editor.task, editor.page.keyboard
    keyboard.down("Enter")
    editor.wait(after=first)
    for _ in range(5):
        keyboard.down("Enter")
    keyboard.up("Enter")
    expect(editor.page.locator("main")).to_have_attribute("data-task", str(editor.task["id"]))

    # Both presses come from one script, so that a slow machine cannot space them out.
    editor.page.evaluate("""async () => {
        for (const press of [1, 2]) {
            const options = { key: "Enter", bubbles: true };
            document.body.dispatchEvent(new KeyboardEvent("keydown", options));
            await new Promise(requestAnimationFrame);
        }
    }""")
    editor.wait(after=editor.task)
    editor.expect_saved()
    assert server.api.project(region_project)["answers"] == before + 2


def test_help_lists_the_keys_and_takes_them_while_open(editor):
    editor.press("?")
    dialog = editor.page.get_by_role("dialog", name="Keys")
    expect(dialog).to_contain_text("Skip this frame")
    editor.press("Delete", "Escape")
    expect(dialog).to_have_count(0)
    expect(editor.objects).to_have_count(1)
    editor.page.get_by_role("button", name="Eraser").hover()
    expect(editor.page.get_by_role("tooltip")).to_have_text("EraserE")


def test_a_short_window_keeps_every_way_to_end_a_task_in_sight(editor):
    editor.page.set_viewport_size({"width": 1024, "height": 500})
    for name in ("Accept the seed", "Nothing here", "Skip"):
        expect(editor.page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_a_frame_whose_picture_fails_can_only_be_skipped(editor):
    task = editor.task
    editor.page.route(f"**{task['frame']['image_url']}", lambda route: route.fulfill(status=404))
    editor.page.reload()
    expect(editor.page.get_by_text("This could not be loaded")).to_be_visible()
    editor.press("Enter", "x")
    editor.finish("s")
    editor.expect_saved()
    assert editor.api.call("GET", f"/tasks/{task['id']}")["state"] == "skipped"


def quarters_jpeg(width, height, orientation):
    picture = Image.fromarray(QUARTER_COLOURS).resize((width, height), Image.Resampling.NEAREST)
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture.save(data := io.BytesIO(), "JPEG", quality=95, exif=exif)
    return data.getvalue()


def test_every_exif_orientation_and_4k_show_upright_and_export_exactly(
    server, new_project, new_person
):
    files = {f"{turn}.jpg": quarters_jpeg(60, 40, turn) for turn in range(1, 9)}
    files["4k.jpg"] = quarters_jpeg(3840, 2160, 1)
    project_id = new_project(files)
    editor = new_person(project_id).label(project_id)
    red_quarters = {}

    while len(red_quarters) < len(files):
        name = editor.task["frame"]["name"]
        upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(files[name]))))
        height, width, _ = upright.shape
        editor.press("Delete")
        expect(editor.objects).to_have_count(0)
        screen = Image.open(io.BytesIO(editor.page.screenshot())).convert("RGB")
        for left in (0, width // 2):
            for top in (0, height // 2):
                x, y = left + width // 4, top + height // 4
                shown = screen.getpixel(editor.on_screen(x, y))
                assert shown == pytest.approx(tuple(upright[y, x].tolist()), abs=40), name
                if shown[0] > 200 > shown[1]:
                    red_quarters[name] = (left, top, left + width // 2, top + height // 2)
        editor.draw_box(*red_quarters[name])
        if len(red_quarters) < len(files):
            editor.finish()
    editor.press("Enter")
    expect(editor.page.get_by_text("Nothing left to label")).to_be_visible()

    export = server.api.call("GET", f"/projects/{project_id}/export")
    assert len(export["images"]) == len(files)
    for image, found in zip(export["images"], export["annotations"], strict=True):
        wanted = box_mask(image, *red_quarters[image["file_name"]])
        assert np.array_equal(pixels(found["segmentation"]), wanted), image["file_name"]
        assert wanted.mean() == 0.25
