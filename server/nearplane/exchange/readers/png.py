"""PNG masks: black and white, or maps of classes, with or without maps of objects."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nearplane import masks
from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import Bundle, File
from nearplane.exchange.geometry import open_png, pasted_mask, size_mismatch
from nearplane.exchange.rasters import PLAIN_FOLDERS, VOC_COLOURS, VOC_FOLDERS, VOID
from nearplane.exchange.readers.classes import Classes, Colour, find_classes
from nearplane.exchange.records import Document, Picture, Shape, Size, is_background
from nearplane.exchange.runs import Runs, runs_of

_ROLES = {
    folder.lower(): role
    for folders in (VOC_FOLDERS, PLAIN_FOLDERS)
    for role, folder in folders._asdict().items()
}
_VOC_CLASSES = (
    "background aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse "
    "motorbike person pottedplant sheep sofa train tvmonitor"
)
_VOC_VALUES = {colour: value for value, colour in enumerate(VOC_COLOURS)}
_MID_GREY = 128  # In a black and white mask, it marks a doubtful border.


@dataclass
class Maps:
    """The files of one picture."""

    classes: File | None = None
    objects: File | None = None
    covered: dict[int, File] = field(default_factory=dict)


def place_of(bundle: Bundle, file: File) -> tuple[str, str] | None:
    """The file's role and its picture's name, if it lies in a folder of masks."""
    parts = [bundle.title, *file.stem.split("/")]
    for depth, folder in enumerate(parts[:-1]):
        if depth and folder.lower() in ("images", "jpegimages"):
            break
        if role := _ROLES.get(folder.lower()):
            return role, "/".join(parts[1:depth] + parts[depth + 1 :])
    return None


def is_voc(bundle: Bundle, file: File) -> bool:
    return VOC_FOLDERS.classes.lower() in f"{bundle.title}/{file.folder}".lower()


def read(document: Document, files: list[File]) -> None:
    for name, picture in pictures_of(document, files).items():
        picture.names = list(dict.fromkeys([name, name.removesuffix("_mask")]))
        document.pictures.append(picture)


def pictures_of(document: Document, files: list[File]) -> dict[str, Picture]:
    found: defaultdict[str, Maps] = defaultdict(Maps)
    for file in files:
        role, name = place_of(document.bundle, file) or ("classes", file.stem)
        owner, _, number = name.rpartition("/")
        if role != "covered":
            setattr(found[name], role, file)
        elif number.isdecimal():
            found[owner].covered[int(number)] = file
    in_voc = any(is_voc(document.bundle, file) for file in files)
    classes = _classes(document, in_voc)
    document.declare(classes.names.values())
    pictures = {}
    for name, maps in found.items():
        if maps.classes:
            shapes = partial(_shapes, maps.classes, maps, classes, in_voc)
            pictures[name] = Picture([name], shapes, file=maps.classes.name)
        else:
            document.left_out.add("A map of objects needs its map of classes", name)
    return pictures


def _classes(document: Document, in_voc: bool) -> Classes:
    """Without the background, which is 0."""
    if document.given_classes:
        listed = Classes(dict(enumerate(document.given_classes)))
    elif found := find_classes(document.bundle):
        listed = next(iter(found.values()))
    elif in_voc:
        listed = Classes(dict(enumerate(_VOC_CLASSES.split())))
    elif document.only_label:
        listed = Classes({0: document.only_label})
    else:
        raise InvalidInputError(
            "PNG masks do not name their classes. Add classes.txt, or give each class as a "
            "`label`, in order."
        )
    first = listed.names.get(0, "background")
    shift = 0 if first.lower() == "background" or is_background(first) else 1
    return Classes(
        {value + shift: name for value, name in listed.names.items() if value + shift},
        {colour: value + shift for colour, value in listed.colours.items()},
    )


def _shapes(file: File, maps: Maps, classes: Classes, in_voc: bool, size: Size) -> Iterator[Shape]:
    image = _opened(content := file.bytes(), size)
    # Most of a map is background. In colour, that need not be black.
    if (window := image.getbbox() if len(image.getbands()) == 1 else (0, 0, *size)) is None:
        return
    if len(classes.names) == 1 and not (in_voc or maps.objects):
        if (white := _white(image.crop(window))).any():
            yield Shape(next(iter(classes.names.values())), pasted_mask(white, *window[:2], size))
        return
    owners = kinds = _values(image.crop(window), classes.colours)
    if maps.objects and (other := maps.objects.bytes()) != content:
        owners = _values(_opened(other, size).crop(window), {})
    runs = runs_of(kinds, owners, *window[:2], size)
    if VOID not in classes.names and (is_void := runs.kinds == VOID).any():
        if not in_voc and is_void.all():
            raise InvalidInputError("It is black and white, so give the one `label` that it shows")
        runs = Runs(*(values[~is_void] for values in runs))

    def shape(kind: int, mask: masks.Rle) -> Shape:
        if kind not in classes.names:
            raise InvalidInputError(f"The value {kind} has no name in the list of classes")
        return Shape(classes.names[kind], mask, is_traced=masks.area(mask) > 0)

    if maps.objects:
        for number in sorted({*_present(runs.owners), *maps.covered}):
            if number in maps.covered:  # Its pixels hold its class.
                covered = _opened(maps.covered[number].bytes(), size)
                whole = _values(covered.crop(window), classes.colours)
                yield shape(int(whole.max()), pasted_mask(whole > 0, *window[:2], size))
            else:
                own = runs.owners == number
                areas = np.bincount(runs.kinds, own * (runs.ends - runs.starts))
                yield shape(int(areas.argmax()), runs.mask(own, size))
        runs.kinds[runs.owners > 0] = 0
    for kind in _present(runs.kinds):
        yield shape(kind, runs.mask(runs.kinds == kind, size))


def _opened(content: bytes, size: Size) -> Image.Image:
    if (image := open_png(content, size)).size != size:
        raise size_mismatch(Size(*image.size), size)
    return image


def _present(values: NDArray[Any]) -> list[int]:
    return [value for value in np.bincount(values.ravel()).nonzero()[0].tolist() if value]


def _white(image: Image.Image) -> NDArray[np.bool_]:
    values = np.asarray(image)
    if values.ndim == 3:
        *colours, alpha = np.moveaxis(np.asarray(image.convert("RGBA")), 2, 0)
        values = alpha if alpha.min() == 0 else np.max(colours, axis=0)
    if len(present := _present(values)) <= 1:
        return np.asarray(values > 0)
    if present[-1] == 255 and image.mode != "P":
        return np.asarray(values > _MID_GREY)
    if present[1:] == [VOID]:
        return np.asarray(values == present[0])
    raise InvalidInputError("It holds several classes. Add classes.txt, or give each as a `label`.")


def _values(image: Image.Image, colours: dict[Colour, int]) -> NDArray[Any]:
    if len(image.getbands()) == 1:
        return np.array(image, np.uint16)
    pixels = np.asarray(image.convert("RGB"))
    if not colours and (pixels == pixels[..., :1]).all():
        return pixels[..., 0].astype(np.uint16)
    packed, places = np.unique(pixels @ np.array([65536, 256, 1]), return_inverse=True)
    known = {(0, 0, 0): 0, VOC_COLOURS[VOID]: VOID} | (colours or _VOC_VALUES)
    present = [tuple(int(each).to_bytes(3)) for each in packed]
    if unknown := [colour for colour in present if colour not in known]:
        raise InvalidInputError(f"The colour {unknown[0]} is not in labelmap.txt or VOC's palette")
    return np.array([known[colour] for colour in present], np.uint16)[places]
