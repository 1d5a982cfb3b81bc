from playwright.sync_api import expect

from tests.browser.people import verdicts


def test_ticks_survive_a_reload_and_the_page_is_submitted_whole(
    server, new_project, some_photos, new_person
):
    project_id = new_project(some_photos(7), unit="frame", labels=["cat"])
    grid = new_person(project_id).label(project_id)
    unsure, *names = grid.tile_names()
    cats = [name for name in names if name.startswith("cat/")]
    assert len(names) == 11
    assert cats
    for name in cats:
        grid.page.get_by_role("checkbox", name=name).click()
    grid.tiles.first.click(button="right")

    grid.page.reload()
    assert grid.wait().tile_names() == [unsure, *names]
    expect(grid.page.get_by_role("checkbox", checked=True)).to_have_count(len(cats))
    grid.finish()
    grid.expect_saved()

    assert verdicts(server, project_id) == {name: ["cat"] * (name in cats) for name in names}
    assert not set(grid.tile_names()) & {unsure, *names}
    expect(grid.page.get_by_role("checkbox", checked=True)).to_have_count(0)


def test_a_thousand_labels_by_keyboard(server, new_project, some_photos, new_person):
    labels = [f"label {number}" for number in range(1000)]
    project_id = new_project(some_photos(1), unit="frame", labels=labels)
    grid = new_person(project_id).label(project_id)
    names = grid.tile_names()

    grid.press("2", "ArrowRight", "Space", "ArrowRight", "l")
    grid.page.keyboard.type("label 99")
    grid.press("Enter")
    expect(grid.page.get_by_role("dialog")).to_have_count(0)
    grid.press("Space", "Enter")

    expect(grid.page.get_by_text("Nothing left to label")).to_be_visible()
    assert verdicts(server, project_id) == dict(
        zip(names, [["label 1"], ["label 99"], [], []], strict=True)
    )


def test_one_label_can_be_asked_alone_and_an_unseen_frame_is_not_answered(
    server, new_project, some_photos, new_person
):
    project_id = new_project(some_photos(1), unit="frame", labels=["cat", "cup"])
    broken = server.api.all_items(f"/projects/{project_id}/frames")[0]
    annotator = new_person(project_id)
    annotator.page.route(f"**{broken['thumbnail_url']}", lambda route: route.fulfill(status=404))
    grid = annotator.label(project_id)

    grid.page.get_by_role("button", name="All labels").click()
    grid.page.get_by_role("option", name="cup").click()
    assert grid.wait(after=grid.task).task["labels"] == ["cup"]
    expect(grid.tiles).to_have_count(4)
    grid.press("a", "Enter")

    expect(grid.page.get_by_text("Nothing left to label")).to_be_visible()
    answered = verdicts(server, project_id)
    assert list(answered.values()) == [["cup"]] * 3
    assert broken["name"] not in answered
