"""A map as a PNG file, compressed straight from its runs.

A general encoder reads every pixel of the frame, which took most of an export's time.
"""

import struct
import zlib
from collections.abc import Sequence

import numba
import numpy as np
from numpy.typing import NDArray

from nearplane.exchange.rasters import VOC_COLOURS, VOID
from nearplane.exchange.records import Size
from nearplane.exchange.runs import Window

Numbers = NDArray[np.int64]

_ADLER_BASE = 65521
_LONGEST_MATCH = 258
_ZLIB_HEADER = b"\x78\x01"


def png_file(window: Window, left: int, top: int, size: Size, values: Sequence[int]) -> bytes:
    """A window's pixel `n` gets `values[n]`, and the rest of the frame 0. It has VOC's palette,
    or 16 bits of grey if a value would pass for void."""
    is_wide = max(values) >= VOID
    header = struct.pack(">IIBB3x", *size, *((16, 0) if is_wide else (8, 3)))
    runs = _row_runs(window, left, top, (*size,), np.array(values), 1 + is_wide)
    pixels = _ZLIB_HEADER + _deflated(runs).tobytes() + _adler32(runs).to_bytes(4)
    palette = b"" if is_wide else _PALETTE
    return b"".join([_START, _chunk(b"IHDR", header), palette, _chunk(b"IDAT", pixels), _END])


def _chunk(kind: bytes, content: bytes) -> bytes:
    body = kind + content
    return len(content).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)


def _fixed_code(symbol: int) -> tuple[int, int]:
    """Its bits, the first lowest, and their number (RFC 1951, 3.2.6)."""
    first, code, width = max(
        row for row in ((0, 48, 8), (144, 400, 9), (256, 0, 7), (280, 192, 8)) if row[0] <= symbol
    )
    return int(f"{code + symbol - first:0{width}b}"[::-1], 2), width


def _length_code(length: int) -> tuple[int, int]:
    """With its extra bits (RFC 1951, 3.2.5). No match is shorter than 3."""
    above = max(length - 3, 0)
    extra = 0 if length == _LONGEST_MATCH else max(above.bit_length() - 3, 0)
    code, width = _fixed_code(
        285 if length == _LONGEST_MATCH else 257 + 4 * extra + (above >> extra)
    )
    return code | above % (1 << extra) << width, width + extra


_START, _END = b"\x89PNG\r\n\x1a\n", _chunk(b"IEND", b"")
_PALETTE = _chunk(b"PLTE", bytes(channel for colour in VOC_COLOURS[:256] for channel in colour))
_LITERALS = np.array([_fixed_code(symbol) for symbol in range(256)])
_LENGTHS = np.array([_length_code(length) for length in range(_LONGEST_MATCH + 1)])


@numba.njit(cache=True, nogil=True)
def _row_runs(
    window: Window, left: int, top: int, size: tuple[int, int], values: Numbers, depth: int
) -> Numbers:
    """Each run's value, its pixels, and the bytes of one, which `depth` gives for objects.

    The background goes by single bytes, since each row's filter byte is 0 too.
    """
    runs, stride, reached = [0][:0], 1 + size[0] * depth, 0
    for row in range(len(window)):
        line, column = window[row], 0
        while column < len(line):
            start, owner = column, line[column]
            while column < len(line) and line[column] == owner:
                column += 1
            if values[owner]:
                place = (top + row) * stride + 1 + (left + start) * depth
                for number in (0, place - reached, 1, values[owner], column - start, depth):
                    runs.append(number)
                reached = place + (column - start) * depth
    for number in (0, size[1] * stride - reached, 1):
        runs.append(number)
    return np.array(runs).reshape(-1, 3)


@numba.njit(cache=True, nogil=True)
def _deflated(runs: Numbers) -> NDArray[np.uint8]:
    """One block of fixed codes. A run is its first pixel, and then copies of the pixel before."""
    out = np.empty(8 * len(runs) + runs[:, 1].sum() // 64 + 8, np.uint8)
    written, bits, count = 0, 0b011, 3  # The block is the last, and has fixed codes.
    for run in range(len(runs)):
        value, depth, done = runs[run, 0], runs[run, 2], 0
        while done < runs[run, 1] * depth:
            length = min(runs[run, 1] * depth - done, _LONGEST_MATCH)
            if done < depth or length < 3:
                byte = value & 255 if done % depth == depth - 1 else value >> 8
                code, width, length = _LITERALS[byte, 0], _LITERALS[byte, 1], 1
            else:  # Five more bits give the distance, the highest first.
                width = _LENGTHS[length, 1] + 5
                code = _LENGTHS[length, 0] | (depth - 1) << (width - 1)
            bits, count, done = bits | code << count, count + width, done + length
            while count >= 8:
                out[written] = bits & 255
                written, bits, count = written + 1, bits >> 8, count - 8
    out[written], out[written + 1] = bits, 0  # Seven bits of 0 end the block.
    return out[: written + (count + 14) // 8]


@numba.njit(cache=True, nogil=True)
def _adler32(runs: Numbers) -> int:
    """RFC 1950's two sums, in closed form for each run."""
    total, weighted = 1, 0
    for run in range(len(runs)):
        high, low, pixels, depth = runs[run, 0] >> 8, runs[run, 0] & 255, runs[run, 1], runs[run, 2]
        rise = depth * (high + low) * (pixels * (pixels - 1) // 2 % _ADLER_BASE)
        weighted = (weighted + pixels * (depth * total + 2 * high + low) + rise) % _ADLER_BASE
        total = (total + pixels * (high + low)) % _ADLER_BASE
    return weighted << 16 | total
