"""Chooses the next frames to label."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Flags, Ids, Ints, id_array
from nearplane.active.audit import AUDIT_ONE_IN, AuditDraw, draw_audit, find_reserve
from nearplane.active.coverage import cover_pool, current_landmarks
from nearplane.active.effort import share_effort
from nearplane.active.margin import Seen, pick_near_boundary
from nearplane.active.model import Model
from nearplane.active.pool import Pool

_MAX_COMPARED = 256  # The most frames that a batch is compared with, for variety.


@dataclass(frozen=True)
class BatchRequest:
    size: int
    label_ids: Collection[int]
    unavailable: Ids = ()  # Answered for these labels, leased, or skipped by this person.
    answered: Ids = ()
    leased: Ids = ()
    served: int = 0  # Tasks handed out so far, in the whole project.
    audits_served: int = 0


@dataclass(frozen=True)
class Pick:
    frame_id: int
    draw: AuditDraw | None = None
    label_id: int | None = None  # The label whose boundary it lies near.
    margin: float | None = None


def warm_up(pool: Pool) -> None:
    """Does now what the first batch from a new or grown pool would have to wait for."""
    pool.derived(find_reserve)
    current_landmarks(pool)


def choose_batch(
    pool: Pool, model: Model | None, request: BatchRequest, rng: np.random.Generator
) -> list[Pick]:
    """`request.size` different frames, or all that are available, in random order."""
    learnt = model.hyperplanes if model else {}
    planes = {label_id: learnt[label_id] for label_id in request.label_ids if label_id in learnt}
    slots = range(request.served, request.served + request.size)
    effort = share_effort(
        slots, request.audits_served, planes, len(request.label_ids) - len(planes)
    )
    batch = _Batch(pool, request, rng)
    if model and planes:
        batch.add_audit(model, sorted(planes), effort.audit_draws)
        batch.add_margin_picks(model, effort.margin_picks)
    batch.add_coverage()
    batch.add_any(batch.blocked)
    # Only the reserve is left. What the audit's share of the work cannot take, trains.
    if model and planes:
        allowed = slots.stop // AUDIT_ONE_IN - request.audits_served - batch.audits
        batch.add_audit(model, sorted(planes), min(allowed, batch.missing))
    batch.add_any(batch.taken)
    return [batch.picks[place] for place in rng.permutation(len(batch.picks))]


class _Batch:
    def __init__(self, pool: Pool, request: BatchRequest, rng: np.random.Generator) -> None:
        self.pool, self.request, self.rng = pool, request, rng
        self.picks: list[Pick] = []
        self.chosen: list[int] = []
        self.audits = 0
        self.reserve = pool.derived(find_reserve)
        self.unavailable = pool.known_positions(request.unavailable)
        self.leased = pool.known_positions(request.leased)[-_MAX_COMPARED:]
        self.taken = np.zeros(pool.size, bool)
        self.taken[self.unavailable] = True
        self.blocked = self.taken.copy()
        self.blocked[self.reserve.positions] = True

    @property
    def missing(self) -> int:
        return self.request.size - len(self.picks)

    def add_audit(self, model: Model, label_ids: list[int], count: int) -> None:
        if count <= 0 or not len(self.reserve.positions):
            return
        label_id = label_ids[self.rng.integers(len(label_ids))]
        for position, draw in draw_audit(self.pool, model, label_id, count, self.taken, self.rng):
            self._add(position, draw=draw)
            self.audits += 1

    def add_margin_picks(self, model: Model, counts: dict[int, int]) -> None:
        pool, answered = self.pool, id_array(self.request.answered)
        is_learnt = np.isin(answered, model.trained_frames)
        pending = np.append(pool.known_positions(answered[~is_learnt]), self._pending())
        learnt = pool.known_positions(answered[is_learnt][-_MAX_COMPARED:])
        seen = Seen(pending[-_MAX_COMPARED:], learnt)
        excluded = np.concatenate([self.reserve.row_ids, pool.row_ids(self.unavailable)])
        for label_id, count in counts.items():
            found = pick_near_boundary(pool, model, label_id, count, excluded, seen)
            for position, margin in found:
                self._add(position, label_id=label_id, margin=margin)
            positions = np.array([position for position, _ in found], np.int64)
            excluded = np.concatenate([excluded, pool.row_ids(positions)])
            seen = seen.with_pending(positions)

    def add_coverage(self) -> None:
        if not self.missing:
            return
        answered = self.pool.known_positions(self.request.answered)
        answered = answered[self.taken[answered]]  # An answer for other labels covers nothing.
        for position in cover_pool(
            self.pool, self.missing, self.blocked, answered, self._pending()
        ):
            self._add(position)

    def add_any(self, closed: Flags) -> None:
        if self.missing:
            left = np.flatnonzero(~closed)
            for position in self.rng.choice(left, min(self.missing, len(left)), replace=False):
                self._add(position)

    def _pending(self) -> Ints:
        return np.concatenate([self.leased, np.array(self.chosen, np.int64)])

    def _add(
        self,
        position: int,
        draw: AuditDraw | None = None,
        label_id: int | None = None,
        margin: float | None = None,
    ) -> None:
        self.picks.append(Pick(int(self.pool.frame_ids[position]), draw, label_id, margin))
        self.chosen.append(position)
        self.taken[position] = self.blocked[position] = True
