"""Counts how people's answers compare with the seeds that they were given."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane import masks
from nearplane.active.judgement import MATCH_IOU
from nearplane.exchange.tables import ImportedSeed
from nearplane.labeling.objects import StoredObject
from nearplane.labeling.tables import Answer, Task
from nearplane.seeding.tables import SeedRecord

Outcome = Literal["accepted", "mended", "replaced", "on_empty_frames"]

LATEST_ANSWERS = 200
# A click elsewhere replaces a seed, so few need be right. At about this share they save no clicks.
_LEAST_USEFUL_SHARE = 0.15
_JUDGED_ON = 40


def count_seeds(session: Session, project_id: int) -> SeedRecord:
    # An imported seed says nothing of the VSN's. It comes as its own better seed.
    is_imported = select(ImportedSeed.frame_id).where(
        ImportedSeed.frame_id == Task.frame_id, Task.seed_counts == Task.better_seed_counts
    )
    answers = session.execute(
        select(Answer.objects, Task)
        .join_from(Answer, Task)
        .where(Task.project_id == project_id, Task.seed_counts.is_not(None), Answer.revision == 1)
        .where(Task.start_objects.is_(None), ~is_imported.exists())
        .order_by(Answer.id.desc())
        .limit(LATEST_ANSWERS)
    )
    return summarise(project_id, answers)


def summarise(project_id: int, answers: Iterable[tuple[list[StoredObject], Task]]) -> SeedRecord:
    """The newest answer comes first. One with only boxes says nothing about the seed."""
    outcomes = [
        _outcome([found["mask"] for found in objects], task)
        for objects, task in answers
        if not objects or any(found["mask"] for found in objects)
    ]
    counts = Counter(outcomes)
    latest = [outcome for outcome in outcomes if outcome != "on_empty_frames"][:_JUDGED_ON]
    useful = len(latest) - latest.count("replaced")
    return SeedRecord(
        project_id=project_id,
        accepted=counts["accepted"],
        mended=counts["mended"],
        replaced=counts["replaced"],
        on_empty_frames=counts["on_empty_frames"],
        withheld=len(latest) == _JUDGED_ON and useful < _LEAST_USEFUL_SHARE * _JUDGED_ON,
    )


def _outcome(given: list[masks.Rle | None], task: Task) -> Outcome:
    if not (drawn := [mask for mask in given if mask]):
        return "on_empty_frames"
    if any(mask["counts"] in task.seeds for mask in drawn):
        return "accepted"
    seed = masks.Rle(size=drawn[0]["size"], counts=task.seeds[-1])
    return "mended" if max(masks.iou(seed, mask) for mask in drawn) >= MATCH_IOU else "replaced"
