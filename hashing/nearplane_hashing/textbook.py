"""H-Hash as published (Jain, Vijayanarasimhan and Grauman, NIPS 2010).

For Gaussian u and v, a row x has the code [sign(u.x), sign(v.x)] and a hyperplane w has
[sign(u.w), sign(-v.w)]. At an angle theta they collide with probability
1/4 - (theta - pi/2)^2 / pi^2. The offset becomes one more dimension.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nearplane_hashing.arrays import Array, Ids, chunks
from nearplane_hashing.checks import require_hyperplane
from nearplane_hashing.hidden import is_hidden
from nearplane_hashing.machine import compiled
from nearplane_hashing.pages import EMPTY, Pages, no_pages
from nearplane_hashing.store import Store, closest, standardised

TABLES = 64
COLLISIONS = 4000  # The keys get as many pairs as leave a query about this many rows.


def row_keys(projections: Array, rows: Array) -> Ids:
    """(n, tables) keys of (n, d) rows, for (tables, pairs, 2, d) vectors u and v."""
    tables, pairs, _, dimension = projections.shape
    signs = rows @ projections.reshape(-1, dimension).T > 0
    keys: Ids = signs.reshape(len(rows), tables, 2 * pairs) @ (1 << np.arange(2 * pairs))
    return keys


def query_keys(projections: Array, normal: Array) -> Ids:
    """A hyperplane's key in each table: its key as a row, with every v bit flipped."""
    v_bits = int("10" * projections.shape[1], 2)
    keys: Ids = row_keys(projections, normal[None])[0] ^ v_bits
    return keys


@dataclass
class TextbookTable:
    centre: Array  # (d,) Rows are hashed as [(x - centre) / units, 1].
    units: Array  # (d,) all equal, so that the rows' mean square length is 1
    projections: Array  # (tables, pairs, 2, d + 1) float32
    pages: Pages  # one run of buckets for each table

    @classmethod
    def empty(
        cls, store: Store, size: int, rng: np.random.Generator, shape: tuple[int, int] | None = None
    ) -> Self:
        """`shape` is the number of tables, and of pairs in a key."""
        sample = store.take(rng.integers(size, size=4000)).astype(np.float64)
        centre = sample.mean(axis=0)
        radius = np.hypot.reduce(sample - centre, axis=None) / np.sqrt(len(sample))
        tables, pairs = shape or (TABLES, round(np.log2(size * TABLES / COLLISIONS) / 2))
        projections = rng.standard_normal((tables, pairs, 2, len(centre) + 1), np.float32)
        units = np.full(len(centre), radius or 1.0)
        return cls(centre, units, projections, no_pages(tables * 4**pairs))

    def insert(self, store: Store, ids: Ids, rng: np.random.Generator) -> None:
        buckets = np.empty((len(ids), len(self.projections)), np.int64)
        for chunk in chunks(len(ids), len(self.centre)):
            rows = standardised(store, ids[chunk], self.centre, self.units)
            extended = np.pad(rows, ((0, 0), (0, 1)), constant_values=1)
            buckets[chunk] = self._buckets(row_keys(self.projections, extended))
        copies, total = np.repeat(ids, buckets.shape[1]), len(self.pages.counts)
        self.pages, _ = self.pages.refilled(ids[:0], buckets.ravel(), copies, total)

    def nearest(
        self, store: Store, normal: Array, offset: float, k: int, hidden: Array, eligible: int
    ) -> Ids:
        """Rerank the rows that collide. While they are too few, drop a pair from the keys."""
        require_hyperplane(normal, offset)
        plane = np.append(normal * self.units, offset + normal @ self.centre)
        keys = query_keys(self.projections, (plane / np.abs(plane).max()).astype(np.float32))
        span = 1
        while True:
            ids = _collisions(self.pages, self._buckets(keys) // span * span, span, hidden.copy())
            if len(ids) >= k:
                return closest(store, ids, normal, offset, k)
            span *= 4

    def _buckets(self, keys: Ids) -> Ids:
        tables, pairs = self.projections.shape[:2]
        buckets: Ids = keys + np.arange(tables) * 4**pairs
        return buckets


@compiled
def _collisions(pages: Pages, firsts: Ids, span: int, hidden: Array) -> Ids:
    """The rows in `span` buckets from each of `firsts`, hiding each as it is met."""
    found = []
    for first in firsts:
        for page in pages.order[pages.starts[first] : pages.starts[first + span]]:
            for row in pages.ids[page]:
                if row != EMPTY and not is_hidden(hidden, row):
                    hidden[row >> 3] |= 1 << (row & 7)
                    found.append(np.int64(row))
    return np.array(found)
