"""Chooses among SAM's four masks, and makes the chosen one obey the clicks."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from nearplane.vision.arrays import Floats, Mask
from nearplane.vision.fields import Field
from nearplane.vision.prompts import Click
from nearplane.vision.sam import Guess

_CLEAR, _WHOLE = 0, 1  # Places in SAM's list.
_DISOBEYING_COST = 0.3
_PUSH_WIDTH = 0.05  # Of the root of the mask's area.
_PUSHED_TO = 1.5
_SPECK = 0.015  # Of the mask's area.
_KEPT_FAR_AWAY = 0.5
_MENDED_SHARE, _LARGEST_MEND = 0.8, 0.2


def whole_object(guesses: Sequence[Guess], click: Click) -> Field:
    """For a first click. SAM itself rates a part highest, but people mean the whole thing.

    A whole that has spilled into its surroundings has a soft edge, or runs along the frame's.
    One that falls into separate parts is rather a group of things.
    """
    areas = [np.clip((guess.field.logits > 0).mean(), 1e-5, 0.5) for guess in guesses]

    def score(place: int) -> float:
        field, likely_iou = guesses[place]
        logits = field.logits
        larger = min(np.log(areas[place] / areas[_CLEAR]), 2)
        crispness = (logits > 1).sum() / ((logits > -1).sum() + 1)
        rim = np.mean([logits[[1, -2]] > 0, logits.T[[1, -2]] > 0])
        preference = (
            0.5 * larger + crispness - 2 * rim - 2 * _detached(logits > 0) + 0.3 * (place == _WHOLE)
        )
        return float(likely_iou + preference - _disobeyed(field, [click]))

    return guesses[max(range(len(guesses)), key=score)].field


def obedient(guesses: Sequence[Guess], clicks: Sequence[Click], like: Field | None = None) -> Field:
    """The likeliest mask that agrees with the clicks and, if given, with a mask of its shape."""

    def score(guess: Guess) -> float:
        likeness = iou(guess.field, like) if like else 0
        return guess.likely_iou + likeness - _DISOBEYING_COST * _disobeyed(guess.field, clicks)

    return max(guesses, key=score).field


def tidied(field: Field) -> Field:
    """Without specks and pinholes, which each would cost a click or a stroke."""
    logits = field.logits
    largest_speck = _SPECK * np.count_nonzero(logits > 0)
    for sign in (np.float32(1), np.float32(-1)):
        parts, _ = ndimage.label(sign * logits > 0)
        is_speck = (np.bincount(parts.ravel()) < largest_speck)[parts] & (parts > 0)
        logits = np.where(is_speck, -sign, logits)
    return Field(field.box, logits)


def iou(one: Field, other: Field) -> float:
    """Of two fields with the same cells."""
    inside, also = one.logits > 0, other.logits > 0
    return int((inside & also).sum()) / max(1, int((inside | also).sum()))


def pushed(field: Field, click: Click) -> Field:
    """The field, bent around a click that it does not clearly obey."""
    sign = 1 if click.include else -1
    agreement = sign * field.at(click.x, click.y)
    if agreement > _PUSHED_TO / 3:
        return field
    width = max(1.5, _PUSH_WIDTH * _span(field))
    bump: Floats = np.exp(-(field.distances(click.x, click.y) ** 2) / (2 * width**2))
    return Field(field.box, field.logits + np.float32(sign * (_PUSHED_TO - agreement)) * bump)


def steadied(field: Field, earlier: Field, click: Click) -> Field:
    """For a late click, which is about one place: far from it, the mask moves less."""
    before = earlier.over(field.box, len(field.logits))
    apart = field.distances(click.x, click.y) / (_span(field) + 1)
    kept = _KEPT_FAR_AWAY * (1 - np.exp(-2 * apart**2))
    return mended(
        Field(field.box, field.logits + kept * (before.logits - field.logits)), before, click
    )


def mended(field: Field, before: Field, click: Click) -> Field:
    """People click in the middle of a mistake, so it reaches most of the way to the old outline."""
    sign, distances = np.float32(1 if click.include else -1), field.distances(click.x, click.y)
    to_outline = float(distances[sign * before.logits > 0].min(initial=np.inf))
    radius = min(_MENDED_SHARE * to_outline, _LARGEST_MEND * _span(before))
    if radius <= 1:
        return field
    return Field(
        field.box, sign * np.maximum(sign * field.logits, np.minimum(radius - distances, 4))
    )


def _detached(mask: Mask) -> float:
    """The share of a mask that lies outside its largest part."""
    sizes = np.bincount(ndimage.label(mask)[0][mask], minlength=1)
    return float(1 - (sizes.max() + 1) / (sizes.sum() + 1))


def _span(field: Field) -> float:
    """The root of the mask's area, in cells."""
    return float(np.sqrt(np.count_nonzero(field.logits > 0)))


def _disobeyed(field: Field, clicks: Sequence[Click]) -> int:
    return sum((field.at(x, y) > 0) != include for x, y, include in clicks)
