"""Compilation, and the two operations that numba cannot express by itself.

Both are portable LLVM IR, which becomes the widest vector instructions that the processor has.
"""

import zlib
from collections.abc import Callable
from importlib.resources import files
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 32  # 16-bit words in a cache line
NIBBLES = 4  # in a word
_BYTE, _WORD, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)

_MODULES = (file for file in files(__package__).iterdir() if file.name.endswith(".py"))
_SOURCE_DIGEST = zlib.crc32(b"".join(sorted(file.read_bytes() for file in _MODULES)))


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for the next process."""
    # Numba notices a change only in a function's own file, not in what it calls. It names its
    # cache after the function, so a digest of the whole package there keeps upgrades safe.
    function.__qualname__ += f"_{_SOURCE_DIGEST:x}"
    # Sums may be reordered, which vectorises them; infinities keep their meaning.
    options = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "nogil": True}
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        return cast(Function, numba.njit(function, **options))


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


def _nibble_dot(_typing: Any, words: Any, _index: Any, weights: Any) -> Any:
    """nibble_dot(words, row, weights): the sum of each 4-bit value of a row times its weight.

    Nibble p of word j of cache line c has the int16 weight `weights[(c * NIBBLES + p) * LANES + j]`.
    """
    line, wide, sums = (ir.VectorType(*of) for of in ((_WORD, LANES), (_INT, LANES), (_INT, 16)))
    evens, odds = (sums(list(range(first, LANES, 2))) for first in (0, 1))

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        def load(start: Any, index: Any) -> Any:
            lines = builder.bitcast(start, line.as_pointer())
            return builder.load(builder.gep(lines, [index]), align=2)

        start, length = _row(context, builder, words, *arguments[:2])
        number = length.type
        first_weight, _ = _row(context, builder, weights, arguments[2], number(0))
        total = cgutils.alloca_once_value(builder, sums(None))
        with cgutils.for_range(builder, builder.udiv(length, number(2 * LANES))) as loop:
            packed = load(start, loop.index)
            for place in range(NIBBLES):
                values = builder.and_(builder.lshr(packed, line(4 * place)), line(15))
                index = builder.add(builder.mul(loop.index, number(NIBBLES)), number(place))
                factors = builder.sext(load(first_weight, index), wide)
                terms = builder.mul(builder.sext(values, wide), factors)
                # Adding neighbours lets x86 multiply and add in one instruction.
                pairs = [builder.shuffle_vector(terms, terms, half) for half in (evens, odds)]
                builder.store(builder.add(builder.load(total), builder.add(*pairs)), total)
        kind = ir.FunctionType(_INT, [sums])
        add = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.add.v16i32")
        return builder.call(add, [builder.load(total)])

    return types.int32(words, types.intp, weights), generate


prefetch = intrinsic(_prefetch)
nibble_dot = intrinsic(_nibble_dot)
