import io
import json
import tarfile
import time
from contextlib import ExitStack
from types import SimpleNamespace
from typing import get_args

import pytest
from sqlalchemy import select

from nearplane import masks
from nearplane.accounts.tables import User
from nearplane.commands.annotations import sort_paths
from nearplane.console.removal import remove_frames
from nearplane.crowd.standings import set_excluded
from nearplane.errors import InvalidInputError, TooLargeError
from nearplane.exchange import importing, pending, storing
from nearplane.exchange.bundle import bundle_at
from nearplane.exchange.detection import Contents
from nearplane.exchange.schemas import ImportOptions
from nearplane.exchange.seeds import offer_imported_seeds
from nearplane.exchange.snapshots import take_snapshot
from nearplane.exchange.tables import AnnotationImport, PendingPart
from nearplane.labeling.tables import Task
from nearplane.media.tables import Frame
from nearplane.projects.service import lock_project, stored_project
from nearplane.seeding.record import count_seeds
from nearplane.webhooks.events import first_look, queue_news
from nearplane.webhooks.tables import Delivery, Event, Webhook
from tests.support.annotations import block, coco, pixels, ring


def reasons(report):
    return {example: remark.reason for remark in report.unmatched for example in remark.examples}


def test_a_name_finds_its_frame_or_says_why_not(make):
    project = make(["a/1.jpg", "b/1.jpg", "a/1.png", "\xe9.JPG", "c/2.jpg", "3.jpg", "4.png"])
    named = ["1.jpg", "a/1.png", "C:\\sets\\b\\1.jpg", "e\u0301.jpg", "d/2.jpg", "4.jpg", "9.jpg"]
    rivals = {"x/3.jpg": [], "y/3.jpg": [ring()]}
    report = project.take({"x.json": coco(dict.fromkeys(named, ()) | rivals)})
    assert set(project.found()) == {"a/1.png", "b/1.jpg", "\xe9.JPG", "4.png"}
    assert {name.split()[0]: reason[:14] for name, reason in reasons(report).items()} == {
        "1.jpg": "Several frames",
        "d/2.jpg": "A frame of tha",
        "9.jpg": "No frame has t",
        "x/3.jpg": "Another entry ",
        "y/3.jpg": "Another entry ",
    }
    assert project.take({"x.json": coco({"d/2.jpg": []})}, ignore_folders=True).matched == 1


def test_a_picture_with_a_bad_mask_is_left_out_whole(make):
    bad = {"segmentation": {"size": [10, 20], "counts": [1, 2]}}
    project = make(["a.jpg", "b.jpg"])
    report = project.take({"x.json": coco({"a.jpg": [ring(), bad], "b.jpg": [ring()]})})
    assert (list(project.found()), report.listed) == (["b.jpg"], 2)
    assert "do not add up" in reasons(report)["a.jpg"]


def test_a_repeat_stores_nothing_and_a_correction_stands(make):
    (project := make()).take({"x.json": coco({"a.jpg": [ring()]})})
    assert project.take({"x.json": coco({"a.jpg": [ring()]})}).unchanged == 1
    project.take({"x.json": coco({"a.jpg": [block(0, 0, 2, 2)]})})
    assert [pixels(each) for each in project.found()["a.jpg"]] == [block(0, 0, 2, 2).tolist()]
    assert project.export("jsonl").count(b"\n") == 2


