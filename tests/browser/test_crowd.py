"""An admin, a reviewer and annotators, each in a browser of their own, all open at once."""

import numpy as np
from playwright.sync_api import expect

from nearplane import masks
from tests.browser.people import PASSWORD, Workplace, box_mask, expect_toast, pixels, verdicts
from tests.service.crowds import configure, make_gold
from tests.support.media import noise
from tests.support.server import wait_for

COMMENT = "Look <b>again</b>"


def numbered(count):
    return {f"{number}.jpg": noise(number) for number in range(count)}


def tick_and_submit(page, *names):
    page.locator("main[aria-busy=false]").wait_for()
    for name in names:
        page.get_by_role("checkbox", name=name).click()
    page.keyboard.press("Enter")


def new_link(page, **fields):
    page.get_by_role("button", name="New link").click()
    page.get_by_label("For", exact=True).select_option(fields.pop("kind"))
    for label, value in fields.items():
        page.get_by_role("dialog").get_by_label(label).fill(value)
    page.get_by_role("button", name="Create link").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    return page.get_by_label("Link", exact=True).first.input_value()


def test_two_invited_people_disagree_and_a_reviewer_settles_it(
    server, admin, new_person, new_project, visit
):
    project_id = new_project(numbered(3), unit="frame")
    console = admin.open(f"/projects/{project_id}/settings")
    console.get_by_label("People for each frame").fill("2")
    console.get_by_role("button", name="Save quality").click()
    expect_toast(console, "Quality settings saved")
    console.get_by_role("link", name="Crowd").first.click()
    link = new_link(console, kind="account")
    first, second = (visit(server.url).open(link) for _ in range(2))
    for page, name in ((first, "first"), (second, "second")):
        page.get_by_label("Name").fill(f"{name} of {project_id}")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("checkbox", checked=False)).to_have_count(3)
    tick_and_submit(first, "0.jpg", "1.jpg")
    expect(console.get_by_role("row", name="first of").get_by_role("cell").first).to_have_text("3")
    expect(second.get_by_role("checkbox", checked=False)).to_have_count(3)
    tick_and_submit(second, "0.jpg")
    expect(console.get_by_role("row", name="first of")).to_contain_text("67%")

    review = new_person(project_id, role="reviewer").open(f"/projects/{project_id}")
    expect(review.get_by_role("complementary")).to_contain_text("1.jpg")
    answer = review.get_by_role("listitem").filter(has_text="first of")
    answer.get_by_role("button", name="Send back").click()
    review.get_by_label("Comment", exact=True).fill(COMMENT)
    review.get_by_role("dialog").get_by_role("button", name="Send back").click()
    expect(first.get_by_role("note")).to_contain_text(COMMENT)
    expect(first.get_by_role("checkbox", checked=True)).to_have_count(1)
    tick_and_submit(first, "1.jpg")
    expect(console.get_by_role("row", name="first of")).to_contain_text("100%")

    review.get_by_role("button", name="Fix").click()
    expect(review.get_by_role("note")).to_contain_text("Fixing the verdict")
    tick_and_submit(review, "1.jpg")
    expect(review.get_by_text("2 frames to review")).to_be_visible()
    review.evaluate("() => { requestAnimationFrame = () => 0; }")  # Nothing counts as painted now.
    with review.expect_response("**/history"):
        review.get_by_role("button", name="Next frame").click()
    expect(review.locator(".review-stage img")).not_to_have_js_property("naturalWidth", 0)
    expect(review.locator(".submit")).to_have_attribute("aria-disabled", "true")
    review.reload()
    for left in ("1 frame to review", "Nothing to review"):
        review.locator(".submit[aria-disabled=false]").click()
        expect(review.get_by_text(left)).to_be_visible()
    both = {"0.jpg": ["important"], "1.jpg": ["important"], "2.jpg": []}
    assert verdicts(server, project_id) == both

    console.get_by_role("row", name="second of").get_by_role("button", name="Remove").click()
    console.get_by_role("button", name="Remove person").click()
    expect(second.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_prolific_participant_qualifies_corrects_and_gets_the_code(
    server, admin, new_project, visit
):
    project_id = new_project(numbered(4), unit="frame")
    make_gold(server.api, project_id, 2)
    configure(server.api, project_id, qualifying_frames=2, pass_mark=0)
    console = admin.open(f"/projects/{project_id}/crowd")
    link = new_link(console, kind="prolific", **{"Completion code": "C1ABC", "Answers from": "1"})
    for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"):
        link = link.replace(f"{{{{%{name}%}}}}", f"a{name.lower()}")
    page = visit(server.url).open(link)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("note")).to_contain_text("Qualifying round")
    tick_and_submit(page)
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(2)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("checkbox")).to_have_count(1)
    name = page.get_by_role("checkbox").get_attribute("aria-label")
    tick_and_submit(page)
    back = page.get_by_role("link", name="Return to Prolific")
    expect(back).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C1ABC")
    expect(console.get_by_role("row", name="aprolific_pid")).to_contain_text("code C1ABC")

    page.get_by_role("button", name="Your recent answers").click()
    page.get_by_role("dialog").get_by_role("button", name=name).first.click()
    expect(page.get_by_role("note")).to_contain_text("Your earlier answer")
    tick_and_submit(page, name)
    wait_for(lambda: verdicts(server, project_id)[name] == ["important"])


