"""Ways for an admin to find the first examples of a rare label.

The audit's reserve is never listed: its easiest positives would go to training, and bias the curve.
"""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np

from nearplane.active.arrays import Floats, Ints, lottery, unit_length
from nearplane.active.audit import find_reserve
from nearplane.active.pool import Pool
from nearplane.errors import InvalidInputError

_CHUNK = 8192
_CLUSTERED_FRAMES = 20_000


@dataclass(frozen=True)
class Cluster:
    size: int  # Estimated from a sample, in a large pool.
    frame_ids: list[int]  # The most typical first.


def similar_frames(pool: Pool, example: Floats | int, count: int) -> tuple[Ints, Floats]:
    """The ids and cosine similarities of the frames most like a raw vector, or a frame by its id.

    The best come first. A frame is not listed as like itself.
    """
    if isinstance(example, np.ndarray):
        if example.shape != pool.frame_centre.shape or not np.isfinite(example).all():
            raise InvalidInputError(f"An example is {len(pool.frame_centre)} finite numbers")
        own, look = pool.positions([]), example.astype(np.float32) - pool.frame_centre
    else:
        own = pool.positions([example])
        look = pool.looks(own)[0]
    likeness = _likeness(pool, unit_length(look))
    listed = np.delete(np.arange(pool.size), np.append(own, pool.derived(find_reserve).positions))
    if count < len(listed):
        listed = listed[np.argpartition(-likeness[listed], count)[:count]]
    best = listed[np.argsort(-likeness[listed])]
    return pool.frame_ids[best], likeness[best]


def clusters(
    pool: Pool, count: int, shown: int = 12, lock: AbstractContextManager[object] | None = None
) -> list[Cluster]:
    """At most `count` groups of frames that look alike, the largest first.

    The pool's `lock` is held only while its vectors are read, which is a small part of the time.
    """
    import faiss  # Slow to load, and only this needs it.

    with lock or nullcontext():
        sample = np.argsort(lottery(pool.frame_ids, salt=2))[:_CLUSTERED_FRAMES]
        looks, reserve = pool.looks(sample), pool.derived(find_reserve).positions
    directions = unit_length(looks)
    kmeans = faiss.Kmeans(
        directions.shape[1],
        min(count, len(sample)),
        niter=15,
        spherical=True,
        min_points_per_centroid=1,
    )
    kmeans.train(directions)
    likeness = directions @ np.asarray(kmeans.centroids).T
    nearest = likeness.argmax(axis=1)
    listed = ~np.isin(sample, reserve)
    found = []
    for number in np.unique(nearest[listed]):
        members = np.flatnonzero((nearest == number) & listed)
        typical = sample[members[np.argsort(-likeness[members, number])[:shown]]]
        size = round(int((nearest == number).sum()) * pool.size / len(sample))
        found.append(Cluster(size, pool.frame_ids[typical].tolist()))
    return sorted(found, key=lambda cluster: -cluster.size)


def _likeness(pool: Pool, direction: Floats) -> Floats:
    if pool.rows_are_frames:
        return pool.index.scores(direction, 0.0)
    chunks = np.array_split(np.arange(pool.size), pool.size // _CHUNK + 1)
    return np.concatenate([unit_length(pool.looks(chunk)) @ direction for chunk in chunks])