def test_a_failure_at_any_stage_changes_nothing(make, monkeypatch):
    project, good = make(), coco({"a.jpg": [ring()]}, ["new"])
    assert project.take({"x.json": good}, dry_run=True).new_labels == ["new"]
    with pytest.raises(InvalidInputError, match=r"y\.json"):
        project.take({"x.json": good, "y.json": "{"})
    monkeypatch.setattr(storing, "_put_verdicts", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        project.take({"x.json": good})
    assert (project.labels(), project.export("jsonl"), project.found()) == (["cup"], b"", {})
    with project.store.database.read() as session:
        assert not session.scalars(select(AnnotationImport).filter_by(project_id=project.id)).all()


MANY = {f"{number}.jpg": [ring()] for number in range(6)}


@pytest.fixture
def in_parts(monkeypatch):
    """One frame a part. Given `act`, it is called before a part's transaction, but the first's."""
    monkeypatch.setattr(pending, "_PART_SIZE", 1)
    monkeypatch.setattr(pending, "_STALLED_S", 0)

    def between(act):
        monkeypatch.setattr(pending, "time", SimpleNamespace(time=time.time, sleep=lambda _: act()))

    return between


def test_others_write_while_an_import_is_stored(make, in_parts):
    project, seen = make(list(MANY), labels=["cup", "pan"]), []

    def write():
        with project.store.database.write() as session:
            stored = lock_project(session, project.id)
            seen.append(stored.labeled_count)
            if len(seen) == 2:
                remove_frames(session, stored, Frame.name == "4.jpg")

    in_parts(write)
    project.take({"x.json": coco(MANY)})
    assert seen == [1, 2, 3, 4, 4]
    assert list(project.found()) == ["0.jpg", "1.jpg", "2.jpg", "3.jpg", "5.jpg"]


def test_an_author_who_is_excluded_midway_does_not_count(make, in_parts):
    project = make(list(MANY))

    def exclude():
        with project.store.database.write() as session:
            author = session.scalars(select(User).filter_by(username="imported")).one()
            set_excluded(session, lock_project(session, project.id), author, True)

    in_parts(exclude)
    project.take({"x.json": coco(MANY)})
    assert (project.found(), project.export("jsonl").count(b"\n")) == ({}, 6)


def labeled_count(project):
    with project.store.database.read() as session:
        return stored_project(session, project.id).labeled_count


@pytest.fixture
def half_imported(make, in_parts):
    project = make(list(MANY))
    in_parts(lambda: 1 / (labeled_count(project) < 3))
    with pytest.raises(ZeroDivisionError):
        project.take({"x.json": coco(MANY)})
    assert labeled_count(project) == 3
    in_parts(lambda: None)
    return project


def test_an_export_never_holds_part_of_an_import(half_imported):
    assert list(half_imported.found()) == list(MANY)


def test_a_snapshot_never_holds_part_of_an_import(half_imported):
    assert take_snapshot(half_imported.store, half_imported.id, "v1").frames == 6


def test_the_worker_finishes_an_import_that_was_cut_short(half_imported):
    pending.resume_imports((project := half_imported).store)
    assert labeled_count(project) == 6
    assert (list(project.found()), project.export("jsonl").count(b"\n")) == (list(MANY), 6)
    assert project.take({"x.json": coco(MANY)}).unchanged == 6


def test_an_import_that_died_before_it_was_accepted_leaves_nothing(make, in_parts, monkeypatch):
    project = make(list(MANY))
    with monkeypatch.context() as dying:
        dying.setattr(importing, "accept", lambda *_: 1 / 0)
        dying.setattr(pending, "_discard", lambda *_: None)
        with pytest.raises(ZeroDivisionError):
            project.take({"x.json": coco(MANY, ["new"])})

    def parts_after_upkeep():
        pending.resume_imports(project.store)
        with project.store.database.read() as session:
            return len(session.scalars(select(PendingPart)).all())

    assert parts_after_upkeep() == 6
    monkeypatch.setattr(pending, "_ABANDONED_S", 0)
    assert (parts_after_upkeep(), project.labels(), project.export("jsonl")) == (0, ["cup"], b"")


def test_imported_answers_use_up_no_budget_and_are_told_to_webhooks(make):
    project = make(list(MANY))
    with project.store.database.write() as session:
        (stored := lock_project(session, project.id)).answer_budget = 2
        hook = Webhook(project_id=project.id, url="", secret="", events=list(get_args(Event)))
        hook.seen = first_look(session, stored, hook)
        session.add(hook)
    project.take({"x.json": coco(MANY)})
    queue_news(project.store)
    queue_news(project.store)
    with project.store.database.read() as session:
        assert not stored_project(session, project.id).paused
        (told,) = map(json.loads, session.scalars(select(Delivery.body)))
    job, report = told["data"]["job"], told["data"]["annotations"]
    assert (told["type"], job["state"], report["matched"]) == ("import.finished", "done", 6)


def test_an_imported_seed_is_not_held_for_or_against_the_vsn(make):
    (project := make(["a.jpg", "b.jpg"])).take(
        {"x.json": coco({"a.jpg": [ring()]})}, purpose="seeds"
    )
    project.take({"x.json": coco({"a.jpg": [ring()], "b.jpg": [block(15, 0, 20, 5)]})})
    with project.store.database.write() as session:
        tasks = session.scalars(select(Task).filter_by(project_id=project.id)).all()
        for task in tasks:
            task.seed_counts = masks.encode(block(0, 0, 2, 2))["counts"]
        offer_imported_seeds(session, tasks)
        record = count_seeds(session, project.id)
    assert (record.accepted, record.replaced) == (0, 1)


def tarred(files, mode):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=mode) as archive:
        for name, member in reversed(files.items()):
            (info := tarfile.TarInfo(f"./set/{name}")).size = len(member)
            archive.addfile(info, io.BytesIO(member))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "mode"), [("x.tar", "w"), ("x.tgz", "w:gz"), ("x.txz", "w:xz"), ("x.tzst", "w:zst")]
)
def test_a_tar_is_read_as_a_zip_is(make, name, mode):
    project, other = make(list(MANY)), make(list(MANY))
    project.take({"x.json": coco(MANY)})
    content = tarred(project.unzipped("voc"), mode)
    with pytest.raises(InvalidInputError, match=f"{name}: The archive is damaged"):
        other.take({name: content[: len(content) // 3 + 7]})
    with pytest.raises(TooLargeError, match="limit of 5 MB"):
        other.take({name: tarred({"a.json": bytes(6_000_000)}, mode)})
    other.take({name: content})
    assert other.found() == project.found()


def test_the_command_names_a_folder_s_annotations_that_it_cannot_read(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    (tmp_path / "instances.json").write_text('{"images": [')
    with ExitStack() as files:
        assert sort_paths([tmp_path], ImportOptions(), files) == ([tmp_path], [])
    said = capsys.readouterr().err
    assert ("instances.json" in said, "not valid JSON" in said) == (True, True)


@pytest.mark.parametrize(
    ("name", "text", "unit"),
    [
        ("x.csv", "file,label\na.jpg,cup", "frame"),
        ("x.csv", "file,label,x,y,w,h\na.jpg,cup\nb.jpg,cup,1,2,3,4", "region"),
        ("x.json", json.dumps(coco({"a.jpg": [], "b.jpg": [{"whole_frame": True}]})), "frame"),
        ("x.json", json.dumps(coco({"a.jpg": [ring()]})), "region"),
    ],
)
def test_a_new_project_is_of_regions_if_the_labels_have_places(tmp_path, name, text, unit):
    (tmp_path / name).write_text(text)
    with bundle_at(tmp_path) as bundle:
        _, document = importing.read_document(Contents(bundle), ImportOptions(), [])
        assert importing.unit_for(document) == unit
