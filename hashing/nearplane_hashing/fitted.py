"""The default hash table: fitted sign codes name the buckets, which hold their rows quantised."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nearplane_hashing.arrays import Array, Ids, chunks, with_room
from nearplane_hashing.codes import Codes, encode, encode_residuals, no_codes
from nearplane_hashing.pages import PAGE, Pages, no_pages
from nearplane_hashing.search import search
from nearplane_hashing.signs import SignTree, fit_pair, hashed, one_bucket
from nearplane_hashing.store import Store, standardised

SAMPLE = 1000  # rows that fit a pair or a centroid
REFIT_GROWTH = 1.5


@dataclass
class FittedTable:
    centre: Array  # (d,) Everything below is in terms of (x - centre) / units.
    units: Array  # (d,)
    tree: SignTree
    pages: Pages
    residuals: Codes  # by slot: each row less its bucket's centroid
    centroids: Array  # (room for buckets, d) float32, exactly what their codes say
    centroid_codes: Codes
    scatter: Array  # by bucket: the sum of its squared residuals
    limits: Ids  # by bucket: the count past which it is fitted again

    @classmethod
    def empty(cls, store: Store, size: int, rng: np.random.Generator) -> Self:
        sample = store.take(rng.integers(size, size=4 * SAMPLE)).astype(np.float64)
        dimension, largest = sample.shape[1], np.abs(sample).max() or 1
        deviations = (sample / largest).std(axis=0)
        # A few wide dimensions would take all of a row's levels, so they are narrowed.
        usual = np.median(deviations[deviations > 0]) if deviations.any() else 1
        return cls(
            centre=sample.mean(axis=0),
            units=np.maximum(deviations, usual) * largest,
            tree=one_bucket(dimension),
            pages=no_pages(1),
            residuals=no_codes(dimension),
            centroids=np.zeros((1, dimension), np.float32),
            centroid_codes=no_codes(dimension),
            scatter=np.zeros(1),
            limits=np.zeros(1, np.int64),
        )

    def nearest(
        self, store: Store, normal: Array, offset: float, k: int, hidden: Array, eligible: int
    ) -> Ids:
        unnamed = store[:], self.pages[:], self.residuals[:], self.centroid_codes[:]
        parts = (*unnamed, self.scatter, self.centre, self.units)
        return search(parts, normal, offset, k, hidden, eligible)

    def insert(self, store: Store, ids: Ids, rng: np.random.Generator) -> None:
        """File the newest rows. A bucket that has grown by half is fitted again, or split."""
        buckets = self._hashed(self.tree, store, ids)
        counts = self.pages.counts + np.bincount(buckets, minlength=self.tree.buckets)
        overgrown = np.flatnonzero(counts > self.limits[: len(counts)])
        # A query reads every centroid, so the number of buckets grows only as the pool's root.
        capacity = 2 * np.sqrt(ids[-1] + 1)
        settled = ~np.isin(buckets, overgrown)
        placed = [(ids[settled], buckets[settled])]
        for bucket in overgrown.tolist():
            members = np.append(self.pages.members(bucket), ids[buckets == bucket])
            placed += self._fit(store, bucket, members, capacity, rng)
        ids, buckets = (np.concatenate(column) for column in zip(*placed, strict=True))
        self.pages, slots = self.pages.refilled(overgrown, buckets, ids, self.tree.buckets)
        self.residuals = self.residuals.with_room(len(self.pages.order) * PAGE)
        for chunk in chunks(len(ids), len(self.centre)):
            rows = self._rows(store, ids[chunk])
            encode_residuals(
                self.residuals, slots[chunk], rows, self.centroids, buckets[chunk], self.scatter
            )

    def _fit(
        self, store: Store, bucket: int, ids: Ids, capacity: float, rng: np.random.Generator
    ) -> list[tuple[Ids, Ids]]:
        """Split a bucket until its parts are small enough. Returns their ids and buckets."""
        placed, waiting = [], [(bucket, np.sort(ids))]
        while waiting:
            bucket, ids = waiting.pop()
            # A query reads a few pages of a bucket, so neighbouring frames must not share one.
            shuffled = rng.permutation(ids)
            sample = self._rows(store, shuffled[:SAMPLE])
            if len(ids) > capacity:
                pair = fit_pair(sample, rng)
                codes = self._hashed(one_bucket(len(self.centre)).split(0, pair)[0], store, ids)
                if codes.min() < codes.max():
                    self.tree, children = self.tree.split(bucket, pair)
                    waiting += [(child, ids[codes == code]) for code, child in enumerate(children)]
                    continue
            self._reset(bucket, sample.sum(axis=0) / max(len(sample), 1), len(ids))
            placed.append((shuffled, np.full(len(ids), bucket)))
        return placed

    def _reset(self, bucket: int, centroid: Array, count: int) -> None:
        self.centroids, self.scatter, self.limits = (
            with_room(array, bucket + 1) for array in (self.centroids, self.scatter, self.limits)
        )
        self.centroid_codes = self.centroid_codes.with_room(bucket + 1)
        encode(self.centroid_codes, bucket, centroid)
        self.centroids[bucket], self.scatter[bucket] = centroid, 0
        self.limits[bucket] = REFIT_GROWTH * count

    def _rows(self, store: Store, ids: Ids) -> Array:
        return standardised(store, ids, self.centre, self.units)

    def _hashed(self, tree: SignTree, store: Store, ids: Ids) -> Ids:
        parts = chunks(len(ids), len(self.centre))
        return np.concatenate([hashed(tree, self._rows(store, ids[part])) for part in parts])
