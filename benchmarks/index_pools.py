"""Pools of DINOv2 patch vectors for the index benchmark, and SVMs that learn on them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC

from nearplane.media.discovery import find_media
from nearplane.media.images import open_upright

Array = NDArray[Any]
Plane = tuple[Array, float]
# Given each run's hyperplane and the rows it has labelled, the next batch of each run.
Selector = Callable[[list[Plane], list[list[int]]], list[Array]]

BATCH = 32
ROUNDS = 25  # 800 labels
POOL_SHARE = 0.8  # of the pictures; the others are held out
PATCH_PX = 14


@dataclass(frozen=True)
class Pool:
    """Centred rows of unit length. A patch has the class of its picture."""

    rows: Array
    classes: Array
    central: Array  # whether a row is its picture's middle patch
    test_rows: Array
    test_classes: Array
    centre: Array

    def average_precision(self, label: int, w: Array) -> float:
        """On patches of pictures that are not in the pool."""
        return float(average_precision_score(self.test_classes == label, self.test_rows @ w))


def cached(path: Path, make: Callable[[], Array]) -> Array:
    """The array in this file, by memory map. It is made first if the file is missing."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, make())
    array: Array = np.load(path, mmap_mode="r")
    return array


def load_pool(folder: Path, cache: Path, rows: int, centre: Array | None = None) -> Pool:
    """`rows` patches from a folder with one subfolder of pictures for each class."""
    files = list(find_media(folder))
    classes = np.unique([Path(file.name).parent.name for file in files], return_inverse=True)[1]
    side = math.ceil(math.sqrt(rows / (POOL_SHARE * len(files))))
    path = cache / f"{folder.name}-{len(files)}-pictures-{side}x{side}.npy"
    patches = cached(path, lambda: _patches([file.path for file in files], side * PATCH_PX))
    rng = np.random.default_rng(0)
    order, used = rng.permutation(len(files)), math.ceil(rows / side**2)
    pool, test = order[:used], order[used:]
    vectors = patches[pool].reshape(-1, patches.shape[2])[:rows].astype(np.float32)
    centre = vectors.mean(axis=0, dtype=np.float64) if centre is None else centre
    test = rng.choice(test, 50_000)
    test_rows = patches[test, rng.integers(side**2, size=len(test))].astype(np.float32)
    return Pool(
        rows=to_unit(vectors, centre),
        classes=np.repeat(classes[pool], side**2)[:rows],
        central=np.arange(rows) % side**2 == side**2 // 2,
        test_rows=to_unit(test_rows, centre),
        test_classes=classes[test],
        centre=centre,
    )


def _patches(paths: list[Path], side_px: int) -> Array:
    """(pictures, patches, d) float16 patch tokens."""
    # Imported here so that a run from cached vectors times nothing beside torch's threads.
    from nearplane.vision.network import Network
    from nearplane.vision.settings import BackboneSettings

    network = Network(BackboneSettings().model)
    pictures = (open_upright(path).resize((side_px, side_px)) for path in paths)
    patches = [network.tokens(picture).patches.astype(np.float16) for picture in pictures]
    return np.array(patches).reshape(len(paths), -1, network.width)


def to_unit(rows: Array, centre: Array | float = 0.0) -> Array:
    """Centre and scale the rows in place."""
    rows -= np.asarray(centre, np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def learn(rows: Array, labels: list[Array], select: Selector) -> list[list[Plane]]:
    """One active-learning run for each label, from 2 positives and 8 negatives.

    Returns every run's hyperplane after 0, 1, ... ROUNDS batches.
    """
    rng = np.random.default_rng(0)
    known = [
        [*rng.choice(np.flatnonzero(label), 2), *rng.choice(np.flatnonzero(~label), 8)]
        for label in labels
    ]
    history: list[list[Plane]] = []
    while True:
        history.append(
            [_svm(rows[ids], label[ids]) for ids, label in zip(known, labels, strict=True)]
        )
        if len(history) > ROUNDS:
            return history
        for ids, batch in zip(known, select(history[-1], known), strict=True):
            ids.extend(batch)


def _svm(rows: Array, positive: Array) -> Plane:
    svm = LinearSVC(class_weight="balanced", dual=True, tol=0.01, random_state=0).fit(
        rows, positive
    )
    return svm.coef_[0].astype(np.float32), float(svm.intercept_[0])


def distances(rows: Array, planes: list[Plane]) -> Array:
    """(planes, rows) values of |w.x + b|."""
    scores: Array = np.array([w for w, _ in planes]) @ rows.astype(np.float32, copy=False).T
    scores += np.array([[b] for _, b in planes], np.float32)
    return np.abs(scores, out=scores)


def exact_selector(rows: Array) -> Selector:
    def select(planes: list[Plane], known: list[list[int]]) -> list[Array]:
        batches = []
        for distance, ids in zip(distances(rows, planes), known, strict=True):
            distance[ids] = np.inf
            batches.append(np.argpartition(distance, BATCH)[:BATCH].copy())
        return batches

    return select


def query_planes(rows: Array, labels: list[Array], path: Path) -> list[Plane]:
    """Each label's hyperplanes after 32, 128, 384 and 800 labels chosen by the exact scan."""

    def learned() -> Array:
        history = learn(rows, labels, exact_selector(rows))
        planes = [plane for batches in (1, 4, 12, ROUNDS) for plane in history[batches]]
        return np.array([np.append(w, b) for w, b in planes], np.float32)

    return [(np.array(plane[:-1]), float(plane[-1])) for plane in cached(path, learned)]


def blended_pool(rows: Array, size: int, path: Path) -> Array:
    """A float16 memory map of `size` rows, each a real row plus 0.3 of another, at unit length."""
    if not path.exists():
        rng, draft = np.random.default_rng(0), path.with_suffix(".draft")
        blended = np.lib.format.open_memmap(draft, "w+", np.float16, (size, rows.shape[1]))
        for start in range(0, size, 10_000):
            first, second = rng.integers(len(rows), size=(2, min(10_000, size - start)))
            blended[start : start + 10_000] = to_unit(rows[first] + 0.3 * rows[second])
        blended.flush()
        draft.replace(path)
    pool: Array = np.load(path, mmap_mode="r")
    return pool
