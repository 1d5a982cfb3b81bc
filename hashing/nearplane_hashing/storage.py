"""The saved index: one file of consecutive `.npy` records, so that one rename publishes it."""

import json
import os
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from nearplane_hashing.arrays import Array

FILE_NAME = "index.bin"
FORMAT = "nearplane-index-1"


class DamagedIndexError(ValueError):
    """A saved index that is cut off, or is not an index that this version reads."""


def write_arrays(folder: Path, arrays: Mapping[str, Sequence[Array]]) -> None:
    """Store each name's parts as one array, joined along the first axis."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid.uuid4().hex}.draft"
    try:
        with draft.open("wb") as file:
            file.write(json.dumps({"format": FORMAT, "arrays": list(arrays)}).encode() + b"\n")
            for parts in arrays.values():
                _write_record(file, parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / FILE_NAME)
    finally:
        draft.unlink(missing_ok=True)


def map_arrays(folder: Path) -> dict[str, Array]:
    """Map every array copy-on-write: changing one never changes the file."""
    path = folder / FILE_NAME
    with path.open("rb") as file:
        try:
            contents = json.loads(file.readline(4096))
            if contents["format"] != FORMAT:
                raise ValueError(f"its format is {contents['format']}, not {FORMAT}")
            return {name: _map_record(file) for name in contents["arrays"]}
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
    array = np.asarray(np.memmap(file, dtype, "c", start, shape))
    file.seek(start + array.nbytes)
    return array
