"""One generation of a project's frames: their rows, centred and of unit length, in the index.

A frame has an id, which is the database's, and a position, which is its place in the pool.
Appending and refitting keep positions as they are.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, cast

import numpy as np

from nearplane.active.arrays import (
    Flags,
    Floats,
    Ids,
    Ints,
    best_of_runs,
    id_array,
    lengths,
    run_starts,
    spread_runs,
    unit_length,
)
from nearplane.active.model import Hyperplane
from nearplane.active.segment import Segment
from nearplane.errors import InvalidInputError, NotFoundError
from nearplane_hashing import HyperplaneIndex

Hashing = Literal["fitted", "textbook"]

_CHUNK = 16_384
_ARRAYS = (
    "centre",
    "frame_centre",
    "frame_spread",
    "frame_ids",
    "id_order",
    "row_starts",
    "row_norms",
    "frame_vectors",
)


@dataclass(eq=False)
class Pool:
    index: HyperplaneIndex
    centre: Floats  # (d,) the mean raw row
    frame_centre: Floats  # (d,) the mean raw frame vector
    frame_spread: Floats  # () the frames' mean squared distance from it
    frame_ids: Ints  # (frames,) by position
    id_order: Ints  # (frames,) the positions, in order of id
    row_starts: Ints  # (frames + 1,)
    row_norms: Floats  # (rows,) each centred row's length, which gives the raw row back
    frame_vectors: Floats  # (frames, d) raw; empty when the rows are the frames
    # Those of appended frames stay apart, so that a mapped file is not copied.
    _later_frame_vectors: Floats | None = field(default=None, repr=False)
    _derived: dict[object, Any] = field(default_factory=dict, repr=False)
    _lasting: dict[object, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def fit(cls, segments: Sequence[Segment], seed: int = 0, hashing: Hashing = "fitted") -> Self:
        if not any(len(segment.frame_ids) for segment in segments):
            raise InvalidInputError("A pool needs at least one frame")
        frame_ids = np.concatenate([segment.frame_ids for segment in segments]).astype(np.int64)
        if len(np.unique(frame_ids)) < len(frame_ids):
            raise InvalidInputError("The same frame is in the pool twice")
        rows = [segment.row_vectors for segment in segments]
        frames = [segment.frame_vectors for segment in segments]
        centre, spread = _mean_and_spread(rows)
        rows_are_frames = all(segment.rows_are_frames for segment in segments)
        frame_centre, spread = (centre, spread) if rows_are_frames else _mean_and_spread(frames)
        units, norms = _normalise(rows, centre)
        return cls(
            HyperplaneIndex.build(units, seed=seed, hashing=hashing),
            centre,
            frame_centre,
            spread,
            frame_ids,
            np.argsort(frame_ids),
            run_starts(np.concatenate([segment.row_counts for segment in segments])),
            norms,
            (frames[0][:0] if rows_are_frames else np.concatenate(frames)).astype(np.float16),
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.index.save(folder / "index")
        whole = replace(self, frame_vectors=self._all_frame_vectors())
        for name in _ARRAYS:
            np.save(folder / f"{name}.npy", getattr(whole, name))

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = (np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS)
        return cls(HyperplaneIndex.load(folder / "index", dormant=True), *cast(Any, arrays))

    def append(self, segment: Segment) -> None:
        if not len(segment.frame_ids):
            return
        frame_ids = np.concatenate([self.frame_ids, segment.frame_ids.astype(np.int64)])
        order = np.concatenate([self.id_order, np.arange(self.size, len(frame_ids))])
        order = order[np.argsort(frame_ids[order], kind="stable")]  # Quick when nearly sorted.
        if not np.diff(frame_ids[order]).all():
            raise InvalidInputError("The same frame is in the pool twice")
        units, norms = _normalise([segment.row_vectors], self.centre)
        self.index.add(units)
        if self.rows_are_frames and not segment.rows_are_frames:
            self.frame_vectors = self.raw_segment().frame_vectors
        if not self.rows_are_frames:
            later = [] if self._later_frame_vectors is None else [self._later_frame_vectors]
            later.append(segment.frame_vectors)
            self._later_frame_vectors = np.concatenate(later, dtype=np.float16)
        ends = self.row_starts[-1] + run_starts(segment.row_counts)[1:]
        self.row_starts = np.concatenate([self.row_starts, ends])
        self.row_norms = np.concatenate([self.row_norms, norms])
        self.frame_ids, self.id_order = frame_ids, order
        self._derived = {}

    def raw_segment(self) -> Segment:
        """Every frame in raw form again, to fit the next generation from."""
        rows = np.empty((len(self.row_norms), len(self.centre)), np.float16)
        for start in range(0, len(rows), _CHUNK):
            ids = np.arange(start, min(start + _CHUNK, len(rows)))
            rows[ids] = self._units(ids) * self.row_norms[ids, None] + self.centre
        frames = rows if self.rows_are_frames else self._all_frame_vectors()
        return Segment(self.frame_ids, frames, np.diff(self.row_starts), rows)

    @property
    def size(self) -> int:
        return len(self.frame_ids)

    @property
    def rows_are_frames(self) -> bool:
        return not len(self.frame_vectors)

    def derived[Derived](self, make: Callable[[Pool], Derived], lasting: bool = False) -> Derived:
        """`make(self)`, kept until the pool grows or, if `lasting`, for the whole generation."""
        kept = self._lasting if lasting else self._derived
        if make not in kept:
            kept[make] = make(self)
        return cast(Derived, kept[make])

    def contains(self, frame_ids: Ids) -> Flags:
        return self._look_up(id_array(frame_ids))[1]

    def known_positions(self, frame_ids: Ids) -> Ints:
        """The positions of those of the frames that are in the pool."""
        positions, found = self._look_up(id_array(frame_ids))
        return positions[found]

    def positions(self, frame_ids: Ids) -> Ints:
        ids = id_array(frame_ids)
        positions, found = self._look_up(ids)
        if not found.all():
            raise NotFoundError(f"Frame {ids[~found][0]} has not been indexed yet")
        return positions

    def row_ids(self, positions: Ints) -> Ints:
        if self.rows_are_frames:
            return positions
        return spread_runs(self.row_starts[positions], self._row_counts(positions))

    def owners(self, row_ids: Ints) -> Ints:
        """The position of the frame that each row belongs to."""
        return np.searchsorted(self.row_starts, row_ids, side="right") - 1

    def rows(self, positions: Ints) -> Floats:
        """Centred and of unit length, each frame's together."""
        return self._units(self.row_ids(positions))

    def starts(self, positions: Ints) -> Ints:
        """Where each of these frames begins among their rows, and last where they all end."""
        return run_starts(self._row_counts(positions))

    def as_row(self, raw: Floats) -> Floats:
        return unit_length(raw.astype(np.float32) - self.centre)

    def looks(self, positions: Ints) -> Floats:
        """The centred vectors of whole frames, which tell how alike two frames look."""
        if self.rows_are_frames:
            return self._units(positions) * self.row_norms[positions, None]
        vectors = self.frame_vectors.take(positions, axis=0, mode="clip")
        if self._later_frame_vectors is not None:
            places = positions - len(self.frame_vectors)
            vectors[places >= 0] = self._later_frame_vectors[places[places >= 0]]
        return vectors.astype(np.float32) - self.frame_centre

    def predict(self, hyperplane: Hyperplane, frame_ids: Ids) -> tuple[Floats, Ints]:
        """Each frame's best score, and which of its rows has it, counted from its first."""
        return self._predict_at(hyperplane, self.positions(frame_ids))

    def best_rows(self, hyperplane: Hyperplane, positions: Ints) -> Floats:
        """The row of each frame that scores highest."""
        if self.rows_are_frames or not len(positions):
            return self._units(positions)
        places = self._predict_at(hyperplane, positions)[1]
        return self._units(self.row_starts[positions] + places)

    def row_scores(self, hyperplane: Hyperplane, positions: Ints) -> tuple[Floats, Ints]:
        """The scores of these frames' rows, and where each frame's begin."""
        scores = self.index.scores(hyperplane.w, hyperplane.b, self.row_ids(positions))
        return scores, self.starts(positions)

    def _predict_at(self, hyperplane: Hyperplane, positions: Ints) -> tuple[Floats, Ints]:
        scores, starts = self.row_scores(hyperplane, positions)
        best = best_of_runs(scores, starts)
        leading = np.flatnonzero(scores == np.repeat(best, np.diff(starts)))
        return best, leading[np.searchsorted(leading, starts[:-1])] - starts[:-1]

    def _all_frame_vectors(self) -> Floats:
        if self._later_frame_vectors is None:
            return self.frame_vectors
        return np.concatenate([self.frame_vectors, self._later_frame_vectors])

    def _row_counts(self, positions: Ints) -> Ints:
        return self.row_starts[positions + 1] - self.row_starts[positions]

    def _units(self, row_ids: Ints) -> Floats:
        return np.asarray(self.index.vectors(row_ids), np.float32)

    def _look_up(self, ids: Ints) -> tuple[Ints, Flags]:
        places = np.searchsorted(self.derived(_sorted_ids), ids).clip(max=self.size - 1)
        positions = self.id_order[places]
        return positions, self.frame_ids[positions] == ids


