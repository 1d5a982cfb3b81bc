"""Compilation, and the three operations that numba cannot express by itself.

They are portable LLVM IR, which becomes the widest vector instructions that the processor has.
"""

import zlib
from collections.abc import Callable
from importlib.resources import files
from itertools import product
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable

LANES = 32  # 16-bit words in a cache line
NIBBLES = 4  # in a word
_BYTE, _WORD, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)

_MODULES = (file for file in files(__package__).iterdir() if file.name.endswith(".py"))
_SOURCE_DIGEST = zlib.crc32(b"".join(sorted(file.read_bytes() for file in _MODULES)))


# Sums may be reordered, which vectorises them; infinities keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and keep the result on disk for the next process."""
    # Numba notices a change only in a function's own file, not in what it calls. It names its
    # cache after the function, so a digest of the whole package there keeps upgrades safe.
    function.__qualname__ += f"_{_SOURCE_DIGEST:x}"
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that only compiled code calls. It compiles in less time."""
    return register_jitable(**_OPTIONS)(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper for inner loops. It may not allocate, and so is spared atomic reference counts."""
    return register_jitable(**_OPTIONS, _nrt=False, forceinline=True)(function)


def _row(context: Any, builder: Any, kind: Any, value: Any, row: Any) -> tuple[Any, Any]:
    """The address of a row of a C-ordered array, and its length in bytes."""
    array = context.make_array(kind)(context, builder, value)
    stride = builder.extract_value(array.strides, 0)
    start = builder.bitcast(array.data, _BYTE.as_pointer())
    return builder.gep(start, [builder.mul(row, stride)]), stride


def _prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    """prefetch(array, row): start to fetch the row, without waiting. Any row number is safe."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start, length = _row(context, builder, array, *arguments)
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INT, _INT, _INT])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        with cgutils.for_range_slice(builder, length.type(0), length, length.type(64)) as (at, _):
            builder.call(fetch, [builder.gep(start, [at]), _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), generate


def _nibble_dots(_typing: Any, words: Any, rows: Any, weights: Any) -> Any:
    """nibble_dots(words, rows, weights): for a tuple of rows, each one's nibbles times the weights.

    Nibble p of word j of line c has the int16 weight `weights[(c * NIBBLES + p) * LANES + j]`.
    Several rows at once keep the multipliers busy. It may read up to a line past the last row.
    """
    line, wide, sums = (ir.VectorType(*of) for of in ((_WORD, LANES), (_INT, LANES), (_INT, 16)))
    evens, odds = (sums(list(range(first, LANES, 2))) for first in (0, 1))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(start: Any, index: Any) -> Any:
            lines = builder.bitcast(start, line.as_pointer())
            return builder.load(builder.gep(lines, [index]), align=2)

        numbers = cgutils.unpack_tuple(builder, arguments[1])
        spans = [_row(context, builder, words, arguments[0], row) for row in numbers]
        totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in spans]
        number = numbers[0].type
        first_weight, _ = _row(context, builder, weights, arguments[2], number(0))
        lines = builder.udiv(builder.add(spans[0][1], number(2 * LANES - 1)), number(2 * LANES))
        with cgutils.for_range(builder, lines) as loop:
            for place, ((start, _), total) in product(
                range(NIBBLES), zip(spans, totals, strict=True)
            ):
                shifted = builder.lshr(load(start, loop.index), line(4 * place))
                values = builder.sext(builder.and_(shifted, line(15)), wide)
                index = builder.add(builder.mul(loop.index, number(NIBBLES)), number(place))
                terms = builder.mul(values, builder.sext(load(first_weight, index), wide))
                # Adding neighbours lets x86 multiply and add in one instruction.
                pairs = [builder.shuffle_vector(terms, terms, half) for half in (evens, odds)]
                builder.store(builder.add(builder.load(total), builder.add(*pairs)), total)
        kind = ir.FunctionType(_INT, [sums])
        add = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.add.v16i32")
        dots = [builder.call(add, [builder.load(total)]) for total in totals]
        return context.make_tuple(builder, signature.return_type, dots)

    count = len(rows)
    return types.UniTuple(types.int32, count)(
        words, types.UniTuple(types.intp, count), weights
    ), generate


def _lowest_bit(_typing: Any, _bits: Any) -> Any:
    """lowest_bit(bits): the place of the lowest bit that is set."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


lowest_bit: Any = intrinsic(_lowest_bit)
prefetch: Any = intrinsic(_prefetch)
nibble_dots: Any = intrinsic(_nibble_dots)
