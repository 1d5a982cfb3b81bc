"""The index as callers see it."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from nearplane_hashing import checks, storage
from nearplane_hashing.arrays import Array, Floats, Ids, page_in, with_room
from nearplane_hashing.fitted import FittedTable
from nearplane_hashing.hidden import hide, visible
from nearplane_hashing.store import as_float32, closest, exact_scores, new_store
from nearplane_hashing.textbook import TextbookTable

Hashing = Literal["fitted", "textbook"]
Table = FittedTable | TextbookTable
TABLES: dict[str, type[Table]] = {"fitted": FittedTable, "textbook": TextbookTable}

# Up to here a batch of 32 is the pool's nearest 0.1% or more, so no row can be skipped.
EXACT_ROWS = 32_000


class HyperplaneIndex:
    """Finds the rows of a pool with the smallest |w.x + b|. Make one with `build` or `load`.

    Every method may be called from any thread.
    """

    def __init__(self, vectors: Array, seed: int, hashing: str) -> None:
        self._store = new_store(vectors)
        self._seed, self._hashing = seed, hashing
        self.dimension: int = vectors.shape[1]
        self._size = self._live = len(vectors)
        self._removed = np.zeros(len(vectors) // 8 + 1, np.uint8)
        self._table: Table | None = None
        self._is_dormant, self._hashed = False, len(vectors)
        # A change holds both locks. Saving holds only the first, so that queries go on meanwhile.
        self._saving, self._querying = threading.Lock(), threading.Lock()

    @classmethod
    def build(cls, vectors: ArrayLike, seed: int = 0, hashing: Hashing = "fitted") -> Self:
        """Index (n, d) vectors as ids 0 to n - 1. A memory map is used in place, not copied."""
        if hashing not in TABLES:
            raise checks.InvalidInputError(
                f"hashing must be one of {list(TABLES)}, not {hashing!r}"
            )
        rows = checks.checked_vectors(vectors)
        kept = rows if isinstance(rows, np.memmap) else rows.copy()
        index = cls(kept, checks.checked_count(seed, "seed"), hashing)
        index._start_table()
        return index

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, dormant: bool = False) -> Self:
        """Open a saved index by memory map. Changes reach the folder only through `save`.

        A `dormant` one leaves its hash table on disk until `wake`, `nearest` or `save` is called,
        also when rows are added. That suits a process which may only read and score rows.
        """
        facts, arrays = storage.map_arrays(Path(path))
        index = cls(arrays["vectors"], facts["seed"], facts["hashing"])
        index._removed, index._live = arrays["removed"], facts["live"]
        if index._size > EXACT_ROWS:
            index._table = storage.assembled(TABLES[index._hashing], arrays)
        index._is_dormant = True
        if not dormant:
            index.wake()
        return index

    def wake(self) -> None:
        """Do now what the first query of a dormant index would have to wait for."""
        if not self._is_dormant:
            return
        with self._saving, self._querying:
            if self._is_dormant and self._table is None:
                self._start_table()
            elif self._is_dormant and self._table is not None:
                # A query that had to fault its own pages in would take several times as long.
                hot = [array for (array,) in storage.flattened(self._table).values()]
                threading.Thread(target=page_in, args=[hot], daemon=True).start()
                self._hash_new_rows()
                self._rehearse(self._table)
            self._is_dormant = False

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index into a folder. A reader finds the old index or the new, never a mix."""
        self.wake()
        with self._saving:
            table = storage.flattened(self._table) if self._table else {}
            storage.write_arrays(
                Path(path),
                {"seed": self._seed, "hashing": self._hashing, "live": self._live},
                {"vectors": self._store.parts(self._size), "removed": [self._removed], **table},
            )

    def __len__(self) -> int:
        """The number of rows that have not been removed."""
        return self._live

    @property
    def size(self) -> int:
        """The number of ids given out."""
        return self._size

    def nearest(
        self, w: ArrayLike, b: float, k: int = 32, exclude: Iterable[int] | None = None
    ) -> Ids:
        """Ids of k live rows near the hyperplane, nearest first; fewer only if no more exist."""
        normal, offset = checks.as_plane(w, b, self.dimension)
        k = checks.checked_count(k, "k")
        excluded = None if exclude is None else checks.as_ids(exclude, "exclude")
        self.wake()
        with self._querying:
            hidden, eligible = self._removed, self._live
            if excluded is not None:
                hidden = hidden.copy()
                eligible -= hide(hidden, excluded, self._size)
            if self._table is not None and eligible > EXACT_ROWS and 0 < k < eligible:
                ids = self._table.nearest(self._store, normal, offset, k, hidden, eligible)
                if len(ids) == k:
                    return ids
            # Checked last, since it is slow with cold caches. The search declines such a plane.
            checks.require_hyperplane(normal, offset)
            ids = visible(hidden, self._size if k else 0)
            return closest(self._store, ids, normal, offset, min(k, eligible))

    def add(self, vectors: ArrayLike) -> Ids:
        """Add (m, d) vectors, in the precision of the first ones, and return their ids."""
        rows = checks.checked_vectors(vectors, like=self._store.built.view(self._store.precision))
        with self._saving:
            ids = np.arange(self._size, self._size + len(rows))
            with self._querying:
                self._store = self._store.with_rows(self._size, rows)
                self._size, self._live = self._size + len(rows), self._live + len(rows)
                self._removed = with_room(self._removed, self._size // 8 + 1)
                if not self._is_dormant:
                    self._hash_new_rows()
            if self._table is None and not self._is_dormant:
                self._start_table()
            return ids

    def remove(self, ids: Iterable[int]) -> None:
        """Never return these rows from `nearest` again. Their vectors stay readable."""
        checked = checks.checked_ids(ids, self._size)
        with self._saving, self._querying:
            self._live -= hide(self._removed, checked, self._size)

    def vectors(self, ids: Iterable[int]) -> Floats:
        """The stored rows, (m, d)."""
        return as_float32(self._store, checks.checked_ids(ids, self._size))

    def scores(self, w: ArrayLike, b: float, ids: Iterable[int] | None = None) -> Floats:
        """Exact w.x + b for these ids, or for every id in order, removed ones too."""
        normal, offset = checks.as_plane(w, b, self.dimension)
        checks.require_finite(normal, offset)
        checked = np.arange(self._size) if ids is None else checks.checked_ids(ids, self._size)
        return exact_scores(self._store, checked, normal, offset).astype(np.float32)

    def _hash_new_rows(self) -> None:
        if self._table is not None and self._hashed < self._size:
            self._table.insert(self._store, np.arange(self._hashed, self._size), self._rng())
            self._hashed = self._size

    def _start_table(self) -> None:
        """Hash every row, if the pool is large enough. Until that is done, queries scan."""
        table = None
        if self._size > EXACT_ROWS:
            rng = self._rng()
            table = TABLES[self._hashing].empty(self._store, self._size, rng)
            table.insert(self._store, np.arange(self._size), rng)
        self._rehearse(table)
        self._table, self._hashed = table, self._size

    def _rehearse(self, table: Table | None) -> None:
        """Run each compiled step of a query, so that no real query waits for the compiler."""
        for precision in (np.float32, np.float64):
            normal, offset = checks.as_plane(
                np.ones(self.dimension, precision), 0.0, self.dimension
            )
        no_ids, hidden = np.empty(0, np.int64), np.zeros_like(self._removed)
        hide(hidden, no_ids, self._size)
        closest(self._store, no_ids, normal, offset, 0)
        exact_scores(self._store, no_ids, normal, offset)
        as_float32(self._store, no_ids)
        if table is not None:
            table.nearest(self._store, normal, offset, 1, hidden, self._size)

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, self._size])
