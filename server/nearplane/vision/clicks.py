"""Turns clicks and boxes into masks: first on the whole frame, then zoomed in on the object."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import ndimage

from nearplane.vision.arrays import Mask, Size
from nearplane.vision.fields import SURE, Box, Field
from nearplane.vision.guesses import iou, mended, obedient, pushed, steadied, tidied, whole_object
from nearplane.vision.prompts import Click, Prompt
from nearplane.vision.sam import Sam, View

_ZOOM_MARGIN = 1.4
_SMALLEST_ZOOM_PX = 96
_FIRST_ZOOM_AREA, _LATER_ZOOM_AREA = 0.2, 0.7  # Shares of the frame under which a zoom pays.
_WHOLE_WEIGHT = 0.4  # Beside the zoomed view, which sees more detail and less context.
_SAME_THING = 0.15  # The share of the smaller of two masks that they have in common.
_LATE_CLICK = 3


@dataclass(frozen=True)
class Clicker:
    """Works on one frame. `zoom` encodes a part of it, or gives None if there is no time to."""

    sam: Sam
    whole: View
    zoom: Callable[[Box], View | None]

    @property
    def size(self) -> Size:
        return int(self.whole.box.right), int(self.whole.box.bottom)

    def draft(self, prompt: Prompt, earlier: Field | None) -> Field:
        """The cheap pass. `earlier` is the result before the last click."""
        guesses = self.sam.decode(self.whole, prompt.clicks, prompt.box, earlier)
        if earlier is None and prompt.box is None and len(prompt.clicks) == 1:
            return whole_object(guesses, prompt.clicks[0])
        return obedient(guesses, prompt.clicks)

    def finish(self, prompt: Prompt, earlier: Field | None) -> Field:
        return self._refined(self.draft(prompt, earlier), prompt, earlier)

    def _refined(self, field: Field, prompt: Prompt, earlier: Field | None) -> Field:
        """`field` is the draft for this prompt."""
        around = field.bounds()
        for x, y, include in prompt.clicks:
            if include:
                around = Box(x, y, x, y).joined(around or Box(x, y, x, y))
        if earlier and around and prompt.clicks and prompt.clicks[-1].include:
            around = around.joined(earlier.bounds() or around)
        view = self._closer(around, _LATER_ZOOM_AREA if earlier else _FIRST_ZOOM_AREA)
        if view:
            coarse = field.over(view.box, view.cells)
            guesses = self.sam.decode(view, prompt.clicks, prompt.box, earlier or coarse)
            fine = obedient(guesses, prompt.clicks, like=coarse)
            logits = _WHOLE_WEIGHT * coarse.logits + (1 - _WHOLE_WEIGHT) * fine.logits
            field = Field(view.box, logits)
        if len(prompt.clicks) <= 1:
            field = tidied(field)
        elif earlier and len(prompt.clicks) >= _LATE_CLICK:
            field = steadied(field, earlier, prompt.clicks[-1])
        return reduce(pushed, prompt.clicks, field)

    def polish(self, rough: Field) -> Field:
        """The object that a rough mask marks, with SAM's outline. Failing that, the mask itself."""
        if (around := rough.bounds()) is None:
            return rough
        anchor, like = _anchor(rough, []), rough.over(self.whole.box, self.whole.cells)
        for prompt, least_iou in ((Prompt((anchor,)), 0.4), (Prompt((anchor,), around), 0.5)):
            if iou(draft := self.draft(prompt, None), like) >= least_iou:
                return self._refined(draft, prompt, None)
        return rough

    def from_guess(self, guess: Field, clicks: Sequence[Click]) -> tuple[Field, tuple[Click, ...]]:
        """For a click that includes, on a mask that nobody chose: grows it if the click is on the
        same thing, and else replaces it. Also returns the clicks that stand in for the guess."""
        fresh = self.draft(Prompt((clicks[-1],)), None)
        inside, guessed = fresh.logits > 0, guess.over(fresh.box, len(fresh.logits)).logits > 0
        if (inside & guessed).sum() <= _SAME_THING * min(inside.sum(), guessed.sum()):
            prompt = Prompt(tuple(clicks))
            if len(clicks) == 1:
                return self._refined(fresh, prompt, None), ()
            return self.finish(prompt, fresh), ()
        anchor = _anchor(guess, clicks)
        return self.finish(Prompt((anchor, *clicks)), as_hint(guess)), (anchor,)

    def edit(self, mask: Mask, clicks: Sequence[Click]) -> Mask:
        """Adds or removes the part under the last click. Every other pixel stays as it is."""
        click, before = clicks[-1], Field.of_mask(mask)
        spot = Box(click.x, click.y, click.x, click.y)
        view = self._closer(spot.joined(before.box), _LATER_ZOOM_AREA) or self.whole
        clicks = [_anchor(before, clicks), *clicks]
        before = before.over(view.box, view.cells)
        after = pushed(
            obedient(self.sam.decode(view, clicks, None, as_hint(before)), clicks), click
        )
        part = _changed_part(before, mended(after, before, click), click).mask(self.size)
        return mask | part if click.include else mask & ~part

    def _closer(self, around: Box | None, largest: float) -> View | None:
        if around is None:
            return None
        window = zoom_window(around, self.size)
        return self.zoom(window) if window.area < largest * self.whole.box.area else None


def as_hint(field: Field) -> Field:
    """Given a mask as certain, SAM would hardly change it."""
    return Field(field.box, field.logits / np.float32(10))


def zoom_window(around: Box, size: Size) -> Box:
    """Its size and place come in steps, so that the next click can mostly reuse its encoding."""
    starts, ends = [], []
    for low, high, limit in zip(around[:2], around[2:], size, strict=True):
        wanted = _ZOOM_MARGIN * max(high - low, around.width / 2, around.height / 2)
        length = min(
            limit, int(2 ** (math.ceil(3 * math.log2(max(wanted, _SMALLEST_ZOOM_PX))) / 3))
        )
        step = length / 10
        starts.append(
            int(np.clip(round((low + high - length) / 2 / step) * step, 0, limit - length))
        )
        ends.append(starts[-1] + length)
    return Box(*starts, *ends)


def _anchor(field: Field, clicks: Sequence[Click]) -> Click:
    """A click deep in the mask and far from any that excludes. SAM ignores a mask without one."""
    depth = ndimage.distance_transform_edt(np.pad(field.logits > field.logits.max() / 2, 1))
    depth = depth[1:-1, 1:-1]
    for click in clicks:
        if not click.include:
            depth = depth * field.distances(click.x, click.y)
    place = np.add(np.unravel_index(depth.argmax(), depth.shape), 0.5) / depth.shape
    box = field.box
    return Click(box.left + place[1] * box.width, box.top + place[0] * box.height, True)


def _changed_part(before: Field, after: Field, click: Click) -> Field:
    """What `after` has changed in the click's direction, as far as it hangs on to the click."""
    sign = np.float32(1 if click.include else -1)
    changed = (sign * after.logits > 0) & (sign * before.logits <= 0)
    column, row = (min(int(cell), len(changed) - 1) for cell in after.to_cells(click.x, click.y))
    # Two outlines of one thing differ by slivers, which would lead all the way around it.
    solid = ndimage.binary_opening(changed, iterations=2)
    parts, _ = ndimage.label(solid if solid[row, column] else changed)
    near = ndimage.binary_dilation((parts == parts[row, column]) & (parts > 0), iterations=3)
    return Field(after.box, np.where(near, sign * after.logits, np.float32(-SURE)))
