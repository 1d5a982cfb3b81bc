"""The VSN beside the Gaussian prior, its candidates, and how long a start takes.

    python -m benchmarks.vsn command DATA --held-out PARTICIPANT ...
    python -m benchmarks.vsn ablations|masks|cameras|candidates|start DATA

DATA has images/, masks/ and, for `command` and `masks`, frames.csv. Only `masks` trains on masks.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps

from benchmarks.vsn_scoring import HEADER, Example, max_f_and_ap, read_examples, show, shrink
from nearplane.media.images import open_upright
from nearplane.vision.arrays import Floats
from nearplane.vision.backbone import Backbone
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.pathways import pathway_inputs
from nearplane.vision.prior import FIRST_PERSON
from nearplane.vision.proposals import propose, seed_mask
from nearplane.vision.settings import BackboneSettings
from nearplane.vision.teaching import Lesson, TaughtVsn, teach
from nearplane.vision.vsn import MAX_TRAINING_FRAMES, Recipe, Vsn, fit_vsn, to_pixel_map

Encoded = dict[Example, EncodedFrame]

ABLATIONS = {
    "The VSN": Recipe(),
    "Initial round only": Recipe(max_alternations=0),
    "Two visual pathways": Recipe(spatial=(False, False)),
    "Two spatial pathways": Recipe(spatial=(True, True)),
    "Prior at the centre": Recipe(prior=replace(FIRST_PERSON, centre=(0.5, 0.5))),
}


def cropped(*shares: float) -> Callable[[Image.Image], Image.Image]:
    return lambda image: image.crop(np.multiply(shares, image.size * 2).round().tolist())


CAMERAS = {
    "Left-handed": ImageOps.mirror,
    "On the chest, with the hands in the middle": cropped(0.19, 0.42, 1, 1),
    "Tilted up, with the hands at the edge": cropped(0, 0, 0.92, 0.9),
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


def masks(encoded: Encoded, held_out: Sequence[str]) -> None:
    """Taught by the other participants' masks, and scored on the held-out ones'."""
    scored = [example for example in encoded if example.participant in held_out]
    lessons = [Lesson.of_mask(f, e.mask) for e, f in encoded.items() if e not in scored]
    vsn = fit_vsn(sample_as_a_project_does(list(encoded.values())))

    def measure(network: Vsn | TaughtVsn) -> tuple[float, float, float]:
        maps, ious = [], []
        for example in scored:
            frame, truth = encoded[example], example.mask
            maps.append(
                shrink(to_pixel_map(frame, network.piece_importance(frame, frame.affinity())))
            )
            seed = seed_mask(frame, network, truth.shape[::-1])
            ious.append((seed & truth).sum() / (seed | truth).sum())
        return *max_f_and_ap(maps, scored), np.mean(ious)

    def row(name: str, networks: Iterable[Vsn | TaughtVsn]) -> None:
        figures = np.array([measure(network) for network in networks])
        cells = [*figures.mean(axis=0), figures[:, 1].min()]
        print(f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |", flush=True)

    print("| Masks seen | Max F | AP | The seed's mean IoU | Lowest AP |\n" + "|---" * 5 + "|")
    row("None", [vsn])
    for count in (2, 5, 20, 100):
        samples = (random.Random(seed).sample(lessons, count) for seed in range(3))
        row(f"{count}", (teach(vsn, sample, lambda: None) for sample in samples))
    for rounds in (1, 5):
        row(
            f"All {len(lessons)}, from scratch, {rounds} round(s)",
            [from_scratch(vsn, lessons, rounds)],
        )


def from_scratch(vsn: Vsn, lessons: Sequence[Lesson], rounds: int) -> TaughtVsn:
    torch.manual_seed(0)
    student = Vsn(len(lessons[0].frame.vector))
    inputs = torch.cat([pathway_inputs(lesson.frame) for lesson in lessons])
    for pathway in (student.visual, student.spatial) * rounds:
        pathway.learn(inputs, [lesson.target for lesson in lessons], pause=lambda: None)
    return TaughtVsn(vsn, student, share=1)


def cameras(examples: Sequence[Example]) -> None:
    """Other cameras, simulated by mirroring and cropping a third of the frames."""
    backbone = Backbone(BackboneSettings(), os.process_cpu_count() or 1)
    print(HEADER)
    for name, change in CAMERAS.items():
        seen = [replace(e, mask=np.asarray(change(Image.fromarray(e.mask)))) for e in examples[::3]]
        frames = backbone.encode([change(open_upright(example.image)) for example in seen])
        vsn = fit_vsn(frames)
        x, y, _ = vsn.anchor.tolist()
        maps = {e: shrink(vsn.importance(frame)) for e, frame in zip(seen, frames, strict=True)}
        show(f"{name}: prior at ({x:.2f}, {y:.2f})", maps)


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
    backbone = Backbone(BackboneSettings(), os.process_cpu_count() or 1)
    frames = backbone.encode([open_upright(example.image) for example in examples])
    return dict(zip(examples, frames, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", choices=["command", "ablations", "masks", "cameras", "candidates", "start"]
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", nargs="+", default=["P03", "P06", "P07"])
    options = parser.parse_args()
    examples = read_examples(options.data)
    match options.part:
        case "command":
            command(examples, options.held_out)
        case "ablations":
            ablations(encode(examples))
        case "masks":
            masks(encode(examples), options.held_out)
        case "cameras":
            cameras(examples)
        case "candidates":
            candidates(encode(examples))
        case "start":
            start(examples)


if __name__ == "__main__":
    main()
