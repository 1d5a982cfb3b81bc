"""Creates projects and reports their state."""

from dataclasses import asdict

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.database import fetch
from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.media.progress import project_progress
from nearplane.media.tables import Source
from nearplane.names import name_key
from nearplane.projects.labels import IMPORTANT, Labels, add_labels
from nearplane.projects.schemas import (
    Counts,
    NewProject,
    ProjectChange,
    ProjectSettings,
    ProjectView,
)
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.vision.settings import BackboneSettings


def find_project(session: Session, name: str) -> Project | None:
    return session.scalar(select(Project).where(Project.name_key == name_key(name)))


def lock_project(session: Session, project_id: int) -> Project:
    return stored_project(session, project_id, lock=True)


def stored_project(session: Session, project_id: int, *, lock: bool = False) -> Project:
    if (project := fetch(session, Project, project_id, lock=lock)) is None:
        raise NotFoundError(f"Project {project_id} has been removed")
    return project


def create_project(session: Session, settings: Settings, new: NewProject) -> Project:
    project = Project(
        unit=new.unit,
        hashing=new.hashing,
        backbone=asdict(BackboneSettings(model=settings.backbone)),
        lease_s=new.lease_s or settings.lease_s,
    )
    rename_project(session, project, new.name)
    session.add(project)
    session.flush()
    add_labels(session, project.id, new.labels or [IMPORTANT])
    return project


def rename_project(session: Session, project: Project, name: str) -> None:
    if find_project(session, name) not in (None, project):
        raise ConflictError(f"There is already a project named {name!r}")
    project.name, project.name_key = name, name_key(name)


def change_project(session: Session, project: Project, change: ProjectChange) -> None:
    rename_project(session, project, change.name or project.name)
    for field, value in change.model_dump(exclude_unset=True, exclude={"name"}).items():
        if value is not None or field in ("hourly_rate", "budget", "answer_budget"):
            setattr(project, field, value)
    if project.budget is not None and not project.hourly_rate:
        raise InvalidInputError("A budget in money needs an hourly rate")
    if project.adaptive_overlap and project.overlap < 2:
        raise InvalidInputError(
            "Adaptive overlap needs 2 or more people for each frame (`overlap`)"
        )


def project_view(session: Session, project: Project, viewer: User) -> ProjectView:
    failed = session.scalar(
        select(func.count()).where(Source.project_id == project.id, Source.state == "failed")
    )
    progress = project_progress(session, project.id)
    return ProjectView(
        id=project.id,
        name=project.name,
        unit=project.unit,
        hashing=project.hashing,
        labels=list(Labels(session, project.id).names.values()),
        lease_s=project.lease_s,
        settings=ProjectSettings.model_validate(project) if viewer.role == "admin" else None,
        paused=project.paused,
        counts=Counts(
            frames=project.frame_count,
            ready=project.described_count if project.generation_id else 0,
            labeled=project.labeled_count,
            failed=failed or 0,
        ),
        importing=progress is not None,
        import_progress=progress,
        answers=project.answer_count,
        labeling_s=project.labeling_ms / 1000,
        test_frames=project.test_frame_count,
        model_version=project.model_version,
        training=project.trained_sequence < project.verdict_sequence,
        verdict_changes=project.verdict_sequence,
        weighed_changes=project.weighed_sequence,
        evaluated_version=project.evaluated_version,
        learning_error=project.learning_error,
        created_at=project.created_at,
    )
