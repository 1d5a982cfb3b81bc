"""Chooses the next frames to label."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearplane.active.arrays import Flags, Ids, Ints, id_array
from nearplane.active.audit import AUDIT_ONE_IN, AuditDraw, draw_audit, find_reserve
from nearplane.active.coverage import cover_pool, current_landmarks
from nearplane.active.effort import share_effort
from nearplane.active.margin import MOST_AHEAD, Seen, pick_near_boundary
from nearplane.active.model import Model
from nearplane.active.pool import Pool
from nearplane.active.stock import Shortlist, Stock

_MAX_COMPARED = 256  # The most frames that a batch is compared with, for variety.


@dataclass(frozen=True)
class BatchRequest:
    size: int
    label_ids: Collection[int]
    unavailable: Ids = ()  # Answered for these labels, leased, or skipped by this person.
    answered: Ids = ()  # Oldest first.
    leased: Ids = ()
    served: int = 0  # Tasks handed out so far, in the whole project.
    audits_served: int = 0
    stock: Stock | None = None  # From earlier batches.


@dataclass(frozen=True)
class Pick:
    frame_id: int
    draw: AuditDraw | None = None
    label_id: int | None = None  # The label whose boundary it lies near.
    margin: float | None = None


def warm_up(pool: Pool) -> None:
    """Does now what the first batch from a new or grown pool would have to wait for."""
    pool.index.wake()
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
    stock = request.stock or Stock()
    stock.renew(pool, model)
    batch = _Batch(pool, request, stock, rng)
    if model and planes:
        batch.add_audit(model, sorted(planes), effort.audit_draws)
        batch.add_margin_picks(model, effort.margin_picks)
    batch.add_coverage()
    batch.add_any(spare_reserve=True)
    # Only the reserve is left. What the audit's share of the work cannot take, trains.
    if model and planes:
        allowed = slots.stop // AUDIT_ONE_IN - request.audits_served - batch.audits
        batch.add_audit(model, sorted(planes), min(allowed, batch.missing))
    batch.add_any(spare_reserve=False)
    return [batch.picks[place] for place in rng.permutation(len(batch.picks))]


class _Batch:
    def __init__(
        self, pool: Pool, request: BatchRequest, stock: Stock, rng: np.random.Generator
    ) -> None:
        self.pool, self.request, self.stock, self.rng = pool, request, stock, rng
        self.picks: list[Pick] = []
        self.chosen: list[int] = []
        self.audits = 0
        self.reserve = pool.derived(find_reserve)
        self.answered = id_array(request.answered)
        self.leased = id_array(request.leased)[-_MAX_COMPARED:]

    @property
    def missing(self) -> int:
        return self.request.size - len(self.picks)

    def add_audit(self, model: Model, label_ids: list[int], count: int) -> None:
        if count <= 0 or not len(self.reserve.positions):
            return
        label_id = label_ids[self.rng.integers(len(label_ids))]
        ranking = self.stock.ranking(self.pool, model, label_id)
        taken = self._is_taken(self.reserve.positions)
        for position, draw in draw_audit(self.pool, ranking, count, taken, self.rng):
            self._add(position, draw=draw)
            self.audits += 1

    def add_margin_picks(self, model: Model, counts: dict[int, int]) -> None:
        for label_id, count in counts.items():
            shortlist = self.stock.shortlist(label_id)
            shortlist.drop_twins_of(self.pool, self._recent_ids())
            taken = self._is_taken(shortlist.positions)
            shortlist.demand += int(taken.sum())
            shortlist.keep(~taken)
            if len(shortlist.positions) < count:
                self._fill(shortlist, model, label_id, count)
            for position, margin in zip(
                shortlist.positions[:count], shortlist.margins, strict=False
            ):
                self._add(position, label_id=label_id, margin=float(margin))

    def add_coverage(self) -> None:
        if not self.missing:
            return
        # An answer for other labels covers nothing.
        answered = self.answered[np.isin(self.answered, self._unavailable)]
        blocked = self._blocked(spare_reserve=True)
        for position in cover_pool(self.pool, self.missing, blocked, answered, self._pending()):
            self._add(position)

    def add_any(self, *, spare_reserve: bool) -> None:
        if self.missing:
            left = np.flatnonzero(~self._blocked(spare_reserve=spare_reserve))
            for position in self.rng.choice(left, min(self.missing, len(left)), replace=False):
                self._add(position)

    def _fill(self, shortlist: Shortlist, model: Model, label_id: int, count: int) -> None:
        """Makes the list anew, as long as this label's picks have lately been in demand."""
        pool, is_learnt = self.pool, np.isin(self.answered, model.trained_frames)
        unlearnt = pool.known_positions(self.answered[~is_learnt][-_MAX_COMPARED:])
        pending = np.append(unlearnt, self._pending())[-_MAX_COMPARED:]
        learnt = pool.known_positions(self.answered[is_learnt][-_MAX_COMPARED:])
        excluded = pool.row_ids(np.flatnonzero(self._blocked(spare_reserve=True)))
        count = max(count, min(max(shortlist.demand, shortlist.earlier_demand), MOST_AHEAD))
        found = pick_near_boundary(pool, model, label_id, count, excluded, Seen(pending, learnt))
        shortlist.positions = np.array([position for position, _ in found], np.int64)
        shortlist.margins = np.array([margin for _, margin in found])
        shortlist.compared = self._recent_ids() | set(pool.frame_ids[shortlist.positions].tolist())

    @cached_property
    def _unavailable(self) -> Ints:
        return id_array(self.request.unavailable)

    @cached_property
    def _unavailable_positions(self) -> Ints:
        return self.pool.known_positions(np.sort(self._unavailable))  # Quicker when in order.

    def _is_taken(self, positions: Ints) -> Flags:
        taken = np.append(self._unavailable, self.pool.frame_ids[self.chosen])
        return np.isin(self.pool.frame_ids[positions], taken, kind="table")

    def _blocked(self, *, spare_reserve: bool) -> Flags:
        blocked = np.zeros(self.pool.size, bool)
        blocked[self._unavailable_positions] = blocked[self.chosen] = True
        blocked[self.reserve.positions] |= spare_reserve
        return blocked

    def _recent_ids(self) -> set[int]:
        recent = (self.answered[-_MAX_COMPARED:], self.leased, self.pool.frame_ids[self.chosen])
        return set(np.concatenate(recent).tolist())

    def _pending(self) -> Ints:
        leased = self.pool.known_positions(self.leased)
        return np.concatenate([leased, np.array(self.chosen, np.int64)])

    def _add(
        self,
        position: int,
        draw: AuditDraw | None = None,
        label_id: int | None = None,
        margin: float | None = None,
    ) -> None:
        self.picks.append(Pick(int(self.pool.frame_ids[position]), draw, label_id, margin))
        self.chosen.append(position)
