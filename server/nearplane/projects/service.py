"""Creates projects and reports their state."""

from dataclasses import asdict

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from nearplane.errors import ConflictError
from nearplane.media.progress import project_progress
from nearplane.media.tables import Source
from nearplane.names import name_key
from nearplane.projects.labels import IMPORTANT, Labels, add_labels
from nearplane.projects.schemas import Counts, NewProject, ProjectView
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.vision.settings import BackboneSettings


def find_project(session: Session, name: str) -> Project | None:
    return session.scalar(select(Project).where(Project.name_key == name_key(name)))


def lock_project(session: Session, project_id: int) -> Project:
    return session.get_one(Project, project_id, with_for_update=True)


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


def project_view(session: Session, project: Project) -> ProjectView:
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
        evaluated_version=project.evaluated_version,
        learning_error=project.learning_error,
        created_at=project.created_at,
    )
