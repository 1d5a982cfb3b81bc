"""The chart's states. The curve is made up here; test_live_loop.py has a real one."""

import pytest
from playwright.sync_api import expect

MISSING = "Accuracy needs more audit answers."


@pytest.fixture(scope="module")
def project_id(new_project, some_photos):
    return new_project(some_photos(1), unit="frame", labels=["cat", "cup"])


@pytest.fixture
def show(server, admin, project_id):
    def accuracy_card(figures, missing=None, **fields):
        curve = server.api.call("GET", f"/projects/{project_id}/curve")
        point = {"model_version": 1, "answers": 9, "labeling_s": 90, "selection_s": 2}
        point |= dict.fromkeys(["average_precision", "low", "high", "test_average_precision"])
        curve |= {"points": [point | {"training_s": 7} | figures], **fields}
        curve["audit"]["missing"] = missing
        admin.page.route("**/curve*", lambda route: route.fulfill(json=curve))
        return admin.open(f"/projects/{project_id}").get_by_role("region", name="Accuracy")

    return accuracy_card


@pytest.mark.parametrize(("stop", "words"), [(True, "You can stop"), (False, "Keep labelling")])
def test_the_advice_shows_with_its_reason(show, stop, words):
    figures = {"average_precision": 0.8, "low": 0.7, "high": 0.9}
    card = show(figures, measured_labels=["cat", "cup"], advice={"stop": stop, "message": "Why."})
    expect(card.get_by_role("status")).to_have_text(f"{words}. Why.")


def test_the_test_set_and_the_times_show_while_the_audit_is_too_small(show):
    card = show({"test_average_precision": 0.66}, MISSING, test_answers=20)
    expect(card).to_contain_text(MISSING)
    expect(card).to_contain_text("Fixed test set: 0.66 on 20 frames")
    expect(card.get_by_test_id("accuracy")).to_have_count(0)
    expect(card.locator(".notice")).to_have_count(0)
    card.get_by_role("img", name="Average precision").hover()
    expect(card.locator(".readout")).to_contain_text("Labelling1 min 30 sSelection2 sTraining7 s")


def test_a_curve_that_fails_to_load_says_why_and_can_be_tried_again(admin, project_id):
    admin.page.route("**/curve*", lambda route: route.fulfill(status=400, json={"detail": "Why"}))
    page = admin.open(f"/projects/{project_id}")
    expect(page.get_by_text("Why", exact=True)).to_be_visible()
    page.unroute("**/curve*")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("The curve starts with the first model")).to_be_visible()
