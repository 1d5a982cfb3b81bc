"""The database's word on which frames one person may get, for some labels."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from sqlalchemy import bindparam, select, union_all
from sqlalchemy.orm import Session, aliased

from nearplane.active.selection import Pick
from nearplane.labeling.ledger import Ledger
from nearplane.labeling.tables import SCORED_KINDS, Task
from nearplane.labeling.verdicts import overlap_of
from nearplane.projects.tables import Project

_IN_PROJECT = Task.project_id == bindparam("project_id")
_OWN = Task.user_id.in_(bindparam("accounts", expanding=True))
_TASKS = select(Task.frame_id, Task.user_id, Task.state, Task.kind).where(_IN_PROJECT)
_LEASED_OR_SKIPPED = union_all(
    _TASKS.where(Task.state == "open"), _TASKS.where(Task.state == "skipped", _OWN)
)
_LATER = aliased(Task)
_AWAITING_A_SECOND_TRY = select(Task).where(
    _IN_PROJECT,
    Task.state == "returned",
    Task.comment.is_not(None),
    ~select(_LATER.id)
    .where(_LATER.frame_id == Task.frame_id, _LATER.user_id == Task.user_id, _LATER.id > Task.id)
    .where(_LATER.comment.is_not(None), _LATER.state.not_in(("released", "expired")))
    .exists(),
)


class Availability:
    """`accounts` are the person's: first the one that asks, then any with the same outside id."""

    def __init__(
        self,
        session: Session,
        project: Project,
        ledger: Ledger,
        accounts: Sequence[int],
        label_ids: frozenset[int],
        *,
        any_returned: bool = True,
    ) -> None:
        self.label_ids = label_ids
        self.progress = ledger.progress(label_ids)
        self.answered = self.progress.answered
        self.skipped: set[int] = set()
        self.withheld: set[int] = set()
        self._ledger, self._accounts, self._overlap = ledger, accounts, overlap_of(project)
        self._holders: Counter[int] = Counter()
        self._own: set[int] = set()
        arguments = {"project_id": project.id, "accounts": accounts}
        tasks = session.connection().execute(_LEASED_OR_SKIPPED, arguments).all()
        for frame_id, user_id, state, kind in tasks:
            if state == "skipped":
                self.skipped.add(frame_id)
            elif kind not in SCORED_KINDS:
                self._holders[frame_id] += 1
            if state == "open" and user_id in accounts:
                self._own.add(frame_id)
        self._returned = []
        for task in session.scalars(_AWAITING_A_SECOND_TRY, arguments) if any_returned else ():
            if task.user_id in accounts[:1]:
                self._returned.append(task)
            elif task.expires_at > time.time():  # It is kept for its author for one lease.
                self._holders[task.frame_id] += 1
        self.leased = [frame_id for frame_id in self._holders if frame_id not in self.answered]
        self.closed = self._own.union(self._holders, self.skipped, ledger.removed)  # Or answered.

    def audits_served(self) -> int:
        waiting = self.progress.open_audits.keys() - self.leased
        return len(self._ledger.audit_frames) - len(waiting)

    def withhold(self, frame_ids: set[int]) -> None:
        """Keeps these frames for other people."""
        self.withheld |= frame_ids
        self.closed |= frame_ids

    def take(self, frame_ids: Iterable[int], count: int) -> list[Pick]:
        """Up to `count` of these frames that nobody has or had, in order. They are then held."""
        free = (key for key in frame_ids if key not in self.closed and key not in self.answered)
        return [self._hold(frame_id) for frame_id in islice(free, max(count, 0))]

    def take_again(self, frame_ids: Iterable[int], count: int) -> list[Pick]:
        """Likewise, of the frames that others have or had and that need another opinion."""
        free = (
            frame_id
            for frame_id in frame_ids
            if frame_id not in self._own and self._holders[frame_id] < self._seats(frame_id)
        )
        return [self._hold(frame_id) for frame_id in islice(free, max(count, 0))]

    def take_returned(self, count: int) -> list[Task]:
        free = (task for task in self._returned if task.frame_id not in self._own)
        taken = []
        for task in islice(free, count):
            self._hold(task.frame_id)
            taken.append(task)
        return taken

    def reserve(self, tasks: Sequence[Task]) -> list[Task]:
        """Keeps the frames of tasks that were chosen elsewhere from being chosen again."""
        free = [task for task in tasks if task.frame_id not in self._own]
        self._own.update(task.frame_id for task in free)
        self.closed.update(task.frame_id for task in free)
        return free

    def lacking_opinions(self) -> Iterator[int]:
        yield from self._ledger.wanted
        if self._overlap.at_first > 1:
            yield from list(self.leased)

    def task_for(self, pick: Pick) -> Task:
        frame_id = pick.frame_id
        asked = self.label_ids - self._ledger.labels_answered(frame_id)
        if (wanted := self._ledger.wanted.get(frame_id)) and (left := self._left(frame_id)):
            is_new = wanted.heard.keys().isdisjoint(map(str, self._accounts))
            # Asking only about the labels in doubt would give away what others said.
            asked = self.label_ids if self._overlap.adaptive and is_new else asked | left
        return Task(frame_id=frame_id, label_ids=sorted(asked), margin=pick.margin)

    def may_come_back(self) -> bool:
        """Whether a frame that is out now could yet be put to this person."""
        return any(self._seats(frame_id) for frame_id in +self._holders)

    def awaits_others(self) -> bool:
        wanted = self._ledger.wanted.values()
        return any(not self.label_ids.isdisjoint(each.label_ids) for each in wanted)

    def _seats(self, frame_id: int) -> int:
        """How many people may hold the frame at once, if this person is among them."""
        if any(frame_id in each for each in (self.skipped, self.withheld, self._ledger.removed)):
            return 0
        if frame_id not in self.answered:
            return self._overlap.at_first
        return self._ledger.wanted[frame_id].count if self._left(frame_id) else 0

    def _left(self, frame_id: int) -> frozenset[int]:
        wanted = self._ledger.wanted.get(frame_id)
        return wanted.left_for(self._accounts, self.label_ids) if wanted else frozenset()

    def _hold(self, frame_id: int) -> Pick:
        if not self._holders[frame_id] and frame_id not in self.answered:
            self.leased.append(frame_id)
        self._holders[frame_id] += 1
        self._own.add(frame_id)
        self.closed.add(frame_id)
        return Pick(frame_id)
