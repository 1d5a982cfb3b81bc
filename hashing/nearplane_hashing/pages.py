"""Buckets of ids, stored in pages so that a bucket grows without moving any other."""

from typing import NamedTuple

import numpy as np

from nearplane_hashing.arrays import Array, Ids, with_room
from nearplane_hashing.machine import compiled

PAGE = 64  # slots; slot s is place s % PAGE of page s // PAGE
EMPTY = -1


class Pages(NamedTuple):
    """Bucket b owns the pages `order[starts[b]:starts[b + 1]]`; all but the last are full."""

    ids: Array  # (room for pages, PAGE) int32, EMPTY in the unfilled end of a page
    order: Array  # (pages,) int32
    starts: Ids  # (buckets + 1,)
    counts: Ids  # (buckets,) filled slots

    def members(self, bucket: int) -> Ids:
        pages = self.order[self.starts[bucket] : self.starts[bucket + 1]]
        return self.ids[pages].ravel()[: self.counts[bucket]].astype(np.int64)

    def refilled(self, emptied: Ids, buckets: Ids, ids: Ids, total: int) -> tuple[Pages, Ids]:
        """Empty some buckets, then put each id in its bucket, of `total` in all.

        Returns the new pages and each id's slot. Freed pages are used again first, so no fewer
        ids may come in than went out.
        """
        kept = np.pad(self.counts, (0, total - len(self.counts)))
        kept[emptied] = 0
        counts = kept + np.bincount(buckets, minlength=total)
        starts = np.concatenate([[0], np.cumsum(-(-counts // PAGE))])
        table = with_room(self.ids, int(starts[-1]))
        pages = Pages(table, np.full(starts[-1], EMPTY, np.int32), starts, counts)
        free = np.ones(len(pages.order), bool)
        _keep_pages(self, pages, kept, free)
        pages.order[pages.order == EMPTY] = np.flatnonzero(free)
        table[: len(free)][free] = EMPTY
        return pages, _fill(pages, kept, buckets, ids)


def no_pages(buckets: int) -> Pages:
    counts = np.zeros(buckets, np.int64)
    return Pages(np.empty((0, PAGE), np.int32), np.empty(0, np.int32), np.append(counts, 0), counts)


@compiled
def _keep_pages(old: Pages, new: Pages, kept: Ids, free: Array) -> None:
    for bucket in range(len(old.counts)):
        for i in range(-(-kept[bucket] // PAGE)):
            page = old.order[old.starts[bucket] + i]
            new.order[new.starts[bucket] + i] = page
            free[page] = False


@compiled
def _fill(pages: Pages, filled: Ids, buckets: Ids, ids: Ids) -> Ids:
    slots = np.empty(len(ids), np.int64)
    for i, bucket in enumerate(buckets):
        page = pages.order[pages.starts[bucket] + filled[bucket] // PAGE]
        pages.ids[page, filled[bucket] % PAGE] = ids[i]
        slots[i] = page * PAGE + filled[bucket] % PAGE
        filled[bucket] += 1
    return slots
