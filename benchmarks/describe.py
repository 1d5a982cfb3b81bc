"""Describing frames, file to vector, beside a plain transformers float32 loop.

    python -m benchmarks.describe speed PICTURES [--count N] [--enlarge MEGAPIXELS]
    python -m benchmarks.describe accuracy CLASS_FOLDERS [--count N]

Both sides get the same files, resolution and cores.
"""

import argparse
import io
import itertools
import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC

from nearplane.media.copies import copy_of_file
from nearplane.media.discovery import find_media
from nearplane.media.images import open_upright
from nearplane.vision.arrays import Floats, fit_area, unit_rows
from nearplane.vision.backbone import Backbone
from nearplane.vision.network import find_model, to_pixels
from nearplane.vision.settings import BackboneSettings

Describe = Callable[[Sequence[Path]], Floats]

TOGETHER = 16
ROUNDS = 3
FEWEST_EXAMPLES = 3


class Describers:
    def __init__(self, settings: BackboneSettings, threads: int) -> None:
        torch.set_num_threads(threads)
        transformers.logging.disable_progress_bar()
        self._model = transformers.AutoModel.from_pretrained(find_model(settings.model)).eval()
        self._backbone = Backbone(settings, threads)
        self._readers = ThreadPoolExecutor(threads)

    @torch.inference_mode()
    def plain(self, paths: Sequence[Path], batch: int = 1) -> Floats:
        """A batch needs one shape, so it takes that of its first picture."""
        patch_px, vectors = self._model.config.patch_size, []
        for files in chunks(paths, batch):
            images = [Image.open(path).convert("RGB") for path in files]
            grid = fit_area(images[0].size, self._backbone.settings.frame_px // patch_px)
            size = (grid[0] * patch_px, grid[1] * patch_px)
            pixels = np.concatenate([to_pixels(image.resize(size)) for image in images])
            vectors.append(self._model(torch.from_numpy(pixels)).pooler_output.numpy())
        return np.concatenate(vectors)

    def ours(self, paths: Sequence[Path]) -> Floats:
        return self._describe(paths, Image.open)

    def ours_with_copy(self, paths: Sequence[Path]) -> Floats:
        """An import first makes the JPEG that browsers are sent."""
        return self._describe(paths, lambda path: Image.open(io.BytesIO(copy_of_file(path).jpeg)))

    def _describe(self, paths: Sequence[Path], read: Callable[[Path], Image.Image]) -> Floats:
        batches = (list(self._readers.map(read, files)) for files in chunks(paths, TOGETHER))
        return np.concatenate([self._backbone.describe_frames(images) for images in batches])


def chunks(paths: Sequence[Path], size: int) -> list[Sequence[Path]]:
    return [paths[start : start + size] for start in range(0, len(paths), size)]


def speed(describers: Describers, paths: Sequence[Path]) -> None:
    methods: dict[str, Describe] = {
        "Plain loop": describers.plain,
        f"Plain loop, batches of {TOGETHER}": lambda files: describers.plain(files, TOGETHER),
        "nearplane": describers.ours,
        "nearplane, making the browser's copy first": describers.ours_with_copy,
    }
    seconds: dict[str, list[float]] = {name: [] for name in methods}
    for describe in methods.values():
        describe(paths[:4])
    for _, (name, describe) in itertools.product(range(ROUNDS), methods.items()):
        start = time.perf_counter()
        describe(paths)
        seconds[name].append((time.perf_counter() - start) / len(paths))
    print("| Method | ms a picture | Speed |\n|---|---|---|")
    for name, times in seconds.items():
        ratio = np.median(seconds["Plain loop"]) / np.median(times)
        print(f"| {name} | {np.median(times) * 1e3:.1f} | {ratio:.2f}x |")


def accuracy(describers: Describers, paths: Sequence[Path]) -> None:
    classes = np.array([path.parent.name for path in paths])
    start = time.perf_counter()
    exact = describers.plain(paths)
    middle = time.perf_counter()
    ours = describers.ours_with_copy(paths)
    print(f"Plain loop {middle - start:.1f} s, nearplane {time.perf_counter() - middle:.1f} s")
    cosines = (unit_rows(exact) * unit_rows(ours)).sum(axis=1)
    print(f"Cosine to float32: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    exact_ap, our_ap = class_aps(exact, classes), class_aps(ours, classes)
    error = np.std(our_ap - exact_ap, ddof=1) / len(our_ap) ** 0.5
    print(
        f"Mean AP of {len(our_ap)} classes: float32 {exact_ap.mean():.4f}, nearplane "
        f"{our_ap.mean():.4f} (standard error of the difference {error:.4f})"
    )


def class_aps(vectors: Floats, classes: np.ndarray) -> np.ndarray:
    """Each class's AP, from an SVM trained on half the pictures and scored on the rest, in turn."""
    rows = unit_rows(vectors - vectors.mean(axis=0))
    half = np.arange(len(rows)) % 2 == 0

    def score(truth: np.ndarray, train: np.ndarray) -> float:
        svm = LinearSVC(class_weight="balanced", random_state=0).fit(rows[train], truth[train])
        return average_precision_score(truth[~train], svm.decision_function(rows[~train]))

    truths = [classes == name for name in np.unique(classes)]
    usable = [t for t in truths if min(t[half].sum(), t[~half].sum()) >= FEWEST_EXAMPLES]
    return np.array([(score(truth, half) + score(truth, ~half)) / 2 for truth in usable])


def enlarge(path: Path, megapixels: float, target: Path) -> Path:
    """A stand-in for a camera's photo. Grain gives the file a photo's size and decoding cost."""
    image = open_upright(path)
    size = fit_area(image.size, round(megapixels**0.5 * 1000))
    grain = Image.effect_noise(size, 40).convert("RGB")
    Image.blend(image.resize(size), grain, 0.1).save(target, quality=90)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "accuracy"])
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--count", type=int, default=128)
    parser.add_argument("--enlarge", type=float, metavar="MEGAPIXELS")
    parser.add_argument("--px", type=int, default=BackboneSettings().frame_px)
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    options = parser.parse_args()

    found = [file.path for file in find_media(options.pictures) if file.kind == "image"]
    paths = random.Random(0).sample(found, min(options.count, len(found)))
    describers = Describers(BackboneSettings(frame_px=options.px), options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        if options.enlarge:
            targets = (Path(scratch, f"{number}.jpg") for number in itertools.count())
            paths = [enlarge(path, options.enlarge, next(targets)) for path in paths]
        (speed if options.part == "speed" else accuracy)(describers, paths)


if __name__ == "__main__":
    main()
