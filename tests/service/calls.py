"""Every call of the API: who may make it, and a request that makes sense on a stage."""

import io
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tests.support.media import noise
from tests.support.tours import northwards

# `holder` is the person whose task it is. `member` and `reviewer` are of the stage's project.
Audience = Literal["anyone", "signed in", "member", "holder", "reviewer", "admin"]


@dataclass(frozen=True)
class Call:
    audience: Audience
    request: dict = field(default_factory=dict)  # httpx's `json`, `params`, `files` or `data`.
    ids: dict = field(default_factory=dict)  # In place of the stage's.
    status: int | None = None  # What those who may make it get, unless that is a success.
    sends: bool = False  # It could make the server fetch from a URL, or post to one.
    removes: bool = False  # Other calls could not be made after it.


def calls_on(stage):
    """By operation id, in an order in which all can be made."""
    return _labelling(stage) | _reviewing(stage) | _managing(stage) | _removing(stage)


def _plain(audience, names, **options):
    return dict.fromkeys(names.split(), Call(audience, **options))


def _json(audience, /, **body):
    return Call(audience, {"json": body})


def _labelling(stage):
    task, frame_id = stage.ids["task_id"], stage.ids["frame_id"]
    found = {"label": "cup", "mask": stage.mask, "box": [1, 1, 9, 9], "importance": 2}
    answer = {"objects": [found | {"description": "red", "origin": "drawn"}], "active_ms": 5}
    point = {"x": 9, "y": 9, "include": True}
    arrival = {"participant": "p1", "study_id": "s1", "session_id": "s2", "signature": "00"}
    late = {"token": "np_used", "username": "late", "password": "a long password"}
    return {
        **_plain("anyone", "health readiness get_session sign_out get_welcome"),
        "sign_in": _json("anyone", **stage.login),
        "set_up": Call("anyone", {"json": late}, status=403),
        "join": _json("anyone", **arrival),
        "list_projects": Call("signed in"),
        **_plain(
            "member",
            """get_project follow_project get_frame get_image get_thumbnail get_clip
            get_instructions get_example list_open_tasks list_answered_tasks count_waiting_clips
            lease_clip skip_clip""",
        ),
        "create_batch": _json("member", size=1, label="cup", lease_s=60),
        "segment": _json("member", points=[point], box=[1, 1, 40, 40], mask=stage.mask, quick=True),
        "track": _json("member", masks=[stage.mask], frames=0),
        "put_names": _json("member", names=["cup"]),
        **_plain("holder", "get_task get_answer improve_seed"),
        "get_feedback": Call("holder", status=404),
        "put_answer": _json("holder", **answer),
        "put_answers": _json("holder", answers=[{"task_id": task, **answer}]),
        "lease_neighbours": _json("holder", frame_ids=[stage.near_frame_id], labels=["cup"]),
        "renew_tasks": _json("holder", task_ids=[task]),
        "release_tasks": _json("holder", task_ids=[task]),
        "skip_task": Call("holder", {"json": {"active_ms": 5}}, {"task_id": stage.open_task_id}),
        "send_to_front": _json("admin", frame_ids=[frame_id], label="cup"),
        "add_test_frames": _json("admin", frame_ids=[frame_id]),
        "mark_frames": Call(
            "admin", {"json": {"frame_ids": [frame_id], "label": "cup"}}, status=409
        ),
    }


def _reviewing(stage):
    shown = {"objects": [{"label": "cup", "box": [1, 1, 9, 9]}], "labels": ["cup"], "gold": False}
    return {
        "send_to_review": _json("admin", frame_ids=[stage.ids["frame_id"]]),
        "send_back": _json("reviewer", comment="Once more"),
        **_plain("reviewer", "list_review_queue get_history fix_frame"),
        "accept_frame": _json("reviewer", **shown),
        **_plain("reviewer", "make_gold retire_gold"),
    }


