"""The whole product: a person labels, the model learns, and an admin watches."""

import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.browser.people import Workplace, pixels


def plotted_versions(page):
    name = page.get_by_role("img", name="Average precision").get_attribute("aria-label")
    return int(re.search(r"for (\d+) model version", name)[1])


def margin_of(server, task):
    """The API keeps it from annotators, since an audit frame has none."""
    with closing(sqlite3.connect(server.data / "nearplane.sqlite")) as database:
        return database.execute("select margin from tasks where id = ?", [task["id"]]).fetchone()[0]


def expect_curve_to_match(page, server, project_id):
    points = server.api.wait_for_curve(project_id)["points"]
    expect(page.get_by_role("img", name=f"for {len(points)} model version")).to_be_visible()
    return points


def test_answers_make_a_model_that_chooses_frames_and_grows_the_curve(
    server, new_project, some_photos, new_person, admin
):
    project_id = new_project(some_photos(4))
    chart = admin.open(f"/projects/{project_id}")
    expect(chart.get_by_text("The curve starts with the first model")).to_be_visible()
    annotator = new_person(project_id, signed_in=False)
    page = annotator.open("/")
    annotator.sign_in()
    page.get_by_role("link", name="Label", exact=True).click()
    editor = Workplace(annotator, page).wait()
    assert editor.task["model_version"] == 0
    assert margin_of(server, editor.task) is None  # It was chosen to cover the pool.

    seed = editor.task["seed_mask"]
    [accepted] = editor.submit()["objects"]
    assert (accepted["mask"], accepted["origin"]) == (seed, "seed")

    wanted = editor.edit_seed()
    [edited] = editor.submit()["objects"]
    assert (pixels(edited["mask"]) == wanted).all()
    assert edited["origin"] == "drawn"

    first_points = expect_curve_to_match(chart, server, project_id)
    version = server.api.project(project_id)["model_version"]
    assert version >= 1
    expect(page.get_by_text(f"Model {version}", exact=True)).to_be_visible()

    # Only the task on screen and the preloaded one can be older than the new model.
    editor.submit("x")
    editor.submit()
    assert editor.task["model_version"] >= version
    assert margin_of(server, editor.task) is not None  # The model chose it, near its boundary.
    assert len(annotator.api.all_items(f"/projects/{project_id}/tasks")) <= 2

    points = expect_curve_to_match(chart, server, project_id)
    assert plotted_versions(chart) > len(first_points) > 0
    assert points[-1]["labeling_s"] > first_points[-1]["labeling_s"] > 0
    expect(chart.get_by_text("Too few audit answers for a number")).to_be_visible()
    expect(chart.get_by_test_id("accuracy")).to_have_count(0)


def test_the_chart_shows_accuracy_once_the_audit_suffices(
    server, photos, new_project, some_photos, admin
):
    subjects = sorted(folder.name for folder in photos.iterdir())
    wanted = {"cat": "living", "flower": "living", "astronaut": "living", "photographer": "living"}
    wanted |= dict.fromkeys(["cup", "rocket", "motorcycle"], "made")
    files = some_photos(12, subjects)
    held_out = [name for name in files if name.endswith(("010.jpg", "011.jpg"))]
    files = {f"test/{name}" if name in held_out else name: data for name, data in files.items()}
    project_id = new_project(files, unit="frame", labels=["living", "made"])

    page = admin.open(f"/projects/{project_id}/settings")
    page.get_by_label("Folder or video").fill("test")
    page.get_by_role("button", name="Add to the test set").click()
    expect(page.get_by_role("region", name="Fixed test set")).to_contain_text("20 frames")
    page.get_by_role("link", name="Overview").click()

    while tasks := server.api.batch(project_id, 10)["tasks"]:
        for task in tasks:
            label = wanted.get(task["frame"]["name"].split("/")[-2])
            server.api.answer(task, [{"label": label}] if label else [])
        server.api.wait_for_training(project_id)

    newest = expect_curve_to_match(page, server, project_id)[-1]
    card = page.get_by_role("region", name="Accuracy")
    expect(page.get_by_test_id("accuracy")).to_have_text(f"{newest['average_precision']:.2f}")
    expect(card).to_contain_text(f"{newest['low']:.2f} \N{EN DASH} {newest['high']:.2f}")
    expect(card).to_contain_text(f"Fixed test set: {newest['test_average_precision']:.2f} on 20")
    expect(card.get_by_role("status")).to_contain_text(re.compile("Keep labelling|You can stop"))
    expect(page.get_by_role("region", name="Where the time went")).to_contain_text("2 min 0 s")

    card.get_by_role("radio", name="Answers").click()
    expect(page.get_by_role("img", name="Average precision by Answers")).to_be_visible()
    card.get_by_role("button", name="Overall").click()
    page.get_by_role("option", name="living").click()
    curve = server.api.call("GET", f"/projects/{project_id}/curve", params={"label": "living"})
    expect(card).to_contain_text(f"interval {curve['points'][-1]['low']:.2f}")
    expect(page.get_by_role("region", name="What the model finds").locator("img")).to_have_count(12)

    for link, text in [("Export COCO", '"file_name"'), ("Predictions", '"score"')]:
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert download.value.path().read_text().count(text) == 120