def _sorted_ids(pool: Pool) -> Ints:
    return pool.frame_ids[pool.id_order]


def _chunks(parts: Sequence[Floats]) -> Iterator[Floats]:
    """Rounded as a stored segment is, so that every process computes the same rows."""
    for part in parts:
        for start in range(0, len(part), _CHUNK):
            yield part[start : start + _CHUNK].astype(np.float16, copy=False).astype(np.float32)


def _mean_and_spread(parts: Sequence[Floats]) -> tuple[Floats, Floats]:
    total, squares = np.zeros(parts[0].shape[1]), 0.0
    for chunk in _chunks(parts):
        total += chunk.sum(axis=0, dtype=np.float64)
        squares += float((lengths(chunk) ** 2).sum(dtype=np.float64))
    count = sum(map(len, parts))
    mean = total / count
    return mean.astype(np.float32), np.array(max(squares / count - mean @ mean, 0.0))


def _normalise(parts: Sequence[Floats], centre: Floats) -> tuple[Floats, Floats]:
    units = np.empty((sum(map(len, parts)), len(centre)), np.float16)
    norms = np.empty(len(units), np.float32)
    start = 0
    for chunk in _chunks(parts):
        chunk -= centre
        end = start + len(chunk)
        units[start:end], norms[start:end] = unit_length(chunk), lengths(chunk)
        start = end
    return units, norms
