"""Writes and reads a model as JSON and safetensors, neither of which can hold code."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from nearplane.errors import InvalidInputError, describe_validation
from nearplane.named_paths import require
from nearplane.portable.model import FORMAT, Card, PortableModel

_CARD, _WEIGHTS = "model.json", "weights.safetensors"
_ARRAYS = ("centre", "w", "b", "earlier_frames", "earlier_vsns")
_MAX_FILE_BYTES = 1_000_000_000


def to_zip(model: PortableModel) -> bytes:
    arrays = {name: np.ascontiguousarray(getattr(model, name)) for name in _ARRAYS}
    files = {
        _CARD: model.card.model_dump_json(indent=2).encode(),
        _WEIGHTS: safetensors.numpy.save(arrays),
        **{_vsn_file(vsn_id): weights for vsn_id, weights in model.vsns.items()},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # Undated, so that one model is always the same bytes.
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


def load_model(path: Path) -> PortableModel:
    """From the zip, or from a folder that it was unpacked into."""
    require(path)
    try:
        card = _card(_read(path, _CARD))
        arrays = safetensors.numpy.load(_read(path, _WEIGHTS))
        vsns = {vsn_id: _read(path, _vsn_file(vsn_id)) for vsn_id in card.vsns}
        if missing := [name for name in _ARRAYS if name not in arrays]:
            raise ValueError(f"{_WEIGHTS} lacks {missing[0]}")
        centre, w, b, earlier_frames, earlier_vsns = (arrays[name] for name in _ARRAYS)
        return _checked(PortableModel(card, centre, w, b, vsns, earlier_frames, earlier_vsns))
    except ValidationError as error:
        cause = f"{_CARD}: {describe_validation(error.errors())}"
    except Exception as error:  # zipfile, zlib and safetensors raise many types on damage.
        cause = str(error)
    raise InvalidInputError(f"{path} cannot be read as a nearplane model: {cause}")


def _vsn_file(vsn_id: int) -> str:
    return f"vsn-{vsn_id}.safetensors"


def _read(path: Path, name: str) -> bytes:
    if path.is_dir():
        if not (path / name).is_file():
            raise ValueError(f"it holds no {name}")
        return (path / name).read_bytes()
    with zipfile.ZipFile(path) as archive:
        # Zipping the unpacked folder again puts the files one level down.
        found = [each for each in archive.infolist() if each.filename.split("/")[-1] == name]
        if len(found) != 1:
            raise ValueError(f"it holds {'more than one' if found else 'no'} {name}")
        if found[0].file_size > _MAX_FILE_BYTES:
            raise ValueError(f"{name} is over the limit of {_MAX_FILE_BYTES // 10**6:,} MB")
        return archive.read(found[0])


def _card(content: bytes) -> Card:
    fields = json.loads(content)
    if isinstance(fields, dict) and fields.get("format", FORMAT) != FORMAT:
        raise ValueError(f"it has format {fields['format']!r}. Upgrade nearplane to use it.")
    return Card.model_validate(fields)


def _checked(model: PortableModel) -> PortableModel:
    card, labels = model.card, len(model.card.labels)
    if (model.w.shape, model.b.shape) != ((labels, *model.centre.shape), (labels,)):
        raise ValueError(f"{_WEIGHTS} does not have one row for each of the {labels} labels")
    if not all(np.isfinite(array).all() for array in (model.centre, model.w, model.b)):
        raise ValueError(f"{_WEIGHTS} holds numbers that are not finite")
    lacks_one = not np.isin(model.earlier_vsns, card.vsns).all()
    if lacks_one or bool(card.vsns) != (card.unit == "region"):
        raise ValueError(f"{_CARD} does not list the VSNs that the model needs")
    for weights in model.vsns.values():
        safetensors.numpy.load(weights)
    return model
