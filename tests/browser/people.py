"""Drives the web UI as a person does: with a pointer and a keyboard."""

import shutil

import numpy as np
from playwright.sync_api import expect
from pycocotools import mask as coco

from tests.support.server import Api, wait_for

PASSWORD = "a test password"
PATIENCE_MS = 300_000  # Only a failing test waits this long.
_FIT_MARGIN = 12
_GLANCE_MS = 400

# Headless Chromium never hides a tab by itself.
_SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""

# A toast goes after a few seconds, which a test on a busy machine could miss.
_KEEP_TOASTS = """
window.toasts = new Set();
new MutationObserver(() => toasts.add(document.querySelector(".toasts")?.textContent ?? ""))
    .observe(document, { childList: true, subtree: true });
"""


def launch_chromium(playwright):
    # With no Chromium on PATH this is None, which means Playwright's own.
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path)


def new_account(server, name, role, project_ids=()):
    """Returns a REST client that acts as the new person."""
    body = {"username": name, "password": PASSWORD, "role": role, "project_ids": project_ids}
    user = server.api.call("POST", "/users", body)
    token = server.api.call("POST", "/tokens", {"name": name, "user_id": user["id"]})["token"]
    return Api(server.url, token)


def ready_project(api, files, **fields):
    """Makes a project of `files`, a map of names to bytes, and returns its id once it is ready."""
    project_id = api.call("POST", "/projects", fields)["id"]
    if files:
        api.upload(project_id, files)
        api.wait_for_import(project_id)
        assert [job["error"] for job in api.all_items(f"/projects/{project_id}/jobs")] == [None]
    return project_id


def expect_toast(page, text):
    wait_for(lambda: text in page.evaluate("[...toasts].join()"), f"the toast {text!r}")


def intercept(page, pattern, handle):
    """For a page that is already open. `route` returns a moment before Chromium obeys it."""
    page.route(pattern, handle)
    page.route("**/probe", lambda route: route.fulfill(status=204))
    wait_for(lambda: page.evaluate("fetch('/probe').then(reply => reply.status === 204)"))


def pixels(rle):
    return coco.decode(rle).astype(bool)


def box_mask(frame, left, top, right, bottom):
    mask = np.zeros((frame["height"], frame["width"]), bool)
    mask[top:bottom, left:right] = True
    return mask


def verdicts(server, project_id):
    """Each answered frame's name, with the labels that it was given."""
    export = server.api.call("GET", f"/projects/{project_id}/export")
    names = {category["id"]: category["name"] for category in export["categories"]}
    return {
        image["file_name"]: [
            names[found["category_id"]]
            for found in export["annotations"]
            if found["image_id"] == image["id"]
        ]
        for image in export["images"]
    }


class Visitor:
    """One browser, with its own cookies and storage. `api` acts as the same person."""

    def __init__(self, browser, url, name, api):
        self.url, self.name, self.api = url, name, api
        self.faults = []
        self.context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 800})
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.add_init_script(_KEEP_TOASTS)
        self.context.on("weberror", lambda error: self.faults.append(error.error.message))
        self.context.on("console", self._note_refusal)
        self.page = self.context.new_page()

    def _note_refusal(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def sign_in_unseen(self):
        body = {"username": self.name, "password": PASSWORD}
        headers = {"X-Requested-With": "nearplane"}
        assert self.context.request.post("/api/v1/session", data=body, headers=headers).ok

    def sign_in(self, name=None, password=PASSWORD):
        self.page.get_by_label("Name").fill(name or self.name)
        self.page.get_by_label("Password").fill(password)
        self.page.get_by_role("button", name="Sign in").click()

    def open(self, path):
        self.page.goto(path)
        return self.page

    def label(self, project_id, *, new_tab=False):
        page = self.context.new_page() if new_tab else self.page
        page.goto(f"/projects/{project_id}/label")
        return Workplace(self, page).wait()


class Workplace:
    """The editor or the grid. `task` is the one on screen, or the first of the page."""

    def __init__(self, visitor, page):
        self.visitor, self.page, self.api = visitor, page, visitor.api
        self.objects = page.get_by_role("list", name="Objects").get_by_role("listitem")
        self.tiles = page.get_by_role("checkbox")
        self.task = None

    def wait(self, *, after=None):
        """Waits until a task, other than `after`, has been on screen long enough to answer."""
        other = f":not([data-task='{after['id']}'])" if after else ""
        shown = f"main[aria-busy=false]:not([data-awaits]){other}"
        task_id = self.page.locator(shown).get_attribute("data-task")
        self.task = self.api.call("GET", f"/tasks/{task_id}")
        if self.task["seed_mask"]:
            self.page.wait_for_timeout(_GLANCE_MS)  # The crisp seed may only just have appeared.
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def finish(self, key="Enter"):
        """Ends the task with a key, and returns it once the next is on screen."""
        task = self.task
        self.press(key)
        self.wait(after=task)
        return task

    def submit(self, key="Enter"):
        """The answer that the server stores."""
        return self.answer_to(self.finish(key))

    def answer_to(self, task):
        self.expect_saved()
        return self.api.call("GET", f"/tasks/{task['id']}/answer")

    def expect_saved(self):
        expect(self.page.get_by_test_id("outbox")).to_have_text("Saved")

    def set_hidden(self, hidden):
        self.page.evaluate(_SET_HIDDEN, hidden)

    def on_screen(self, x, y):
        """Where a point of the frame is while the frame fits the window."""
        box, frame = self.page.locator(".canvas").bounding_box(), self.task["frame"]
        scale = min((box[side] - 2 * _FIT_MARGIN) / frame[side] for side in ("width", "height"))
        return (
            box["x"] + box["width"] / 2 + (x - frame["width"] / 2) * scale,
            box["y"] + box["height"] / 2 + (y - frame["height"] / 2) * scale,
        )

    def click(self, x, y, button="left"):
        """With the click tool. Returns once the best mask has come."""
        self.page.mouse.click(*self.on_screen(x, y), button=button)
        self.wait()

    def drag(self, start, end, button="left"):
        self.page.mouse.move(*self.on_screen(*start))
        self.page.mouse.down(button=button)
        self.page.mouse.move(*self.on_screen(*end), steps=4)
        self.page.mouse.up(button=button)

    def draw_box(self, left, top, right, bottom, button="left"):
        """With the polygon tool, closed by a click on its first corner."""
        self.press("p")
        for corner in [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]:
            self.page.mouse.click(*self.on_screen(*corner), button=button)

    def edit_seed(self):
        """Adds or cuts a box, whichever changes the seed. Returns the mask that should result."""
        mask = pixels(self.task["seed_mask"])
        cuts = mask[20, 20]
        self.draw_box(20, 20, 200, 120, button="right" if cuts else "left")
        mask[20:120, 20:200] = not cuts
        return mask

    def tile_names(self):
        return [tile.get_attribute("aria-label") for tile in self.tiles.all()]
