"""A project's labels, by id and by name."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from sqlalchemy import bindparam, exists, select, update
from sqlalchemy.orm import Session

from nearplane.errors import ConflictError, InvalidInputError
from nearplane.names import name_key
from nearplane.projects.schemas import MAX_LABELS
from nearplane.projects.tables import FormerName, Label

IMPORTANT = "important"
_MAX_NAMES_SHOWN = 10
_ANY_RENAMED = exists().where(FormerName.project_id == bindparam("project_id"))
_LABELS = (
    select(Label.id, Label.name, Label.name_key, Label.removed, _ANY_RENAMED.label("any_renamed"))
    .where(Label.project_id == bindparam("project_id"))
    .order_by(Label.id)
)
_FORMER_NAMES = (
    select(FormerName.name_key, FormerName.label_id, FormerName.until)
    .where(FormerName.project_id == bindparam("project_id"))
    .order_by(FormerName.id)
)


class Labels:
    """`names` has the labels in use. Tasks and answers may also hold removed ones."""

    def __init__(self, session: Session, project_id: int) -> None:
        self._connection, self._project_id = session.connection(), project_id
        rows = self._connection.execute(_LABELS, {"project_id": project_id}).all()
        self.names: dict[int, str] = {row.id: row.name for row in rows if not row.removed}
        self.all_names: dict[int, str] = {row.id: row.name for row in rows}
        self.removed: dict[str, int] = {row.name_key: row.id for row in rows if row.removed}
        self._ids: dict[str, int] = {row.name_key: row.id for row in rows if not row.removed}
        self._any_renamed = bool(rows and rows[0].any_renamed)

    @cached_property
    def ids(self) -> frozenset[int]:
        return frozenset(self.names)

    def id_as_of(self, name: str, moment: float) -> int:
        """The label that someone who began work at this moment means by the name."""
        key = name_key(name)
        former = [(until, label_id) for own, label_id, until in self._former_names if own == key]
        if renamed_since := [label_id for until, label_id in former if until > moment]:
            return renamed_since[0]
        known = self._ids.get(key) or self.removed.get(key) or (former[-1][1] if former else None)
        return known or self.id_of(name)

    @cached_property
    def _former_names(self) -> list[tuple[str, int, float]]:
        if not self._any_renamed:
            return []
        rows = self._connection.execute(_FORMER_NAMES, {"project_id": self._project_id})
        return [(key, label_id, until) for key, label_id, until in rows]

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
        return [self.all_names[label_id] for label_id in label_ids]

    def _listed(self) -> str:
        shown = ", ".join(repr(name) for name in list(self.names.values())[:_MAX_NAMES_SHOWN])
        hidden = len(self.names) - _MAX_NAMES_SHOWN
        return f"{shown} and {hidden} more" if hidden > 0 else shown


def add_labels(session: Session, project_id: int, names: Sequence[str]) -> bool:
    """Adds those that the project lacks, in whatever letter case.

    True if a removed label came back, whose answers then belong in the verdicts again.
    """
    labels = Labels(session, project_id)
    new_names: dict[str, str] = {}
    for name in names:
        if labels.find(name) is None:
            new_names.setdefault(name_key(name), name)
    if len(labels.names) + len(new_names) > MAX_LABELS:
        raise InvalidInputError(f"A project holds at most {MAX_LABELS:,} labels")
    restored = [labels.removed[key] for key in new_names if key in labels.removed]
    session.execute(update(Label).where(Label.id.in_(restored)).values(removed=False))
    session.add_all(
        Label(project_id=project_id, name=name, name_key=key)
        for key, name in new_names.items()
        if key not in labels.removed
    )
    session.flush()
    return bool(restored)


def rename_label(session: Session, label: Label, name: str) -> None:
    labels, key = Labels(session, label.project_id), name_key(name)
    if key in labels.removed:
        raise ConflictError(
            f"A removed label is named {name!r}. Add it again, and rename it first."
        )
    if labels.find(name) not in (None, label.id):
        raise ConflictError(f"There is already a label named {name!r}")
    if key != label.name_key:
        session.add(
            FormerName(project_id=label.project_id, label_id=label.id, name_key=label.name_key)
        )
    label.name, label.name_key = name, key
    session.flush()


def remove_label(session: Session, label: Label) -> None:
    if len(Labels(session, label.project_id).names) == 1:
        raise ConflictError("This is the project's only label. Add another one first.")
    label.removed = True
    session.flush()
