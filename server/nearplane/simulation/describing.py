"""Describes a labelled set's pictures as an import would."""

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import track

from nearplane.active.judgement import JudgedObject, Judgement
from nearplane.active.segment import Segment
from nearplane.errors import InvalidInputError, UnreadableMediaError
from nearplane.media.images import open_upright
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.sources import Classes, Masks
from nearplane.vision.arrays import Mask
from nearplane.vision.backbone import Backbone
from nearplane.vision.proposals import propose
from nearplane.vision.rows import describe_mask
from nearplane.vision.settings import BackboneSettings, default_threads
from nearplane.vision.vsn import MAX_TRAINING_FRAMES, fit_vsn

_TOGETHER = 16
_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def describe_classes(classes: Classes, settings: BackboneSettings, cache: Path) -> LabelledSet:
    """The vectors are kept in the folder `cache`, for as long as no picture changes."""
    paths = list(classes)
    file = cache / f"vectors-{_fingerprint(paths, settings)}.npz"
    if not file.exists():
        places, vectors = zip(*_each(paths, _backbone(settings).describe_frames), strict=True)
        cache.mkdir(parents=True, exist_ok=True)
        Segment.of_frames(np.array(places), np.array(vectors)).save(file.with_suffix(".partial"))
        file.with_suffix(".partial").replace(file)
    stored = Segment.load(file)
    return LabelledSet.of_classes(
        stored.frame_vectors, [classes[paths[place]] for place in stored.frame_ids]
    )


def describe_masks(masks: Masks, settings: BackboneSettings) -> LabelledSet:
    backbone, paths = _backbone(settings), list(masks)
    random.Random(0).shuffle(paths)  # The VSN learns from the first ones.
    names = sorted({name for files in masks.values() for name in files})
    label_ids = {name: number for number, name in enumerate(names, 1)}
    truth, frame_vectors, row_vectors = {}, [], []
    encoded = _each(
        paths,
        lambda images: list(zip(backbone.encode(images), [i.size for i in images], strict=True)),
    )
    first = list(islice(encoded, MAX_TRAINING_FRAMES))
    vsn = fit_vsn([frame for _, (frame, _) in first])
    for place, (frame, size) in chain(first, encoded):
        proposals = propose(frame, vsn)
        drawn = {name: _read_mask(file, size) for name, file in masks[paths[place]].items()}
        objects = tuple(
            JudgedObject(
                label_ids[name],
                None,
                describe_mask(frame, mask),
                *proposals.candidates.overlaps(mask),
            )
            for name, mask in drawn.items()
            if mask.any()
        )
        row_iou = proposals.candidates.mutual_iou()
        truth[place + 1] = Judgement(place + 1, frozenset(label_ids.values()), objects, row_iou)
        frame_vectors.append(frame.vector)
        row_vectors.append(proposals.vectors)
    counts = np.array([len(rows) for rows in row_vectors])
    segment = Segment(np.array([*truth]), np.array(frame_vectors), counts, np.vstack(row_vectors))
    return LabelledSet(segment, dict(enumerate(names, 1)), truth)


def _backbone(settings: BackboneSettings) -> Backbone:
    return Backbone(settings, threads=default_threads())


def _each[Described](
    paths: Sequence[Path], describe: Callable[[list[Image.Image]], Iterable[Described]]
) -> Iterator[tuple[int, Described]]:
    """Each readable picture's place in `paths`, and its description."""
    read_any = False
    for start in track(range(0, len(paths), _TOGETHER), "Describing", console=_console):
        images = {}
        for place, path in enumerate(paths[start : start + _TOGETHER], start):
            try:
                images[place] = open_upright(path)
                read_any = True
            except UnreadableMediaError as error:
                _console.print(f"Skipped {path}: {error}")
        yield from zip(images, describe(list(images.values())), strict=True)
    if not read_any:
        raise InvalidInputError("None of the pictures can be read")


def _read_mask(file: Path, size: tuple[int, int]) -> Mask:
    try:
        image = open_upright(file)
    except UnreadableMediaError as error:
        raise InvalidInputError(f"{file}: {error}") from error
    if image.size != size:
        raise InvalidInputError(f"The mask {file} is {image.size} pixels, and its picture {size}")
    levels = np.asarray(image).max(axis=2)
    mask: Mask = levels > levels.max() // 2
    return mask


def _fingerprint(paths: Sequence[Path], settings: BackboneSettings) -> str:
    states = [(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr((settings, states)).encode()).hexdigest()[:16]
