"""Stores imported answers and seeds in bulk. The caller holds the transaction, and the project."""

import time
from collections import defaultdict
from functools import cache
from itertools import groupby
from typing import Any

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.crowd.opinions import Crowd, Opinion, Skill
from nearplane.crowd.tables import GoldFrame, ReviewRequest, Standing
from nearplane.database import Table
from nearplane.errors import ConflictError
from nearplane.exchange.tables import ImportedSeed
from nearplane.labeling.tables import Answer, Task, TaskKind, Verdict
from nearplane.labeling.verdicts import COUNTING_ANSWERS, Testimony, differs, mark_stale, overlap_of
from nearplane.names import name_key
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project

Said = dict[int, list[Opinion]]  # By frame, in the frames' order.

_IMPORTER = "imported"


def store_answers(session: Session, project: Project, said: Said, gold: bool) -> int:
    """Returns how many of them repeat what their author's last import said.

    They cost nobody's time, so the project's `answer_count`, which a budget limits, stays.
    """
    labels = Labels(session, project.id)
    kind: TaskKind = "review" if gold else "work"
    people = {opinion.person for own in said.values() for opinion in own}
    testimonies, answers, changed = _testimonies(session, list(said), labels), [], {}
    people.update(person for each in testimonies.values() for person in each.opinions)
    of_people = (
        select(Standing).filter_by(project_id=project.id).where(Standing.user_id.in_(people))
    )
    standings = session.scalars(of_people).all()
    for frame_id, own in said.items():
        testimony = testimonies[frame_id]
        for opinion in own[-1:] if gold else own:
            before = testimony.review if gold else testimony.opinions.get(opinion.person)
            if not (before and _repeats(opinion, before)):
                testimony.add(opinion, kind)
                answers.append((frame_id, opinion))
                changed[frame_id] = testimony
    _add_answers(session, project, answers, kind)
    skills = {each.user_id: Skill(**each.skill) for each in standings if each.skill}
    crowd, overlap = Crowd(skills, project.yes_share), overlap_of(project)
    fields = {key: each.verdict_fields(key, crowd, overlap) for key, each in changed.items()}
    _put_verdicts(session, project, fields)
    if gold:
        session.execute(delete(ReviewRequest).where(ReviewRequest.frame_id.in_(said)))
        _replace(session, GoldFrame, [{"frame_id": key, "project_id": project.id} for key in said])
    # Since the import began, its author may have been excluded or one of its labels removed.
    is_in_use = all(opinion.label_ids <= labels.ids for _, opinion in answers)
    if not is_in_use or any(each.excluded for each in standings):
        mark_stale(session, project, Task.frame_id.in_(changed))
    return sum(1 if gold else len(own) for own in said.values()) - len(answers)


def store_seeds(session: Session, project: Project, said: Said) -> int:
    """For each label that they speak of, they take the place of the seeds imported before."""
    stored = select(ImportedSeed.frame_id, ImportedSeed.objects)
    before = dict(session.execute(stored.where(ImportedSeed.frame_id.in_(said))).all())
    rows, unchanged = [], 0
    for frame_id, (*_, opinion) in said.items():
        earlier = before.get(frame_id, [])
        kept = [each for each in earlier if each["label_id"] not in opinion.label_ids]
        unchanged += (objects := kept + opinion.objects) == earlier
        rows.append({"frame_id": frame_id, "project_id": project.id, "objects": objects})
    _replace(session, ImportedSeed, rows)
    return unchanged


def author_id(session: Session, project: Project, author: str) -> int:
    """An account that nobody can sign in to: no typed name has a key that starts with a space."""
    name = author or _IMPORTER
    key = f" {name_key(name)}"
    if (user := session.scalar(select(User).filter_by(username_key=key))) is None:
        session.add(user := User(username=name, username_key=key, role="annotator", active=False))
        session.flush()
    if (standing := session.get(Standing, (project.id, user.id))) and standing.excluded:
        raise ConflictError(
            f"The answers of {name!r} are excluded from this project, so these would not count. "
            "Include them again on the Crowd page."
        )
    return user.id


def _testimonies(
    session: Session, frame_ids: list[int], labels: Labels
) -> defaultdict[int, Testimony]:
    answers = COUNTING_ANSWERS.where(Task.frame_id.in_(frame_ids))
    rows = session.connection().execute(answers.order_by(Task.frame_id, Answer.id))
    by_frame = groupby(rows, lambda row: row[0])
    return defaultdict(Testimony, {key: Testimony.of(own, labels.ids) for key, own in by_frame})


def _repeats(said: Opinion, before: Opinion) -> bool:
    return said.label_ids <= before.label_ids and before.about(said.label_ids) == said.objects


def _add_answers(
    session: Session, project: Project, answers: list[tuple[int, Opinion]], kind: TaskKind
) -> None:
    if not answers:
        return
    connection, now = session.connection(), time.time()
    ordered = cache(sorted)
    last_id = connection.scalar(select(func.max(Task.id))) or 0
    tasks = insert(Task).values(
        project_id=project.id,
        state="answered",
        kind=kind,
        model_version=project.model_version,
        created_at=now,
        expires_at=now,
    )
    connection.execute(
        tasks,
        [
            {"frame_id": frame_id, "user_id": said.person, "label_ids": ordered(said.label_ids)}
            for frame_id, said in answers
        ],
    )
    # With the project locked, nobody else adds tasks for these frames.
    added = select(Task.id).where(Task.frame_id.in_({key for key, _ in answers}), Task.id > last_id)
    connection.execute(
        insert(Answer).values(revision=1, active_ms=0, created_at=now),
        [
            {"task_id": task_id, "label_ids": ordered(said.label_ids), "objects": said.objects}
            for task_id, (_, said) in zip(sorted(connection.scalars(added)), answers, strict=True)
        ],
    )


def _put_verdicts(session: Session, project: Project, verdicts: dict[int, Any]) -> None:
    standing = select(Verdict.__table__).where(Verdict.frame_id.in_(verdicts))
    before = {row.frame_id: row for row in session.connection().execute(standing)}
    changed = [key for key in verdicts if key not in before or differs(before[key], verdicts[key])]
    rows = [
        {**verdicts[key], "frame_id": key, "project_id": project.id, "sequence": sequence}
        for sequence, key in enumerate(changed, project.verdict_sequence + 1)
    ]
    _replace(session, Verdict, rows)
    project.verdict_sequence += len(verdicts)
    project.labeled_count += len(verdicts) - len(before)


def _replace(session: Session, kind: type[Table], rows: list[dict[str, Any]]) -> None:
    if rows:
        table, connection = Table.metadata.tables[kind.__tablename__], session.connection()
        connection.execute(delete(table).where(table.c.frame_id.in_([r["frame_id"] for r in rows])))
        connection.execute(insert(table), rows)
