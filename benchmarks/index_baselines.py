"""Other ways to find rows near a hyperplane. Each has a setting that buys quality with time."""

from collections.abc import Callable, Iterator

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned

from benchmarks.index_pools import BATCH, Array
from nearplane_hashing.store import new_store
from nearplane_hashing.textbook import TextbookTable

Query = Callable[[Array, float], Array]
Ladder = Iterator[tuple[str, Query]]  # set-ups of one method, cheapest first


def smallest(scores: Array, k: int = BATCH) -> Array:
    distances = np.abs(scores)
    return np.argpartition(distances, k)[:k] if len(scores) > k else np.arange(len(scores))


def exact_scan(rows: Array) -> Query:
    return lambda w, b: smallest(rows @ w + np.float32(b))


def subsamples(rows: Array) -> Ladder:
    """A random share of the rows, copied once into one block, and scanned by BLAS."""
    order = np.random.default_rng(0).permutation(len(rows))
    for share in np.arange(0.026, 0.05, 0.002):
        ids = order[: round(share * len(rows))]
        scan = exact_scan(rows[ids])
        yield f"{len(ids):,} rows", lambda w, b, ids=ids, scan=scan: ids[scan(w, b)]


def textbook_tables(rows: Array) -> Ladder:
    store, nothing_hidden = new_store(rows), np.zeros(len(rows) // 8 + 1, np.uint8)
    for tables, pairs in ((8, 4), (10, 4), (12, 4), (16, 4), (24, 4)):
        rng = np.random.default_rng(0)
        table = TextbookTable.empty(store, len(rows), rng, shape=(tables, pairs))
        table.insert(store, np.arange(len(rows)), rng)

        def query(w: Array, b: float, table: TextbookTable = table) -> Array:
            return table.nearest(store, w.astype(np.float64), b, BATCH, nothing_hidden, len(rows))

        yield f"{tables} tables of {pairs} pairs", query


class InvertedFile:
    """faiss has no search for small |w.x + b|. The nearest thing: open the k-means lists whose
    centroids are nearest the hyperplane, range-search them from just below it, and rerank."""

    def __init__(self, rows: Array, lists: int) -> None:
        kmeans = faiss.Kmeans(rows.shape[1], lists, niter=10, max_points_per_centroid=64, seed=0)
        kmeans.train(rows)
        self._rows, self._centroids = rows, kmeans.centroids
        self._lists = kmeans.assign(rows)[1]

    def ladder(self, codes: str, reranked: int, error: float = 0.002) -> Ladder:
        """`error` is how far below the hyperplane the range starts, for a unit normal."""
        rows, centroids = self._rows, self._centroids
        index = faiss.index_factory(
            rows.shape[1], f"IVF{len(centroids)},{codes}", faiss.METRIC_INNER_PRODUCT
        )
        index.quantizer.add(centroids)
        index.train(rows[:50_000])
        add_preassigned(index, rows, self._lists)
        for probes in (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32, 48):

            def query(w: Array, b: float, probes: int = probes) -> Array:
                products = centroids @ w
                lists = smallest(products + b, probes)
                index.nprobe = probes
                _, scores, found = index.range_search_preassigned(
                    w[None], _just_below(w, b, error), lists[None], products[lists][None]
                )
                shortlist = found[smallest(scores + b, reranked)]
                return shortlist if reranked == BATCH else _reranked(rows, shortlist, w, b)

            yield f"{probes} lists", query


def _just_below(w: Array, b: float, error: float = 0.002) -> float:
    return -b - error * float(np.sqrt(w @ w))


def _reranked(rows: Array, ids: Array, w: Array, b: float) -> Array:
    picks: Array = ids[smallest(rows[ids] @ w + b)]
    return picks
