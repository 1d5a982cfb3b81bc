"""A project that has one of everything, so that every call can be made with real ids."""

import uuid
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np

from nearplane import masks
from tests.support.loopback import receiver
from tests.support.media import noise
from tests.support.server import Api, wait_for
from tests.support.tours import tour

OWN_PAGE = {"X-Requested-With": "nearplane"}
_PASSWORD = "a long password"


def new_person(server, role, *project_ids):
    """A client with their token."""
    login = {"username": uuid.uuid4().hex, "password": _PASSWORD}
    user = server.api.call("POST", "/users", {**login, "role": role, "project_ids": project_ids})
    token = server.api.call("POST", "/tokens", {"name": "test", "user_id": user["id"]})
    client = Api(server.url, token["token"])
    client.user, client.login, client.token = user, login, token
    return client


@contextmanager
def furnished(server, folder, photos):
    """`folder` is an empty one that the server may import from."""
    api, name = server.api, f"stage {uuid.uuid4().hex}"
    project_id = api.call("POST", "/projects", {"name": name, "labels": ["cup"]})["id"]
    project = f"/projects/{project_id}"
    footage = tour(folder / "tour.mkv", photos, ["cup", "rocket"], scene_s=4)
    job = api.upload(project_id, {"tour.mkv": footage.read_bytes()}, video_fps=2)
    footage.unlink()
    with ExitStack() as stack:
        holder = stack.enter_context(new_person(server, "annotator", project_id))
        other = stack.enter_context(new_person(server, "annotator", project_id))
        hook = stack.enter_context(receiver())
        api.wait_for_import(project_id)
        (video,) = api.all_items(f"{project}/videos")
        api.call("POST", f"/videos/{video['id']}/storyboard")

        open_task, *tasks = holder.batch(project_id, 10)["tasks"]
        frame, frames = tasks[0]["frame"], api.all_items(f"{project}/frames")
        pixels = np.zeros((frame["height"], frame["width"]), bool)
        pixels[40:200, 60:260] = True
        mask = masks.encode(pixels)
        for number, task in enumerate(tasks):
            holder.answer(task, [] if number % 2 else [{"label": "cup", "mask": mask}])
        api.wait_until(project_id, lambda it: it["model_version"] and not it["training"])
        wait_for(lambda: api.call("GET", f"/videos/{video['id']}")["has_storyboard"])
        api.call("POST", f"/videos/{video['id']}/clips", {"clip_s": 5})

        def made(path, body=None, **options):
            return api.call("POST", f"{project}/{path}", body, **options)

        webhook = made("webhooks", {"url": hook.url})
        invite = made("invites", {"kind": "platform", "max_uses": 1000})
        example = made("instructions/examples", files={"file": ("a.jpg", noise(0))})["examples"][0]
        near = min(frames, key=lambda it: abs(it["id"] - frame["id"]) or len(frames))
        ids = {
            "project_id": project_id,
            "task_id": tasks[0]["id"],
            "frame_id": frame["id"],
            "job_id": job["id"],
            "video_id": video["id"],
            "source_id": video["id"],
            "clip_id": holder.call("POST", f"{project}/clips/lease")["clip"]["id"],
            "example_id": example["id"],
            "watch_id": made("watches", {"path": str(folder)})["id"],
            "webhook_id": webhook["id"],
            "delivery_id": api.call("POST", f"/webhooks/{webhook['id']}/ping")["id"],
            "invite_id": invite["id"],
            "token": invite["path"].removeprefix("/join/").partition("?")[0],
            "snapshot_id": made("snapshots", {"name": "first"})["id"],
            "user_id": other.user["id"],
            "token_id": other.token["id"],
        }
        yield SimpleNamespace(
            name=name,
            ids=ids,
            holder=holder,
            login=holder.login,
            mask=mask,
            frame_name=frame["name"],
            near_frame_id=near["id"],
            open_task_id=open_task["id"],
            signed_invite_id=made("invites", {"kind": "signed"})["id"],
            hook_url=hook.url,
            folder=str(folder),
        )


def operations(server):
    """Each operation id's method, path and OpenAPI entry."""
    paths = server.api.get(f"{server.url}/openapi.json").json()["paths"]
    return {
        operation["operationId"]: (method, path, operation)
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def status_of(client, method, url, **request):
    """It does not wait for an event stream to end."""
    with client.stream(method, url, **request) as reply:
        if not reply.headers.get("content-type", "").startswith("text/event-stream"):
            reply.read()
        return reply.status_code
