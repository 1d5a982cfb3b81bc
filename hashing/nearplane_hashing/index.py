"""The index as callers see it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from nearplane_hashing import checks, storage
from nearplane_hashing.arrays import Array, Floats, Ids, chunks

Hashing = Literal["fitted", "textbook"]


class HyperplaneIndex:
    """Finds the rows of a pool with the smallest |w.x + b|."""

    def __init__(self, vectors: Array, live: Array) -> None:
        self._vectors, self._live = vectors, live

    @classmethod
    def build(cls, vectors: ArrayLike, seed: int = 0, hashing: Hashing = "fitted") -> Self:
        checked = checks.checked_vectors(vectors)
        return cls(np.array(checked), np.ones(len(checked), bool))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(**storage.map_arrays(Path(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        storage.write_arrays(Path(path), {"vectors": [self._vectors], "live": [self._live]})

    def __len__(self) -> int:
        return int(self._live.sum())

    @property
    def size(self) -> int:
        return len(self._vectors)

    @property
    def dimension(self) -> int:
        return int(self._vectors.shape[1])

    def nearest(
        self, w: ArrayLike, b: float, k: int = 32, exclude: Iterable[int] | None = None
    ) -> Ids:
        if not np.any(w):
            raise checks.InvalidInputError("w is zero, so it defines no hyperplane")
        eligible = self._live.copy()
        if exclude is not None:
            eligible[checks.checked_ids(exclude, self.size)] = False
        ids = np.flatnonzero(eligible)
        return ids[np.argsort(np.abs(self.scores(w, b)[ids]), kind="stable")[:k]]

    def add(self, vectors: ArrayLike) -> Ids:
        checked = checks.checked_vectors(vectors, self._vectors)
        self._vectors = np.concatenate([self._vectors, checked])
        self._live = np.concatenate([self._live, np.ones(len(checked), bool)])
        return np.arange(self.size - len(checked), self.size)

    def remove(self, ids: Iterable[int]) -> None:
        self._live[checks.checked_ids(ids, self.size)] = False

    def vectors(self, ids: Iterable[int]) -> Floats:
        return self._vectors[checks.checked_ids(ids, self.size)].astype(np.float32)

    def scores(self, w: ArrayLike, b: float, ids: Iterable[int] | None = None) -> Floats:
        normal, offset = checks.checked_plane(w, b, self.dimension)
        rows = self._vectors if ids is None else self.vectors(ids)
        scores = np.empty(len(rows), np.float32)
        for chunk in chunks(*rows.shape):
            scores[chunk] = rows[chunk] @ normal.astype(np.float32) + offset
        return scores