def _managing(stage):
    name, picture = f"{stage.name} too", ("a.jpg", noise(1))
    np.save(vectors := io.BytesIO(), np.eye(2))
    table = ("labels.csv", f"file_name,label\n{stage.frame_name},cup\n".encode())
    link = {"url": stage.hook_url, "name": "b.jpg", "author": "A", "licence": "CC0"}
    codes = {"completion_code": "A", "screened_out_code": "B"}
    settings = {"overlap": 1, "gold_share": 0.1, "hourly_rate": 9, "answer_budget": 9999}
    return {
        **_plain(
            "admin",
            """get_metrics get_seed_use list_import_folders list_jobs get_job list_failures
            list_import_buckets list_watches get_vectors list_frames get_curve list_predictions
            get_precision_recall list_best_predictions export_predictions export_model
            list_webhooks list_deliveries ping_webhook retry_delivery list_similar_frames
            list_clusters list_people export_people list_invites list_gallery list_gallery_ids
            list_leases list_models list_sources list_videos get_video get_storyboard
            restore_dropped_keyframes export_storyboard get_naming_progress
            export_labels list_snapshots list_users list_tokens remove_track""",
        ),
        **_plain("admin", "retry_job cancel_job", status=409),
        "get_frame_at": Call("admin", {"params": {"time_s": 1}}),
        "put_instructions": _json("admin", text="Find cups"),
        "add_example": Call("admin", {"files": {"file": picture}, "params": {"caption": "A cup"}}),
        "search_by_picture": Call("admin", {"files": {"file": picture}}),
        "predict_pictures": Call("admin", {"files": {"files": picture}}),
        "import_annotations": Call("admin", {"files": {"files": table}}),
        "add_vectors": Call(
            "admin",
            {"files": {"file": ("v.npy", vectors.getvalue()), "names": ("n.txt", b"a\nb")}},
            status=409,
        ),
        "create_project": _json("admin", name=name, labels=["a"], unit="frame", lease_s=60),
        "change_project": _json("admin", name=stage.name, currency="EUR", **settings),
        "change_standing": _json("admin", qualified=True),
        "create_invite": _json("admin", kind="prolific", lasts_s=60, max_uses=2, quota=2, **codes),
        "sign_links": Call(
            "admin", {"json": {"participants": ["p1"]}}, {"invite_id": stage.signed_invite_id}
        ),
        "change_storyboard": _json("admin", length=3),
        "change_keyframe": _json("admin", state="pinned", replaces=stage.near_frame_id),
        "list_alternatives": Call("admin"),
        "put_track": Call(
            "admin", {"files": {"file": ("a.gpx", northwards(20))}, "data": {"offset_s": "0"}}
        ),
        "add_clips": _json("admin", clip_s=5, speed=2),
        "build_storyboard": Call("admin"),
        "take_snapshot": _json("admin", name="second"),
        "create_user": _json("admin", username=name, password="a long password", project_ids=[]),
        "change_user": _json("admin", active=True, project_ids=[stage.ids["project_id"]]),
        "create_token": _json("admin", name="more", user_id=stage.ids["user_id"]),
        "change_label": _json("admin", label="cup", name="cup", threshold=0),
        "create_labels": Call("admin", {"json": {"names": ["saucer"]}}, removes=True),
        "create_webhook": Call("admin", {"json": {"url": stage.hook_url}}, sends=True),
        "import_urls": Call("admin", {"json": {"urls": [link], "video_fps": 1}}, sends=True),
        # These three are refused before anything is fetched.
        "import_url_list": Call("admin", {"files": {"other": table}}, status=422, sends=True),
        "import_prefix": Call("admin", {"json": {"url": ""}}, status=422, sends=True),
        "crawl": Call("admin", {"json": {"keywords": ""}}, status=422, sends=True),
        "create_watch": Call("admin", {"json": {"path": stage.folder}}, sends=True),
        "upload_media": Call("admin", {"files": {"files": picture}, "data": {"video_fps": "1"}}),
        "import_folder": _json("admin", path=stage.folder, video_fps=1),
    }


def _removing(stage):
    frames = {"frame_ids": [stage.near_frame_id]}
    return {
        **_plain(
            "admin",
            """remove_example delete_watch delete_webhook withdraw_invite remove_unnamed_clips
            remove_snapshot revoke_token remove_user""",
            removes=True,
        ),
        "delete_label": Call("admin", {"params": {"label": "saucer"}}, removes=True),
        "remove_frames": Call("admin", {"json": frames}, removes=True),
        "remove_source": Call("admin", removes=True),
        "remove_project": Call("admin", {"params": {"name": stage.name}}, removes=True),
    }
