"""Takes the README's screenshots from the sample pool: python -m docs.images.capture

The curve is a real run. Its annotator is simulated: it answers from each frame's folder, and
reports two seconds a frame.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from nearplane.media.sample import write_sample
from tests.browser.people import Visitor, launch_chromium, new_account, ready_project
from tests.support.server import Api, Server

ANSWERS = 75
MS_PER_ANSWER = 2000
# Each label spans several photos, so that one example does not settle it.
SUBJECTS = {
    "living thing": {"cat", "flower", "astronaut", "photographer"},
    "machine": {"motorcycle", "rocket", "photographer"},
    "outdoors": {"rocket", "temple", "photographer", "flower"},
}
EDITOR_FRAME = "flower/000.jpg"


def simulate_annotator(api: Api, project_id: int) -> None:
    for _ in range(ANSWERS):
        [task] = api.batch(project_id, 1)["tasks"]
        subject = task["frame"]["name"].split("/")[0]
        objects = [{"label": label} for label in task["labels"] if subject in SUBJECTS[label]]
        api.answer(task, objects, MS_PER_ANSWER)
        api.wait_for_training(project_id)
    api.wait_for_curve(project_id)


def save(page: Page, name: str) -> None:
    """With a palette, which keeps a photograph's PNG small."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    palette = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3)
    palette.save(Path(__file__).with_name(name), optimize=True)


def capture_dashboard(visitor: Visitor, files: dict[str, bytes]) -> None:
    name = "Sample photos, simulated annotator"
    project_id = ready_project(visitor.api, files, name=name, unit="frame", labels=list(SUBJECTS))
    simulate_annotator(visitor.api, project_id)
    page = visitor.open(f"/projects/{project_id}")
    page.set_viewport_size({"width": 1280, "height": 892})  # Down to the end of the time card.
    page.get_by_test_id("accuracy").wait_for()
    save(page, "dashboard.png")


def capture_editor(visitor: Visitor, files: dict[str, bytes]) -> None:
    api = visitor.api
    visitor.page.set_viewport_size({"width": 1280, "height": 800})
    project_id = ready_project(api, files, name="Sample photos")
    frames = api.all_items(f"/projects/{project_id}/frames")
    chosen = [frame["id"] for frame in frames if frame["name"] == EDITOR_FRAME]
    api.call("POST", f"/projects/{project_id}/queue", {"frame_ids": chosen})
    save(visitor.label(project_id).page, "editor.png")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch, "data")) as server,
        sync_playwright() as playwright,
    ):
        write_sample(sample := Path(scratch, "sample"))
        paths = sorted(sample.glob("*/*.jpg"))
        files = {path.relative_to(sample).as_posix(): path.read_bytes() for path in paths}
        admin = new_account(server, "admin", "admin")
        visitor = Visitor(launch_chromium(playwright), server.url, "admin", admin)
        visitor.sign_in_unseen()
        capture_dashboard(visitor, files)
        capture_editor(visitor, dict(list(files.items())[::5]))


if __name__ == "__main__":
    main()
