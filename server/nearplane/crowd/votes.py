"""Merges votes by each voter's estimated reliability."""

from collections.abc import Hashable, Iterable

import numpy as np

from nearplane.crowd.confusion import Poll, starts_of


def merge_votes[Item: Hashable, Label: Hashable](
    votes: Iterable[tuple[Item, Hashable, Label]],
) -> dict[Item, Label]:
    """The most probable label of each item, from `(item, worker, label)` triples.

    An item always gets a label that someone gave it. A worker's last vote on an item stands.
    """
    item_numbers: dict[Item, int] = {}
    worker_numbers: dict[Hashable, int] = {}
    label_numbers: dict[Label, int] = {}
    numbers: list[int] = []
    for item, worker, label in votes:
        numbers += (
            item_numbers.setdefault(item, len(item_numbers)),
            worker_numbers.setdefault(worker, len(worker_numbers)),
            label_numbers.setdefault(label, len(label_numbers)),
        )
    if not numbers:
        return {}
    items, workers, labels = np.array(numbers, np.int64).reshape(-1, 3).T
    last = len(items) - 1 - np.unique((items * len(worker_numbers) + workers)[::-1], True)[1]
    poll = Poll(items[last], workers[last], labels[last], len(label_numbers))
    ranks = fit.ranks if (fit := poll.best_fit()) else poll.votes
    order = np.lexsort((-ranks, poll.votes == 0, poll.owners))
    winners = poll.options[order[starts_of(poll.owners)]].tolist()
    names = list(label_numbers)
    return dict(zip(item_numbers, (names[number] for number in winners), strict=True))
