"""Frames saved in a region project, over many splits, since one small split is mostly chance.

    python -m benchmarks.labels_regions FRAMES --cache DIR [--splits 30]

FRAMES has `images/` and `masks/`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from nearplane.commands.simulate import read_labelled
from nearplane.simulation.held_out import split
from nearplane.simulation.study import Curve, Plan, Study, savings


def mean_curve(curves: list[Curve]) -> Curve:
    precisions = np.mean([curve.average_precision for curve in curves], axis=0)
    return replace(curves[0], average_precision=precisions.tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--splits", type=int, default=30)
    options = parser.parse_args()

    labelled = read_labelled(options.frames, None, options.cache)
    studies = [
        Study(*split(labelled, seed), [1], Plan(100, batch=10, positives=2, repeats=1, seed=seed))
        for seed in range(options.splits)
    ]
    active = mean_curve([study.curve_of("hashed") for study in studies])
    random = mean_curve([study.curve_of("random") for study in studies])
    print("| Frames | AP | Random picks' AP | Random picks need | Saving |")
    for saving, by_chance in zip(savings(active, random), random.average_precision, strict=False):
        print(
            f"| {saving.labels} | {saving.average_precision:.3f} | {by_chance:.3f} "
            f"| {saving.random_labels} | {saving.times_fewer:.1f}x |"
        )
    print(f"All {random.labels[-1]} frames give {random.average_precision[-1]:.3f}.")


if __name__ == "__main__":
    main()
