"""Answers a list of clicks, going on from the answer to the same list less its last click.

A request holds every click, so what is remembered here only saves time, and SAM's soft edges.
"""

import threading
from dataclasses import dataclass, replace

import numpy as np
from cachetools import LRUCache

from nearplane import masks
from nearplane.segmenting.messages import Segment
from nearplane.segmenting.views import Views
from nearplane.vision.arrays import Mask
from nearplane.vision.clicks import Clicker, as_hint
from nearplane.vision.fields import Box, Field
from nearplane.vision.prompts import Click, Prompt
from nearplane.vision.sam import ZOOM_PX, Sam, View

_CACHE_BYTES = 16_000_000


@dataclass(frozen=True)
class Trail:
    """Where some clicks have led. With a `field` SAM owns the mask; without, a click edits it."""

    prompt: Prompt
    counts: str | None
    is_seed: bool = False  # Nobody has chosen any part of it, so a click elsewhere replaces it.
    field: Field | None = None
    anchors: tuple[Click, ...] = ()  # They stand in for the seed that it grew from.
    final: bool = True


_Asked = tuple[int, str | None, Prompt]
_Given = tuple[int, str | None]


class Trails:
    def __init__(self, sam: Sam, views: Views) -> None:
        self._sam, self._views = sam, views
        self._lock = threading.Lock()
        self._known: LRUCache[_Asked | _Given, Trail] = LRUCache(_CACHE_BYTES, _size)

    def follow(self, work: Segment, whole: View) -> Trail:
        prompt = work.prompt
        if (trail := self._recall((work.frame.id, work.counts, prompt))) and (
            trail.final or work.quick
        ):
            return trail
        trail = self._start(work, prompt)
        last = len(prompt.clicks)
        for count in range(min(len(trail.prompt.clicks) + 1, last), last + 1):
            waits = count == last and not work.quick
            step = _Step(self._sam, self._views, work, whole, waits)
            trail = step.take(trail, replace(prompt, clicks=prompt.clicks[:count]))
        with self._lock:
            self._known[work.frame.id, work.counts, prompt] = trail
            # A mask that only got a new outline is still a seed, or still the caller's own.
            outlined = Trail(prompt, trail.counts, work.is_seed)
            self._known[work.frame.id, trail.counts] = outlined if prompt == Prompt() else trail
        return trail

    def _start(self, work: Segment, prompt: Prompt) -> Trail:
        """Clients send either the mask that they began with, or the last one that they got."""
        earlier = [replace(prompt, clicks=prompt.clicks[:n]) for n in range(len(prompt.clicks))]
        for before in reversed(earlier):
            if before != Prompt() and (trail := self._recall((work.frame.id, work.counts, before))):
                return trail
        given = self._recall((work.frame.id, work.counts))
        if given and given.prompt in (*earlier, prompt):
            return given
        return Trail(Prompt(), work.counts, work.is_seed)

    def _recall(self, key: _Asked | _Given) -> Trail | None:
        with self._lock:
            return self._known.get(key)


class _Step:
    """One click. Unless it `waits`, it zooms only where an encoding is at hand."""

    def __init__(self, sam: Sam, views: Views, work: Segment, whole: View, waits: bool) -> None:
        self._views, self._work, self._waits = views, work, waits
        self._clicker = Clicker(sam, whole, self._zoom)
        self._final = True

    def take(self, trail: Trail, prompt: Prompt) -> Trail:
        clicker, anchors = self._clicker, trail.anchors
        if trail.field or trail.counts is None:
            field = clicker.finish(replace(prompt, clicks=anchors + prompt.clicks), trail.field)
            return self._owned(prompt, field, anchors)
        mask = masks.decode({"size": list(clicker.size[::-1]), "counts": trail.counts})
        if prompt.box:
            hint = None if trail.is_seed else as_hint(Field.of_mask(mask))
            return self._owned(prompt, clicker.finish(prompt, hint))
        if not prompt.clicks:
            return self._owned(prompt, clicker.polish(Field.of_mask(mask)))
        click = prompt.clicks[-1]
        is_obeyed = mask[int(click.y), int(click.x)] == click.include
        # A first click inside a mask can only ask for a better outline of the same thing.
        asks_anew = trail.is_seed or not mask.any() or (is_obeyed and len(self._work.clicks) == 1)
        if click.include and asks_anew:
            return self._owned(prompt, *clicker.from_guess(Field.of_mask(mask), prompt.clicks))
        edited = mask if is_obeyed else clicker.edit(mask, prompt.clicks)
        return Trail(prompt, _counts(edited, prompt), trail.is_seed, final=self._final)

    def _owned(self, prompt: Prompt, field: Field, anchors: tuple[Click, ...] = ()) -> Trail:
        counts = _counts(field.mask(self._clicker.size), prompt)
        return Trail(prompt, counts, False, field, anchors, self._final)

    def _zoom(self, window: Box) -> View | None:
        if self._waits:
            return self._views.part(self._work.frame, window, ZOOM_PX).result()
        view = self._views.ready(self._work.frame, window, ZOOM_PX)
        self._final = self._final and view is not None
        return view


def _counts(mask: Mask, prompt: Prompt) -> str:
    """Whatever the model thinks, the pixel that was clicked last does as it was told."""
    mask = np.asfortranarray(mask)
    for x, y, include in prompt.clicks[-1:]:
        mask[int(y), int(x)] = include
    return masks.encode(mask)["counts"]


def _size(trail: Trail) -> int:
    return 1000 + 2 * len(trail.counts or "") + (trail.field.logits.nbytes if trail.field else 0)
