"""`nearplane seed-masks`: importance maps for a folder of images, with no labels or server."""

import os
import random
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from nearplane.errors import InvalidInputError, UnreadableMediaError
from nearplane.media.discovery import IGNORE_MARKER, MediaFile, find_media
from nearplane.media.images import open_upright
from nearplane.named_paths import require
from nearplane.settings import Settings
from nearplane.vision.arrays import Size, resize_map
from nearplane.vision.backbone import Backbone
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.settings import BackboneSettings, default_threads
from nearplane.vision.vsn import fit_vsn

_TRAINING_FRAMES = 512


def run(path: Path, out: Path, train: Path | None) -> None:
    """Fits the VSN on a sample of `path` and `train`, and writes a map for each image in `path`."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    images = _find_images(path, console)
    extra = _find_images(train, console) if train else []
    inputs = _own_first(images, extra)
    targets = {file: out / name for file, name in zip(images, _map_names(images), strict=True)}
    _refuse_overwrites(list(targets.values()), inputs)
    _make_folder(out, scanned=[path, train or path])
    threads = default_threads()
    backbone = Backbone(BackboneSettings(model=Settings().backbone), threads)
    sample: dict[MediaFile, tuple[EncodedFrame, Size]] = {}
    failed: set[MediaFile] = set()

    def encode(file: MediaFile) -> tuple[EncodedFrame, Size] | None:
        try:
            image = open_upright(file.path)
        except UnreadableMediaError as error:
            console.print(f"Skipped {file.name}: {error}")
            failed.add(file)
            return None
        return backbone.encode([image])[0], image.size

    def write(file: MediaFile) -> None:
        if file not in failed and (encoded := sample.get(file) or encode(file)):
            frame, size = encoded
            levels = (resize_map(vsn.importance(frame), size) * 255).round().astype(np.uint8)
            _write_map(Image.fromarray(levels), targets[file])

    # Work is shared out by picture, so numeric libraries need no threads of their own.
    with (
        Progress(console=console) as bars,
        ThreadPoolExecutor(threads) as pool,
        threadpool_limits(1),
    ):
        wanted = min(len(inputs), _TRAINING_FRAMES)
        reading, unread = bars.add_task("Reading", total=wanted), iter(inputs)
        while files := list(islice(unread, wanted - len(sample))):
            for file, encoded in zip(files, pool.map(encode, files), strict=True):
                if encoded:
                    sample[file] = encoded
                    bars.advance(reading)
        if failed.issuperset(images):
            raise InvalidInputError(f"No image in {path} can be read")
        bars.update(reading, total=len(sample))

        learning = bars.add_task("Learning", total=1)
        vsn = fit_vsn(
            [frame for frame, _ in sample.values()],
            on_progress=lambda share: bars.update(learning, completed=share),
        )
        writing = bars.add_task("Writing", total=len(images))
        for _ in pool.map(write, images):
            bars.advance(writing)

    written = [file for file in images if file not in failed]
    for file in written:
        if targets[file] != out / f"{file.path.stem}.png":
            name = targets[file].relative_to(out).as_posix()
            console.print(f"{file.name} shares its stem with another image, so its map is {name}")
    console.print(f"Wrote {len(written):,} of {len(images):,} maps to {out}")


def _find_images(root: Path, console: Console) -> list[MediaFile]:
    require(root)
    files = list(find_media(root, on_error=lambda error: console.print(f"Skipped: {error}")))
    images = [file for file in files if file.kind == "image"]
    if videos := len(files) - len(images):
        console.print(f"Skipped {videos:,} video(s) in {root}: seed-masks reads only images")
    if not images:
        raise InvalidInputError(f"{root} holds no images")
    return images


def _own_first(images: Sequence[MediaFile], extra: Sequence[MediaFile]) -> list[MediaFile]:
    """The order to sample in: the images to be mapped, shuffled, then the others, shuffled."""
    own = {file.path.resolve() for file in images}
    others = [file for file in extra if file.path.resolve() not in own]
    chance = random.Random(0)
    return chance.sample(images, len(images)) + chance.sample(others, len(others))


def _map_names(images: Sequence[MediaFile]) -> list[str]:
    """`<stem>.png`, or the image's whole name plus `.png` where stems repeat."""
    # Case is ignored, since it is on the usual macOS and Windows disks.
    stems = Counter(file.path.stem.casefold() for file in images)
    taken = {stem for stem, count in stems.items() if count == 1}
    names = []
    for file in images:
        name = file.path.stem
        if stems[name.casefold()] > 1:
            name = file.name
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
        names.append(f"{name}.png")
    return names


def _refuse_overwrites(targets: Sequence[Path], inputs: Sequence[MediaFile]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        status = path.stat()
        return status.st_dev, status.st_ino

    originals = {identity(file.path) for file in inputs if file.path.exists()}
    for target in targets:
        if os.path.exists(target) and identity(target) in originals:  # noqa: PTH110 (never raises)
            raise InvalidInputError(f"{target} is one of the input images: choose another --out")


def _make_folder(out: Path, scanned: Sequence[Path]) -> None:
    if out.is_dir():
        return
    try:
        out.mkdir(parents=True)
    except OSError as error:
        raise InvalidInputError(f"The folder {out} cannot be made: {error.strerror}") from error
    if any(out.resolve().is_relative_to(root.resolve()) for root in scanned):
        (out / IGNORE_MARKER).touch()  # Or the next run would take these maps for images.


def _write_map(levels: Image.Image, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        levels.save(target, format="PNG", compress_level=1)
    except OSError as error:
        raise InvalidInputError(f"{target} cannot be written: {error.strerror}") from error
