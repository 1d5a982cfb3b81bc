"""The metrics that are read from the tables, and so are the same from every process."""

import time
from collections.abc import Iterator
from typing import Any

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from sqlalchemy import ColumnElement, Select, case, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from nearplane.labeling.tables import Task
from nearplane.learning.tables import ModelVersion
from nearplane.media.tables import ACTIVE_JOB_STATES, ImportJob, Source
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.webhooks.tables import Delivery, Webhook
from nearplane.worker.crew import working_hosts

_Figure = ColumnElement[Any] | InstrumentedAttribute[Any]


def stored_figures(session: Session, settings: Settings) -> Iterator[Metric]:
    workers = len(working_hosts(session, settings))
    yield GaugeMetricFamily("nearplane_workers", "Workers that were lately heard from", workers)
    figures = _figures()
    rows = session.execute(select(Project.id, *(it for _, it in figures.values()))).all()
    for column, (name, (meaning, _)) in enumerate(figures.items(), 1):
        kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        family = kind(f"nearplane_{name}", meaning, labels=["project"])
        for row in rows:
            family.add_metric([str(row[0])], float(row[column] or 0))
        yield family


def _figures() -> dict[str, tuple[str, _Figure]]:
    """Those of each project. An index or a counter is behind each, so a scrape stays quick."""
    leased = (Task.state == "open", Task.expires_at > time.time())
    importing = ImportJob.state.in_(ACTIVE_JOB_STATES)
    frames_left = ImportJob.frames_expected - ImportJob.frames_done
    deliveries = select(func.count()).select_from(Delivery).join(Webhook)

    def of(table: Any, query: Select[Any], *conditions: ColumnElement[bool]) -> _Figure:
        return query.where(table.project_id == Project.id, *conditions).scalar_subquery()

    def count(table: Any, *conditions: ColumnElement[bool]) -> _Figure:
        return of(table, select(func.count()).select_from(table), *conditions)

    return {
        "frames": ("Frames in the pool", Project.frame_count),
        "frames_labeled": ("Frames with a verdict", Project.labeled_count),
        "answers_total": ("Answers stored", Project.answer_count),
        "labeling_seconds_total": ("People's active time", Project.labeling_ms / 1000.0),
        "leases": ("Tasks on lease now", count(Task, *leased)),
        "annotators": (
            "People who hold a lease",
            of(Task, select(func.count(Task.user_id.distinct())), *leased),
        ),
        "model_version": ("The newest model", Project.model_version),
        "model_timestamp_seconds": (
            "When the newest model was trained",
            of(
                ModelVersion,
                select(ModelVersion.created_at),
                ModelVersion.version == Project.model_version,
            ),
        ),
        "training_lag": (
            "Changes of verdicts that no model has learnt yet",
            Project.verdict_sequence - Project.trained_sequence,
        ),
        "training_failing": (
            "1 if the last training failed",
            case((Project.learning_error.is_(None), 0), else_=1),
        ),
        "imports_active": ("Imports that are queued or running", count(ImportJob, importing)),
        "imports_failed": ("Imports that failed", count(ImportJob, ImportJob.state == "failed")),
        "import_backlog_frames": (
            "Frames that those imports have yet to describe",
            of(ImportJob, select(func.sum(frames_left)), importing, frames_left > 0),
        ),
        "files_failed": ("Files that cannot be read", count(Source, Source.state == "failed")),
        "webhook_backlog": (
            "Deliveries that wait to be sent",
            of(Webhook, deliveries, Delivery.state == "pending"),
        ),
    }
