"""Keeps each frame's verdict in step with the answers that count."""

import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from nearplane.crowd.opinions import Crowd, Opinion, Overlap, Skill, disagreement, merge
from nearplane.crowd.tables import Standing
from nearplane.labeling.tables import (
    DECIDING_KINDS,
    SCORED_KINDS,
    Answer,
    StaleFrame,
    Task,
    TaskKind,
    Verdict,
)
from nearplane.learning.tables import MeasuredVerdict
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project
from nearplane.store import Store

_MERGED_TOGETHER = 32  # The project stays locked meanwhile.
_LONGEST_WAIT_S = 10
_BETWEEN_TURNS_S = 0.005
_BETWEEN_WORKER_TURNS_S = 0.06  # Nobody waits for its merging, so answers get most of the time.

# Oldest first, without those sent back and those of excluded people.
COUNTING_ANSWERS = (
    select(
        Task.frame_id,
        Task.user_id,
        Task.kind,
        Answer.revision,
        Answer.label_ids,
        Answer.objects,
    )
    .join_from(Task, Answer)
    .outerjoin(
        Standing, and_(Standing.project_id == Task.project_id, Standing.user_id == Task.user_id)
    )
    .where(Task.state == "answered", Standing.excluded.is_not(True))
)
_VERDICTS = select(Verdict).where(Verdict.frame_id.in_(bindparam("frame_ids", expanding=True)))
_OF_FRAMES = (
    COUNTING_ANSWERS.add_columns(Standing.skill)
    .where(Task.frame_id.in_(bindparam("frame_ids", expanding=True)))
    .order_by(Answer.id)
)


@dataclass
class Testimony:
    """All that has been said of one frame, about the labels in use."""

    opinions: dict[int, Opinion] = field(default_factory=dict)  # By person, oldest first.
    scored: dict[int, Opinion] = field(default_factory=dict)  # From when it was a gold frame.
    review: Opinion | None = None

    @classmethod
    def of(cls, answers: Iterable[Any], label_ids: frozenset[int]) -> Testimony:
        testimony = cls()
        for _, person, kind, revision, asked, objects, *_ in answers:
            said = Opinion(person, frozenset(asked), objects).only(label_ids)
            # The right answer is shown after a qualifying one, so only the first try is honest.
            if said.label_ids and (kind != "qualifying" or revision == 1):
                testimony.add(said, kind)
        return testimony

    def add(self, said: Opinion, kind: TaskKind) -> None:
        if kind in DECIDING_KINDS:
            self.review = self.review.then(said) if self.review else said
            return
        by_person = self.scored if kind in SCORED_KINDS else self.opinions
        earlier = by_person.pop(said.person, None)
        by_person[said.person] = earlier.then(said) if earlier else said

    def verdict_fields(
        self, frame_id: int, crowd: Crowd, overlap: Overlap
    ) -> dict[str, Any] | None:
        review = self.review or Opinion(0, frozenset(), [])
        opinions = list(self.opinions.values())
        unreviewed = [
            each.only(rest) for each in opinions if (rest := each.label_ids - review.label_ids)
        ]
        if not (asked := review.label_ids.union(*(each.label_ids for each in unreviewed))):
            return None
        consensus = merge(frame_id, unreviewed, crowd, overlap)
        objects = review.objects + consensus.objects
        return {
            "label_ids": sorted(asked),
            "objects": objects,
            "has_unchanged_seed": any(found["origin"] == "seed" for found in objects),
            "found_label_ids": sorted({found["label_id"] for found in objects}),
            "reviewed_label_ids": sorted(review.label_ids),
            "disagreement": disagreement(opinions),
            "wanted": consensus.wanted and asdict(consensus.wanted),
        }


def overlap_of(project: Project) -> Overlap:
    return Overlap(project.overlap, project.adaptive_overlap)


def differs(verdict: Verdict | Row[Any], fields: dict[str, Any]) -> bool:
    return any(getattr(verdict, name) != value for name, value in fields.items())


def merge_verdicts(
    session: Session,
    project: Project,
    labels: Labels,
    frame_ids: Sequence[int],
    *,
    is_news: bool = False,
) -> None:
    """Uses the skills as last estimated. The project must be locked.

    With `is_news` the project's sequence rises even if a verdict stays as it is.
    """
    session.flush()
    answers: dict[int, list[Row[Any]]] = {frame_id: [] for frame_id in frame_ids}
    for row in session.connection().execute(_OF_FRAMES, {"frame_ids": frame_ids}):
        answers[row.frame_id].append(row)
    verdicts = {it.frame_id: it for it in session.scalars(_VERDICTS, {"frame_ids": frame_ids})}
    for frame_id, own in answers.items():
        skills = {row.user_id: Skill(**row.skill) for row in own if row.skill}
        fields = Testimony.of(own, labels.ids).verdict_fields(
            frame_id, Crowd(skills, project.yes_share), overlap_of(project)
        )
        _put(session, project, frame_id, verdicts.get(frame_id), fields, is_news)


def _put(
    session: Session,
    project: Project,
    frame_id: int,
    verdict: Verdict | None,
    fields: dict[str, Any] | None,
    is_news: bool,
) -> None:
    changes = differs(verdict, fields) if verdict and fields else bool(verdict or fields)
    project.verdict_sequence += changes or is_news
    if not changes:
        return
    project.labeled_count += (fields is not None) - (verdict is not None)
    if fields is None:
        session.delete(verdict)
    else:
        if verdict and verdict.objects == fields["objects"]:
            # Its masks need not go through the backbone again.
            measured = update(MeasuredVerdict).filter_by(
                frame_id=frame_id, sequence=verdict.sequence
            )
            session.execute(measured.values(sequence=project.verdict_sequence))
        verdict = verdict or Verdict(frame_id=frame_id, project_id=project.id)
        for name, value in {**fields, "sequence": project.verdict_sequence}.items():
            setattr(verdict, name, value)
        session.add(verdict)


def mark_stale(session: Session, project: Project, *conditions: ColumnElement[bool]) -> None:
    """Marks the frames of the answered tasks that meet the conditions. `settle` merges them."""
    frames = (
        select(Task.frame_id, Task.project_id)
        .filter_by(project_id=project.id, state="answered")
        .where(
            *conditions, ~select(StaleFrame).where(StaleFrame.frame_id == Task.frame_id).exists()
        )
    )
    session.execute(insert(StaleFrame).from_select(["frame_id", "project_id"], frames.distinct()))
    project.verdict_sequence += 1


def settle_and_wait(store: Store, project_id: int) -> None:
    """For a request. Beyond ten seconds the merging goes on without it."""
    merging = threading.Thread(target=settle, args=(store, project_id), daemon=True)
    merging.start()
    merging.join(_LONGEST_WAIT_S)


def settle(store: Store, project_id: int, *, in_worker: bool = False) -> None:
    """Merges stale frames in short transactions. The worker does any that a crash leaves."""
    stale = select(StaleFrame.frame_id).filter_by(project_id=project_id).limit(_MERGED_TOGETHER)
    while True:
        with store.database.write() as session:
            project = session.get(Project, project_id, with_for_update=True)
            if project is None or not (marks := session.scalars(stale).all()):
                return
            merge_verdicts(session, project, Labels(session, project_id), marks)
            session.execute(delete(StaleFrame).where(StaleFrame.frame_id.in_(marks)))
        time.sleep(_BETWEEN_WORKER_TURNS_S if in_worker else _BETWEEN_TURNS_S)