def test_ticks_outlast_a_renamed_label_and_a_removed_frame(server, admin, new_person, new_project):
    project_id = new_project(numbered(3), unit="frame", labels=["cat", "dog"])
    grid = new_person(project_id).label(project_id)
    grid.page.get_by_role("checkbox", name="0.jpg").click()
    console = admin.open(f"/projects/{project_id}/settings")
    console.get_by_role("listitem").filter(has_text="cat").get_by_label("Rename").click()
    console.get_by_label("New name").fill("feline")
    console.keyboard.press("Enter")
    expect(console.get_by_role("region", name="Labels")).to_contain_text("feline")
    console.get_by_role("link", name="Activity").click()
    expect(console.get_by_text("3 frames on lease")).to_be_visible()
    console.get_by_role("link", name="Gallery").click()
    console.get_by_role("checkbox", name="2.jpg").click()
    console.get_by_role("button", name="Remove these frames").click()
    console.get_by_role("button", name="Remove frames").click()
    expect(console.get_by_role("checkbox")).to_have_count(2)

    grid.press("Enter")
    wait_for(lambda: verdicts(server, project_id) == {"0.jpg": ["feline"], "1.jpg": []})
    console.get_by_label("State").select_option("positive")
    expect(console.get_by_role("checkbox")).to_have_text(["feline"])
    console.get_by_role("button", name="Tick all").click()
    console.get_by_role("button", name="Send to review").click()
    console.get_by_role("link", name="Review").click()
    expect(console.get_by_role("button", name="0.jpg")).to_contain_text("Sent by an admin")


def test_a_mask_outlasts_its_label_and_a_fix_starts_from_it(server, editor, admin, region_project):
    labels = f"/projects/{region_project}/labels"
    drawn = editor.edit_seed()
    server.api.call("DELETE", labels, params={"label": "cat"})
    try:
        frame = editor.task["frame"]
        [kept] = editor.submit()["objects"]
    finally:
        server.api.call("POST", labels, {"names": ["cat"]})
    assert kept["label"] == "cat"
    assert np.array_equal(pixels(kept["mask"]), drawn)

    page = admin.open(f"/projects/{region_project}/review?frame={frame['id']}")
    page.get_by_role("button", name="Fix").click()
    fixing = Workplace(admin, page).wait()
    expect(fixing.objects).to_have_count(1)
    fixing.draw_box(10, 130, 60, 170)
    fixing.press("Enter")
    page.wait_for_url("**/review*")
    [fixed] = admin.api.call("GET", f"/frames/{frame['id']}/history")["objects"]
    assert fixed["mask"] == masks.encode(drawn | box_mask(frame, 10, 130, 60, 170))
