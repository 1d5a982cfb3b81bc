"""Eight bits a dimension, in two halves: a scan reads the coarse half, and seldom the fine one.

A value is `step * (coarse - 7.5 + (fine - 7.5) / 16)`, with one step to a row. A row's last
line has only as many lanes as its dimensions need. A scan reads a whole line there too, and gives
what lies past the row no weight.
"""

from typing import NamedTuple

import numpy as np

from nearplane_hashing.arrays import Array, Ids, with_room, zeros
from nearplane_hashing.machine import LANES, NIBBLES, compiled, helper, inlined, nibble_dots

LINE = LANES * NIBBLES  # dimensions in a cache line


class Codes(NamedTuple):
    coarse: Array  # (rows, words) uint16, four dimensions to a word
    fine: Array  # the same shape
    steps: Array  # (rows,) float32

    def with_room(self, rows: int) -> Codes:
        return Codes(*(with_room(array, rows) for array in self))


class Weights(NamedTuple):
    """A hyperplane's normal in whole numbers, for scoring codes."""

    values: Array  # int16, padded with zeros to whole cache lines
    middle: float  # 7.5 times their sum
    error: float  # standard deviation of a coarse score, for a step of 1


def no_codes(dimension: int) -> Codes:
    shape = (0, -(-dimension // NIBBLES))
    return Codes(zeros(shape, np.uint16), zeros(shape, np.uint16), zeros((0,), np.float32))


@compiled
def encode(codes: Codes, row: int, values: Array) -> None:
    """Store the float32 values as the given row, and round them in place to what was stored."""
    # The bits of floats that are not negative sort as the floats do, and integer maxima vectorise.
    bits, largest = values.view(np.int32), np.int32(1 << 24)
    for j in range(len(bits)):
        largest = max(largest, np.int32(bits[j] & 0x7FFFFFFF))
    step = np.int32(largest).view(np.float32) / np.float32(127.5)
    words = codes.coarse.shape[1]
    levels = np.zeros(words * NIBBLES, np.uint16)
    for j in range(len(values)):
        level = np.floor(values[j] / step + np.float32(128))
        levels[j] = np.int32(level)
        values[j] = (level - np.float32(127.5)) * step
    codes.steps[row] = 16 * step
    for first in range(0, words, LANES):
        lanes = min(LANES, words - first)
        for lane in range(lanes):
            coarse = fine = 0
            for place in range(NIBBLES):
                level = levels[first * NIBBLES + place * lanes + lane]
                coarse |= (level >> 4) << 4 * place
                fine |= (level & 15) << 4 * place
            codes.coarse[row, first + lane] = coarse
            codes.fine[row, first + lane] = fine


@compiled
def encode_residuals(
    codes: Codes, slots: Ids, rows: Array, centroids: Array, buckets: Ids, scatter: Array
) -> None:
    """Store each row less its bucket's centroid, and add its square to the bucket's scatter."""
    residual = np.empty(rows.shape[1], np.float32)
    for i, bucket in enumerate(buckets):
        square = 0.0
        for j in range(len(residual)):
            residual[j] = rows[i, j] - centroids[bucket, j]
            square += np.float64(residual[j]) ** 2
        scatter[bucket] += square
        encode(codes, slots[i], residual)


@helper
def whole_weights(normal: Array, codes: Codes) -> tuple[Weights, float]:
    """The normal, as long as it can be without overflow, and the factor that made it so."""
    largest = total = 0.0
    for value in normal:
        largest, total = max(largest, abs(value)), total + abs(value)
    factor = min(32767 / largest, 2**31 / 16 / total)
    words = codes.coarse.shape[1]
    values = np.zeros(-(-words // LANES) * LINE, np.int16)
    total = squares = 0.0
    for first in range(0, words, LANES):
        lanes = min(LANES, words - first)
        for place in range(NIBBLES):
            start = first * NIBBLES + place * lanes
            for lane in range(min(lanes, len(normal) - start)):
                value = np.rint(normal[start + lane] * factor)
                values[first * NIBBLES + place * LANES + lane] = value
                total, squares = total + value, squares + value * value
    return Weights(values, 7.5 * total, np.sqrt(squares / 12)), factor


@inlined
def half_score(half: Array, row: int, weights: Weights) -> float:
    """The score of a row's coarse half in steps, or of its fine half in sixteenths of a step."""
    return float(nibble_dots(half, (row,), weights.values)[0] - weights.middle)
