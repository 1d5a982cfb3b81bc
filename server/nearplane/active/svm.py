"""Fits one label's linear SVM, and chooses its regularisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from sklearn import config_context
from sklearn.svm import LinearSVC

from nearplane.active.arrays import Floats, Ints

START_C = 0.5
_C_RANGE = (1 / 16, 8.0)
_NOISE = 1.7  # The likelihood of an example is exp(-loss / _NOISE).
_CENTRE_WEIGHT = 8.0
_FIRST_NEGATIVES = 300
_MAX_ROUNDS = 6
MAX_HELD_ROWS = 8000  # liblinear takes about 11 KB of memory for each.
_READ_TOGETHER = 2048
_MAX_NEWTON_STEPS = 20
_SETTLED = 0.01  # The most that the last step may move a score.


class Examples(Protocol):
    def take(self, places: Ints) -> Floats: ...

    def products(self, normals: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Examples
    weights: Floats  # (n,) above 0 for a positive, below for a negative, 0 to leave out
    centre_weight: float

    @classmethod
    def weighted(cls, rows: Examples, targets: Floats, balance: float) -> Self:
        """`balance` is 1 to give both classes the same total weight, and 0 to leave them be."""
        positive, negative = targets[targets > 0].sum(), -targets[targets < 0].sum()
        total = positive + negative
        factors = (total / 2 / np.where(targets > 0, positive, negative)) ** balance
        # Most of the pool is negative when most answers are, so its centre is one more negative.
        # That keeps the first models from calling half the pool positive.
        return cls(rows, targets * factors, _CENTRE_WEIGHT * float(negative / total) ** 2)


@dataclass(frozen=True, eq=False)
class Fit:
    w: Floats
    b: float
    c: float
    scores: Floats  # (n,)


def fit_svm(problem: Problem, c: float, earlier_scores: Floats | None) -> Fit:
    """Negatives far outside the margin change nothing, so they join only once they come near."""
    rows, weights = problem.rows, problem.weights
    negatives = np.flatnonzero(weights < 0)
    if (guess := earlier_scores) is None:
        positives = rows.take(np.flatnonzero(weights > 0)[:MAX_HELD_ROWS])
        guess = rows.products(positives.mean(axis=0, keepdims=True))[0]
    scores = np.zeros(len(weights)) if earlier_scores is None else earlier_scores
    working = weights > 0
    working[negatives[np.argsort(-guess[negatives])[:_FIRST_NEGATIVES]]] = True
    if earlier_scores is not None:
        working[negatives] |= earlier_scores[negatives] > -1.1
    for _ in range(_MAX_ROUNDS):
        if len(places := np.flatnonzero(working)) > MAX_HELD_ROWS:
            return _fit_in_passes(problem, c, scores)
        w, b = _solve(rows.take(places), weights[places], problem.centre_weight, c)
        scores = rows.products(w[None])[0] + b
        if not (scores[negatives[~working[negatives]]] > -0.95).any():
            break
        working[negatives] |= scores[negatives] > -1.05
    return Fit(w, b, c, scores)


def tune_svm(problem: Problem, fit: Fit) -> Fit:
    """The best of `fit` and those with half and twice its C, by Bayesian evidence.

    Cross-validation misleads here: frames chosen for lying on the boundary are no fair test of it.
    The evidence does not depend on how they were chosen.
    """
    others = [c for c in (fit.c / 2, fit.c * 2) if _C_RANGE[0] <= c <= _C_RANGE[1]]
    fits = [fit, *(fit_svm(problem, c, fit.scores) for c in others)]
    return max(fits, key=lambda each: _log_evidence(problem, each))


def _solve(rows: Floats, weights: Floats, centre_weight: float, c: float) -> tuple[Floats, float]:
    rows = np.vstack([rows, np.zeros(rows.shape[1])])
    weights = np.append(weights, -centre_weight)
    svm = LinearSVC(C=c, dual=True, tol=0.02, max_iter=10_000, random_state=0)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svm.fit(rows, weights > 0, sample_weight=np.abs(weights))
    return svm.coef_[0].astype(np.float32), float(svm.intercept_[0])


def _fit_in_passes(problem: Problem, c: float, scores: Floats) -> Fit:
    """The same SVM by Newton's method, which reads the rows a few at a time.

    Over the examples that are inside the margin, the squared hinge loss is a least-squares one.
    """
    signs, b = np.sign(problem.weights), 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        gram, pull = np.zeros((1, 1)), np.zeros(1)
        for places, rows in _weighted_support(problem, c, scores):
            targets = signs[places] * rows[:, -1]  # The last column holds each row's factor.
            gram, pull = gram + rows.T @ rows, pull + targets @ rows
        if b > -1:  # The pool's centre, a negative whose score is b.
            gram[-1, -1] += 2 * c * problem.centre_weight
            pull[-1] -= 2 * c * problem.centre_weight
        plane = np.linalg.solve(gram + np.eye(len(gram)), pull)
        w, b = plane[:-1].astype(np.float32), float(plane[-1])
        earlier, scores = scores, problem.rows.products(w[None])[0] + b
        if np.abs(scores - earlier).max() < _SETTLED:
            break
    return Fit(w, b, c, scores)


def _weighted_support(problem: Problem, c: float, scores: Floats) -> Iterator[tuple[Ints, Floats]]:
    """The examples inside the margin, each with a 1 for b, times the root of its loss's weight."""
    inside = np.flatnonzero((problem.weights != 0) & (np.sign(problem.weights) * scores < 1))
    for places in np.array_split(inside, len(inside) // _READ_TOGETHER + 1):
        rows = np.pad(problem.rows.take(places), ((0, 0), (0, 1)), constant_values=1)
        rows *= np.sqrt(2 * c * np.abs(problem.weights[places, None]))
        yield places, rows


def _log_evidence(problem: Problem, fit: Fit) -> float:
    """Laplace's approximation, around the minimum of the SVM's objective."""
    sizes = np.abs(problem.weights)
    slack = np.maximum(0, 1 - np.sign(problem.weights) * fit.scores) * (sizes > 0)
    objective = sizes @ slack**2 + (fit.w @ fit.w + fit.b**2) / (2 * fit.c)
    parts = (rows for _, rows in _weighted_support(problem, fit.c, fit.scores))
    is_few = np.count_nonzero(slack) <= min(len(fit.w), _READ_TOGETHER - 1)  # Then in one part.
    gram = np.asarray(sum(rows @ rows.T if is_few else rows.T @ rows for rows in parts))
    return float(-objective / _NOISE - np.linalg.slogdet(gram + np.eye(len(gram)))[1] / 2)
