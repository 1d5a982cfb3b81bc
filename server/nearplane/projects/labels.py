"""A project's labels, by id and by name."""

from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from nearplane.errors import InvalidInputError
from nearplane.names import name_key
from nearplane.projects.schemas import MAX_LABELS
from nearplane.projects.tables import Label

IMPORTANT = "important"
_MAX_NAMES_SHOWN = 10
_LABELS = (
    select(Label.id, Label.name, Label.name_key)
    .where(Label.project_id == bindparam("project_id"))
    .order_by(Label.id)
)


class Labels:
    def __init__(self, session: Session, project_id: int) -> None:
        rows = session.connection().execute(_LABELS, {"project_id": project_id}).all()
        self.names: dict[int, str] = {label_id: name for label_id, name, _ in rows}
        self._ids: dict[str, int] = {key: label_id for label_id, _, key in rows}

    def find(self, name: str) -> int | None:
        return self._ids.get(name_key(name))

    def id_of(self, name: str) -> int:
        if (label_id := self.find(name)) is None:
            raise InvalidInputError(f"The project has no label {name!r}. It has {self._listed()}.")
        return label_id

    def named_or_only(self, name: str | None) -> int:
        if name is not None:
            return self.id_of(name)
        if len(self.names) > 1:
            raise InvalidInputError(f"Name a `label`. The project has {self._listed()}.")
        return next(iter(self.names))

    def names_of(self, label_ids: Iterable[int]) -> list[str]:
        return [self.names[label_id] for label_id in label_ids]

    def _listed(self) -> str:
        shown = ", ".join(repr(name) for name in list(self.names.values())[:_MAX_NAMES_SHOWN])
        hidden = len(self.names) - _MAX_NAMES_SHOWN
        return f"{shown} and {hidden} more" if hidden > 0 else shown


def add_labels(session: Session, project_id: int, names: Sequence[str]) -> None:
    """Adds those that the project lacks, in whatever letter case."""
    labels = Labels(session, project_id)
    new_names: dict[str, str] = {}
    for name in names:
        if labels.find(name) is None:
            new_names.setdefault(name_key(name), name)
    if len(labels.names) + len(new_names) > MAX_LABELS:
        raise InvalidInputError(f"A project holds at most {MAX_LABELS:,} labels")
    session.add_all(
        Label(project_id=project_id, name=name, name_key=key) for key, name in new_names.items()
    )
    session.flush()
