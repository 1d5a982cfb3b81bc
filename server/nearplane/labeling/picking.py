"""Picks frames that nobody has answered or holds: the audit's, the test set's and the model's."""

import numpy as np

from nearplane.active.arrays import id_array
from nearplane.active.audit import AUDIT_ONE_IN
from nearplane.active.selection import BatchRequest, Pick, choose_batch
from nearplane.active.stock import Stock
from nearplane.labeling.availability import Availability
from nearplane.learning.published import Published


def pick_new_frames(
    published: Published,
    stock: Stock,
    frames: Availability,
    size: int,
    rng: np.random.Generator,
    fresh_draws: int = 0,
) -> list[Pick]:
    """`fresh_draws` are the audit's in this transaction, which the ledger lacks."""
    if published.pool is None or size == 0:
        return []
    open_audits, open_tests = frames.progress.open_audits, frames.progress.open_tests
    # Leases that came to nothing do not count, so the shares are shares of real work.
    served = len(frames.answered) + len(frames.leased)
    # A draw whose lease ended goes out again, or the audit would measure only the easy frames.
    audits_due = (served + size) // AUDIT_ONE_IN - frames.audits_served() - fresh_draws
    picks = frames.take(open_audits, min(size, audits_due))
    tests_due = (served + size) // 2 - served // 2
    picks += frames.take(open_tests, min(size - len(picks), tests_due))
    if len(picks) < size:
        answered = frames.progress.answered_ids()
        others = map(id_array, (frames.closed, open_audits, open_tests))
        request = BatchRequest(
            size=size - len(picks),
            label_ids=frames.label_ids,
            unavailable=np.concatenate([answered, *others]),
            answered=answered,
            leased=frames.leased,
            served=served + len(picks),
            audits_served=frames.audits_served() + fresh_draws,
            stock=stock,
        )
        picks += choose_batch(published.pool, published.model, request, rng)
    for measuring in (open_audits, open_tests):
        picks += frames.take(measuring, size - len(picks))
    return picks
