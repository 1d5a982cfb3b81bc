"""The VSN beside the Gaussian prior, its candidates, and how long a start takes.

    python -m benchmarks.vsn command DATA --held-out PARTICIPANT ...
    python -m benchmarks.vsn ablations|candidates|start DATA

DATA has images/, masks/ and, for the first two, frames.csv. Only the row "Supervised" sees masks.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.vsn_scoring import HEADER, Example, read_examples, show, shrink
from nearplane.media.images import open_upright
from nearplane.vision.arrays import Floats, coverage
from nearplane.vision.backbone import Backbone
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.pathways import pathway_inputs
from nearplane.vision.prior import FIRST_PERSON
from nearplane.vision.proposals import propose
from nearplane.vision.settings import BackboneSettings
from nearplane.vision.vsn import MAX_TRAINING_FRAMES, Recipe, Vsn, fit_vsn

Encoded = dict[Example, EncodedFrame]

ABLATIONS = {
    "The VSN": Recipe(),
    "Initial round only": Recipe(max_alternations=0),
    "Two visual pathways": Recipe(spatial=(False, False)),
    "Two spatial pathways": Recipe(spatial=(True, True)),
    "Prior at the centre": Recipe(prior=replace(FIRST_PERSON, centre=(0.5, 0.5))),
}


def command(examples: Sequence[Example], held_out: Sequence[str]) -> None:
    """Runs `nearplane seed-masks` on the held-out participants, with the others as `--train`."""
    scored = [example for example in examples if example.participant in held_out]
    with tempfile.TemporaryDirectory() as scratch:
        path, train, out = (Path(scratch, name) for name in ("path", "train", "out"))
        path.mkdir()
        train.mkdir()
        for example in examples:
            shutil.copy(example.image, path if example in scored else train)
        arguments = ["seed-masks", path, "--out", out, "--train", train]
        subprocess.run([sys.executable, "-m", "nearplane", *arguments], check=True)
        maps = {
            example: shrink(np.asarray(Image.open(out / f"{example.image.stem}.png"), np.float32))
            for example in scored
        }
    print(HEADER)
    show(", ".join(held_out), maps)
    show("Of those, masks in one compact piece", {e: m for e, m in maps.items() if e.is_tidy()})
    for name in held_out:
        show(name, {e: m for e, m in maps.items() if e.participant == name})


def ablations(encoded: Encoded) -> None:
    def maps(vsn: Vsn, examples: Sequence[Example]) -> dict[Example, Floats]:
        return {example: shrink(vsn.importance(encoded[example])) for example in examples}

    frames = list(encoded.values())
    print(HEADER)
    for name, recipe in ABLATIONS.items():
        show(name, maps(fit_vsn(frames, recipe=recipe), [*encoded]))
    for count in (MAX_TRAINING_FRAMES, 32):
        sample = random.Random(0).sample(frames, count)
        show(f"Trained on {count} frames", maps(fit_vsn(sample), [*encoded]))

    names = sorted({example.participant for example in encoded})
    supervised = {}
    for scored in (names[::2], names[1::2]):
        vsn = supervise({e: f for e, f in encoded.items() if e.participant not in scored})
        supervised |= maps(vsn, [example for example in encoded if example.participant in scored])
    show("Supervised, on the other half of the participants' masks", supervised)


def supervise(encoded: Encoded) -> Vsn:
    """A yardstick for how much the masks allow: the VSN, taught on by true masks."""
    vsn = fit_vsn(list(encoded.values()))
    inputs = torch.cat([pathway_inputs(frame) for frame in encoded.values()])
    targets = [coverage(e.mask, f.attention.shape[::-1]).ravel() for e, f in encoded.items()]
    torch.manual_seed(0)
    for pathway in (vsn.visual, vsn.spatial):
        pathway.learn(inputs, targets, pause=lambda: None)
    return vsn


def candidates(encoded: Encoded) -> None:
    vsn = fit_vsn(sample_as_a_project_does(list(encoded.values())))
    ious = [propose(f, vsn).candidates.overlaps(e.mask)[0] for e, f in encoded.items()]
    seeds, best = np.array([(each[0], each.max()) for each in ious]).T
    tidy = np.array([example.is_tidy() for example in encoded])
    print("| | Frames | A candidate at IoU 0.5 | The seed at IoU 0.5 | The seed's mean IoU |")
    print("|---" * 5 + "|")
    for name, chosen in (("All", tidy | ~tidy), ("Masks in one compact piece", tidy)):
        shares = f"{np.mean(best[chosen] >= 0.5):.0%} | {np.mean(seeds[chosen] >= 0.5):.0%}"
        print(f"| {name} | {chosen.sum()} | {shares} | {seeds[chosen].mean():.2f} |")


def start(examples: Sequence[Example]) -> None:
    """What a region project does before its first task."""
    began = time.perf_counter()
    encoded = encode(sample_as_a_project_does(examples))
    fitting = time.perf_counter()
    vsn = fit_vsn(list(encoded.values()))
    proposing = time.perf_counter()
    for example, frame in encoded.items():
        propose(frame, vsn).candidates.mask(0, example.mask.shape[::-1])
    ended = time.perf_counter()
    print(
        f"{len(encoded)} frames in {ended - began:.1f} s: load and encode {fitting - began:.1f}, "
        f"fit {proposing - fitting:.1f}, propose {ended - proposing:.1f}"
    )


def sample_as_a_project_does(items: Sequence) -> list:
    return random.Random(0).sample(items, min(len(items), MAX_TRAINING_FRAMES))


def encode(examples: Sequence[Example]) -> Encoded:
    backbone = Backbone(BackboneSettings(), os.cpu_count() or 1)
    frames = backbone.encode([open_upright(example.image) for example in examples])
    return dict(zip(examples, frames, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["command", "ablations", "candidates", "start"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", nargs="+", default=["P03", "P06", "P07"])
    options = parser.parse_args()
    examples = read_examples(options.data)
    match options.part:
        case "command":
            command(examples, options.held_out)
        case "ablations":
            ablations(encode(examples))
        case "candidates":
            candidates(encode(examples))
        case "start":
            start(examples)


if __name__ == "__main__":
    main()
