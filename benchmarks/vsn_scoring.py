"""Scores importance maps against masks, with all frames' pixels pooled at 96 x 96."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from sklearn.metrics import precision_recall_curve

from nearplane.vision.arrays import Floats, Mask, cell_centres, coverage, resize_map
from nearplane.vision.prior import gaussian

SIZE = (96, 96)
GAUSSIAN = gaussian(cell_centres(*SIZE), (0.6, 0.75), 0.15).reshape(SIZE)
HEADER = "| | Frames | Max F | Prior's | Ratio | AP | Prior's | Ratio |\n" + "|---" * 8 + "|"


@dataclass(frozen=True, eq=False)
class Example:
    image: Path
    mask: Mask
    participant: str

    @property
    def small_mask(self) -> Mask:
        return coverage(self.mask, SIZE) >= 0.5

    def is_tidy(self) -> bool:
        """Whether the mask is one compact piece, as those made from good tracks tend to be."""
        mask = self.small_mask
        parts = np.bincount(ndimage.label(mask)[0][mask], minlength=1)
        outline = (mask & ~ndimage.binary_erosion(mask)).sum()
        return bool(parts.max() > 0.85 * mask.sum() and outline < 4.6 * mask.sum() ** 0.5)


def read_examples(folder: Path) -> list[Example]:
    """`images/` and `masks/` match by stem. An optional `frames.csv` has stem and participant."""
    participants = {}
    if (table := folder / "frames.csv").exists():
        rows = csv.DictReader(table.read_text().splitlines())
        participants = {row["stem"]: row["participant"] for row in rows}
    masks = {path.stem: path for path in (folder / "masks").iterdir()}
    return [
        Example(
            image,
            np.asarray(Image.open(masks[image.stem]).convert("L")) > 128,
            participants.get(image.stem, ""),
        )
        for image in sorted((folder / "images").iterdir())
    ]


def shrink(importance: Floats) -> Floats:
    return resize_map(importance, SIZE)


def max_f_and_ap(maps: Sequence[Floats], examples: Sequence[Example]) -> tuple[float, float]:
    truth = np.stack([example.small_mask for example in examples]).ravel()
    precision, recall, _ = precision_recall_curve(truth, np.stack(maps).ravel())
    f_scores = 2 * precision * recall / (precision + recall + 1e-12)
    return float(f_scores.max()), float(-np.diff(recall) @ precision[:-1])


def show(name: str, maps: dict[Example, Floats]) -> None:
    ours = max_f_and_ap([*maps.values()], [*maps])
    prior = max_f_and_ap([GAUSSIAN] * len(maps), [*maps])
    cells = [f"{a:.3f} | {b:.3f} | {a / b:.2f}x" for a, b in zip(ours, prior, strict=True)]
    print(f"| {name} | {len(maps)} | {' | '.join(cells)} |", flush=True)
