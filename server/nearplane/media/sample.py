"""A pool to try nearplane on, cut from the photos that scikit-image and scikit-learn ship."""

import random
from importlib.resources import files
from pathlib import Path

from PIL import Image, ImageEnhance

SAMPLE_LABELS = ("cat", "cup", "motorcycle", "flower", "rocket")

# Each photo's file, and the box (left, top, right, bottom, as shares) that every crop meets.
_PHOTOS = {
    "cat": ("skimage", "data/chelsea.png", (0.3, 0.3, 0.7, 0.7)),
    "cup": ("skimage", "data/coffee.png", (0.3, 0.1, 0.7, 0.7)),
    "motorcycle": ("skimage", "data/motorcycle_left.png", (0.25, 0.25, 0.8, 0.8)),
    "flower": ("sklearn", "datasets/images/flower.jpg", (0.3, 0.25, 0.68, 0.8)),
    "rocket": ("skimage", "data/rocket.jpg", (0.46, 0.3, 0.55, 0.9)),
    "astronaut": ("skimage", "data/astronaut.png", (0.3, 0.1, 0.6, 0.5)),
    "temple": ("sklearn", "datasets/images/china.jpg", (0.15, 0.2, 0.5, 0.7)),
    "coins": ("skimage", "data/coins.png", (0.4, 0.4, 0.6, 0.6)),
    "photographer": ("skimage", "data/camera.png", (0.25, 0.15, 0.6, 0.6)),
    "clock": ("skimage", "data/clock_motion.png", (0.45, 0.45, 0.55, 0.55)),
}
_CROP_SIZE = (640, 480)


def write_sample(folder: Path, crops_per_photo: int = 30) -> None:
    """Writes `<subject>/<number>.jpg`, the same each time. Files that exist are left alone."""
    for subject, (package, resource, heart) in _PHOTOS.items():
        with files(package).joinpath(resource).open("rb") as file:
            photo = Image.open(file).convert("RGB")
        (folder / subject).mkdir(parents=True, exist_ok=True)
        for number in range(crops_per_photo):
            if not (target := folder / subject / f"{number:03d}.jpg").exists():
                partial = target.with_suffix(".partial")
                _crop(photo, heart, random.Random(f"{subject}{number}")).save(
                    partial, "JPEG", quality=90
                )
                partial.replace(target)


def _crop(photo: Image.Image, heart: tuple[float, ...], chance: random.Random) -> Image.Image:
    aspect = _CROP_SIZE[0] / _CROP_SIZE[1]
    width = min(photo.width, photo.height * aspect) * chance.uniform(0.45, 1)
    height = width / aspect
    left = chance.uniform(heart[0], heart[2]) * photo.width - width * chance.uniform(0.3, 0.7)
    top = chance.uniform(heart[1], heart[3]) * photo.height - height * chance.uniform(0.3, 0.7)
    left, top = max(min(left, photo.width - width), 0), max(min(top, photo.height - height), 0)
    box = (left, top, min(left + width, photo.width), min(top + height, photo.height))
    crop = photo.resize(_CROP_SIZE, Image.Resampling.LANCZOS, box)
    if chance.random() < 0.5:
        crop = crop.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    for quality in (ImageEnhance.Brightness, ImageEnhance.Color):
        crop = quality(crop).enhance(chance.uniform(0.75, 1.2))
    return crop
