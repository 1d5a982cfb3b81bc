"""Finds the project and the paths that a command means."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.media.discovery import media_kind, readable_name
from nearplane.named_paths import require
from nearplane.projects.labels import add_labels
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project, find_project
from nearplane.projects.tables import Project
from nearplane.settings import Settings


def media_paths(paths: Sequence[Path]) -> list[Path]:
    for path in paths:
        require(path)
        if not path.is_dir() and media_kind(path.name) is None:
            raise InvalidInputError(
                f"{path} is not a folder, an image or a video, nor an archive or a list of URLs"
            )
    return [
        Path(path.parent.resolve(), path.name) if path.is_file() else path.resolve()
        for path in paths
    ]


def existing_project(session: Session, name: str | None) -> Project:
    """The named project, or the only one."""
    projects = session.scalars(select(Project).order_by(Project.id)).all()
    if name is None and len(projects) == 1:
        return projects[0]
    if name is not None and (project := find_project(session, name)):
        return project
    if not projects:
        raise NotFoundError("This data folder has no project. `nearplane serve PATH` makes one.")
    names = ", ".join(repr(project.name) for project in projects)
    problem = "Choose one with --project" if name is None else f"There is no project {name!r}"
    raise NotFoundError(f"{problem}. The projects are {names}.")


def name_after(session: Session, path: Path) -> str:
    """The name of the project that serves this path, or else a name for a new one.

    Two folders that are both called `images` get a project each. One that has moved keeps its own.
    """
    served_path = readable_name(str(path))
    if project := session.scalar(select(Project).filter_by(served_path=served_path).limit(1)):
        return project.name
    name = readable_name(path.name)[:180].strip() or "frames"
    for number in count(1):
        candidate = name if number == 1 else f"{name} ({number})"
        other = find_project(session, candidate)
        if not (other and other.served_path and Path(other.served_path).exists()):
            break
    return candidate


def open_project(session: Session, settings: Settings, wanted: NewProject) -> Project:
    """Creates the project, or reopens it and adds the labels that it lacks."""
    if (project := find_project(session, wanted.name)) is None:
        return create_project(session, settings, wanted)
    if "unit" in wanted.model_fields_set and wanted.unit != project.unit:
        raise ConflictError(
            f"The project {project.name!r} has the unit {project.unit}, which cannot change. "
            "Name a new project with --project."
        )
    if add_labels(session, project.id, wanted.labels):
        from nearplane.labeling.verdicts import mark_stale  # It brings SciPy, which starts slowly.

        mark_stale(session, project)
    return project
