"""Finds a webhook's news by comparing the tables with what it was last told.

No event is lost to a kill, and the code that trains, imports and pays knows nothing of webhooks.
"""

import json
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from nearplane.exchange.tables import AnnotationImport
from nearplane.learning.curve import read_curve
from nearplane.learning.tables import ModelVersion
from nearplane.media.progress import job_view
from nearplane.media.tables import ImportJob
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.webhooks.tables import Delivery, Webhook

_MODELS_APART_S = 5  # Nearly every answer makes a model.
_MODEL_RETRIED_S = 300  # Until then, a newer model waits for an older one that is being retried.
_COMMIT_LAG_S = 300  # Imports may commit out of the order of their end times, by less than this.
_KEPT_S = 30 * 24 * 3600


class News(NamedTuple):
    seen: Any  # What the next look compares with.
    events: list[dict[str, Any]]


def first_look(session: Session, project: Project, webhook: Webhook) -> dict[str, Any]:
    """What happened before the webhook was made is no news, except a target that is met."""
    return {
        event: _FINDERS[event](session, project, webhook, None).seen
        for event in webhook.events
        if event != "target.reached"
    }


def queue_news(store: Store) -> None:
    with store.database.read() as session:
        found = [
            (webhook.id, project, event, news)
            for webhook, project in session.execute(select(Webhook, Project).join(Project)).all()
            for event in webhook.events
            for seen in [webhook.seen.get(event)]
            if (news := _FINDERS[event](session, project, webhook, seen)).seen != seen
        ]
    for webhook_id, project, event, news in found:
        with store.database.write() as session:
            if (webhook := session.get(Webhook, webhook_id, with_for_update=True)) is None:
                continue
            webhook.seen = {**webhook.seen, event: news.seen}
            if event == "model.trained":
                older = update(Delivery).filter_by(webhook_id=webhook_id, event=event)
                session.execute(older.filter_by(state="pending").values(state="replaced"))
            for data in news.events:
                queue(session, project, webhook, event, data)


def queue(
    session: Session, project: Project, webhook: Webhook, event: str, data: dict[str, Any]
) -> Delivery:
    body = {
        "type": event,
        "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
        "data": {"project": {"id": project.id, "name": project.name}, **data},
    }
    delivery = Delivery(
        webhook_id=webhook.id,
        message_id=f"msg_{uuid.uuid4().hex}",
        event=event,
        body=json.dumps(body),
    )
    session.add(delivery)
    session.flush()
    return delivery


def forget_old_deliveries(store: Store) -> None:
    old = delete(Delivery).where(Delivery.due_at < time.time() - _KEPT_S)
    with store.database.write() as session:
        session.execute(old.where(Delivery.state != "pending"))


def _new_model(session: Session, project: Project, webhook: Webhook, seen: int | None) -> News:
    if seen is None or project.model_version == seen:
        return News(project.model_version, [])
    earlier = select(Delivery).filter_by(webhook_id=webhook.id, event="model.trained")
    if last := session.scalar(earlier.order_by(Delivery.id.desc()).limit(1)):
        apart_s = _MODEL_RETRIED_S if last.state == "pending" else _MODELS_APART_S
        if time.time() < last.created_at + apart_s:
            return News(seen, [])
    newest = select(ModelVersion).filter_by(project_id=project.id, version=project.model_version)
    model = session.scalars(newest).one()
    data = {"model_version": model.version, "answers": model.answers}
    return News(model.version, [data | {"labeling_s": model.labeling_s}])


def _finished_imports(
    session: Session, project: Project, _webhook: Webhook, seen: dict[str, float] | None
) -> News:
    since = max(seen.values()) - _COMMIT_LAG_S if seen else 0
    ended = select(ImportJob).filter_by(project_id=project.id).where(ImportJob.finished_at > since)
    jobs = session.scalars(ended.order_by(ImportJob.finished_at)).all()
    fresh = [job for job in jobs if job.workflow_id not in (seen or {})]
    ends = (seen or {}) | {job.workflow_id: job.finished_at or 0 for job in fresh}
    since = max(ends.values(), default=0) - _COMMIT_LAG_S
    return News(
        {key: end for key, end in ends.items() if end > since},
        [] if seen is None else [_finished_import(session, job) for job in fresh],
    )


def _finished_import(session: Session, job: ImportJob) -> dict[str, Any]:
    report = session.scalar(select(AnnotationImport.report).filter_by(job_id=job.id))
    return {"job": job_view(job).model_dump(mode="json"), "annotations": report}


def _reached_budget(_session: Session, project: Project, _webhook: Webhook, _seen: Any) -> News:
    if not project.paused:
        return News(None, [])
    limits = {"budget": project.budget, "answer_budget": project.answer_budget}
    spent = {"answers": project.answer_count, "cost": project.cost_of(project.labeling_ms)}
    return News(limits, [{**limits, **spent, "currency": project.currency}])


def _reached_target(
    session: Session, project: Project, webhook: Webhook, seen: int | str | None
) -> News:
    """It is told once, though the estimate may dip below the target and pass it again."""
    if seen in ("reached", project.evaluated_version):
        return News(seen, [])
    curve = read_curve(session, project, None)
    point = curve.points[-1] if curve.points else None
    if not (point and webhook.target and (point.average_precision or 0) >= webhook.target):
        return News(project.evaluated_version, [])
    shown = {"model_version", "answers", "labeling_s", "average_precision", "low", "high"}
    data = {"target": webhook.target, "measured_labels": curve.measured_labels}
    return News("reached", [data | point.model_dump(include=shown)])


_FINDERS: dict[str, Callable[[Session, Project, Webhook, Any], News]] = {
    "model.trained": _new_model,
    "import.finished": _finished_imports,
    "budget.reached": _reached_budget,
    "target.reached": _reached_target,
}
