"""The saved index: one file of consecutive `.npy` records, so that one rename publishes it."""

import json
import math
import os
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, get_type_hints

import numpy as np
from numpy.lib import format as npy

from nearplane_hashing.arrays import Array

FILE_NAME = "index.bin"
FORMAT = "nearplane-index-1"
_LINE_BYTES = 64


class DamagedIndexError(ValueError):
    """A saved index that is cut off, or is not an index that this version reads."""


def flattened(table: Any) -> dict[str, list[Array]]:
    """The arrays of a dataclass whose fields are arrays, or named tuples of them."""
    arrays = {}
    for name, value in vars(table).items():
        if isinstance(value, np.ndarray):
            arrays[name] = [value]
        else:
            arrays |= {f"{name}.{part}": [array] for part, array in value._asdict().items()}
    return arrays


def assembled(kind: Any, arrays: Mapping[str, Array]) -> Any:
    """The reverse of `flattened`."""
    values = {}
    for name, group in get_type_hints(kind).items():
        if name in arrays:
            values[name] = arrays[name]
        else:
            values[name] = group(*(arrays[f"{name}.{part}"] for part in group._fields))
    return kind(**values)


def write_arrays(
    folder: Path, facts: Mapping[str, Any], arrays: Mapping[str, Sequence[Array]]
) -> None:
    """Store each name's parts as one array, joined along the first axis."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid.uuid4().hex}.draft"
    try:
        with draft.open("wb") as file:
            contents = {"format": FORMAT, "facts": facts, "arrays": list(arrays)}
            file.write(json.dumps(contents).encode() + b"\n")
            for parts in arrays.values():
                _write_record(file, parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / FILE_NAME)
    finally:
        draft.unlink(missing_ok=True)


def map_arrays(folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The facts, and every array mapped copy-on-write: changing one never changes the file."""
    path = folder / FILE_NAME
    with path.open("rb") as file:
        try:
            contents = json.loads(file.readline(4096))
            if contents["format"] != FORMAT:
                raise ValueError(f"its format is {contents['format']}, not {FORMAT}")
            return contents["facts"], {name: _map_record(file) for name in contents["arrays"]}
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedIndexError(f"{path} is cut off or is not an index: {error}") from error


def _write_record(file: BinaryIO, parts: Sequence[Array]) -> None:
    file.write(bytes(-file.tell() % npy.ARRAY_ALIGN))
    shape = (sum(map(len, parts)), *parts[0].shape[1:])
    header = {"descr": parts[0].dtype.str, "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(file, header)
    for part in parts:
        file.write(np.ascontiguousarray(part).data)


def _map_record(file: BinaryIO) -> Array:
    file.seek(-file.tell() % npy.ARRAY_ALIGN, os.SEEK_CUR)
    npy.read_magic(file)
    shape, _, dtype = npy.read_array_header_1_0(file)
    if dtype.kind not in "fiub":
        raise ValueError(f"it holds an array of {dtype}")
    start = file.tell()
    if 0 in shape:
        return np.zeros(shape, dtype)
    size = math.prod(shape) * dtype.itemsize
    # A scan may read a line past its last row, so that much of the next record is mapped too.
    spare = min(_LINE_BYTES, max(os.fstat(file.fileno()).st_size - start - size, 0))
    mapped = np.asarray(np.memmap(file, np.uint8, "c", start, size + spare))
    file.seek(start + size)
    return mapped[:size].view(dtype).reshape(shape)
