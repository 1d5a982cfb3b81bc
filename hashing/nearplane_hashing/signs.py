"""Two-bit sign codes [u.x > s, v.x > t], each pair fitted to the rows that share a prefix."""

from typing import NamedTuple

import numpy as np

from nearplane_hashing.arrays import Array, Ids, with_room
from nearplane_hashing.machine import compiled, inlined

POWER_ROUNDS = 4
ROTATION_ROUNDS = 5


class SignTree(NamedTuple):
    """A row follows links from the root, taking two bits at each pair, until it meets a bucket.

    A link is a pair's number, or `~bucket`. `links[0]` is the root, and `links[1 + 4 * p + code]`
    is where that code of pair p leads.
    """

    pairs: Array  # (room, 2, d + 1) float32: u and v, each followed by its threshold
    links: Ids  # (1 + 4 * pairs,)

    @property
    def buckets(self) -> int:
        return 1 + 3 * (len(self.links) // 4)

    def split(self, bucket: int, pair: Array) -> tuple[SignTree, list[int]]:
        """Divide a bucket by a new pair. Returns the tree, and the bucket of each code."""
        number = len(self.links) // 4
        pairs = with_room(self.pairs, number + 1)
        pairs[number] = pair
        children = [bucket, *range(self.buckets, self.buckets + 3)]
        links = np.append(np.where(self.links == ~bucket, number, self.links), np.invert(children))
        return SignTree(pairs, links), children


def one_bucket(dimension: int) -> SignTree:
    return SignTree(np.empty((0, 2, dimension + 1), np.float32), np.array([~0], np.int64))


def fit_pair(sample: Array, rng: np.random.Generator) -> Array:
    """The plane in which the sample varies most, turned so that its quadrants are tight.

    The turn is iterative quantisation (Gong and Lazebnik, CVPR 2011).
    """
    mean = sample.mean(axis=0)
    centred = sample - mean
    centred /= np.abs(centred).max() or 1
    axes = rng.standard_normal((len(mean), 2), np.float32)
    for _ in range(POWER_ROUNDS):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q.astype(np.float32)
    # With one dimension there is no second axis, and v is zero.
    axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
    flat = centred @ axes
    turn = np.eye(2, dtype=np.float32)
    for _ in range(ROTATION_ROUNDS):
        left, _, right = np.linalg.svd(flat.T @ np.sign(flat @ turn))
        turn = (left @ right).astype(np.float32)
    axes = axes @ turn
    return np.column_stack([axes.T, mean @ axes])


@inlined
def _code(pair: Array, row: Array) -> int:
    along_u = along_v = np.float32(0)
    for j in range(len(row)):
        along_u += pair[0, j] * row[j]
        along_v += pair[1, j] * row[j]
    return int(along_u > pair[0, -1]) + 2 * int(along_v > pair[1, -1])


@compiled
def hashed(tree: SignTree, rows: Array) -> Ids:
    """The bucket of each row."""
    buckets = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        link = tree.links[0]
        while link >= 0:
            link = tree.links[1 + 4 * link + _code(tree.pairs[link], rows[i])]
        buckets[i] = ~link
    return buckets
