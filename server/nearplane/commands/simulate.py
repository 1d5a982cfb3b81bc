"""`nearplane simulate`: what active selection would save on a set that is already labelled."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from nearplane.errors import InvalidInputError
from nearplane.media.discovery import IGNORE_MARKER
from nearplane.named_paths import require
from nearplane.settings import Settings
from nearplane.simulation import sources
from nearplane.simulation.describing import describe_classes, describe_masks
from nearplane.simulation.held_out import split
from nearplane.simulation.labelled import LabelledSet
from nearplane.simulation.methods import Method
from nearplane.simulation.plot import plot_curves
from nearplane.simulation.study import Curve, Plan, Saving, Study, savings
from nearplane.vision.settings import BackboneSettings
from nearplane_hashing.index import EXACT_ROWS

_DEFAULT_LABELS = 20


def run(
    path: Path,
    out: Path,
    *,
    masks: Path | None,
    labels: Sequence[str],
    budget: int,
    batch: int,
    positives: int,
    repeats: int,
    seed: int,
    textbook: bool,
) -> None:
    """Writes `simulation.json` and `simulation.png` to `out`, and prints the savings."""
    plan = Plan(budget, batch, positives, repeats, seed)
    labelled, held_out = split(read_labelled(path, masks, out, labels), seed)
    label_ids = choose_labels(labelled, held_out, labels, plan)
    methods: list[Method] = ["hashed", "exact", "random"]
    if textbook:
        methods.insert(2, "textbook")
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Simulating", total=len(methods) * len(label_ids) * repeats)
        study = Study(labelled, held_out, label_ids, plan, lambda: progress.advance(task))
        curves = {method: study.curve_of(method) for method in methods}
    saved = {method: savings(curves[method], curves["random"]) for method in methods[:-1]}
    figures: dict[str, Any] = {
        "unit": "frame" if labelled.segment.rows_are_frames else "region",
        "pool_frames": len(labelled.truth),
        "held_out_frames": len(held_out.truth),
        "labels": [labelled.label_names[label_id] for label_id in label_ids],
        "plan": asdict(plan),
        "curves": {method: asdict(curve) for method, curve in curves.items()},
        "savings": {method: list(map(asdict, found)) for method, found in saved.items()},
    }
    (out / "simulation.json").write_text(json.dumps(figures, indent=2) + "\n")
    subject = f"mean of {len(label_ids)} labels" if label_ids[1:] else figures["labels"][0]
    title = f"Simulated labelling of {len(labelled.truth):,} frames: {subject}"
    plot_curves(curves, title, out / "simulation.png")
    console = Console(markup=False, highlight=False)
    console.print(savings_table(saved, curves["random"], title))
    if len(labelled.segment.row_vectors) <= EXACT_ROWS:
        console.print("The index scans a pool this small whole, so hashing changes nothing here.")
    console.print(f"Wrote simulation.json and simulation.png to {out}", soft_wrap=True)


def read_labelled(
    path: Path, masks: Path | None, out: Path, labels: Sequence[str] = ()
) -> LabelledSet:
    """Describes the set, once the `labels` are known to be in it. `out` keeps the vectors."""
    require(path)
    if masks is None and (path / "images").is_dir() and (path / "masks").is_dir():
        path, masks = path / "images", path / "masks"
    if masks:
        drawn = sources.read_masks(path, masks)
        _prepare(out, set[str]().union(*drawn.values()), labels)
        return describe_masks(drawn, BackboneSettings(model=Settings().backbone))
    classes = sources.read_class_folders(path) if path.is_dir() else sources.read_csv(path)
    _prepare(out, set[str]().union(*classes.values()), labels)
    return describe_classes(classes, BackboneSettings(model=Settings().backbone), out)


def choose_labels(
    labelled: LabelledSet, held_out: LabelledSet, names: Sequence[str], plan: Plan
) -> list[int]:
    """The named labels, or an even spread of those that have enough positives."""
    needed = plan.positives + 1
    usable = {
        name: label_id
        for label_id, name in labelled.label_names.items()
        if (name in names or not names)
        and len(labelled.holding(label_id)) >= needed
        and held_out.holding(label_id)
    }
    scarce = ", ".join(sorted(set(names) - usable.keys()))
    if scarce or not usable:
        raise InvalidInputError(
            f"Too few pictures hold {scarce or 'any label'}: "
            f"a label needs {needed} in the pool and one among the frames held out"
        )
    label_ids = list(usable.values())
    count = len(label_ids) if names else min(len(label_ids), _DEFAULT_LABELS)
    return [label_ids[(2 * n + 1) * len(label_ids) // (2 * count)] for n in range(count)]


def savings_table(saved: Mapping[Method, Sequence[Saving]], random: Curve, title: str) -> Table:
    """The audit answers and the saving are those of the product's own way, `hashed`."""
    table = Table(title=Text(title), caption="AP: average precision on the frames held out")
    precisions = [f"AP\n{method}" for method in [*saved, "random"]]
    for heading in ("Labels", "Audit\nanswers", *precisions, "Random\nneeds", "Saving"):
        table.add_column(heading, justify="right")
    for hashed, *others in zip(*saved.values(), strict=False):
        over = "" if hashed.random_reached_it else "over "
        table.add_row(
            f"{hashed.labels:,}",
            f"{hashed.audit_answers:,.0f}",
            *(f"{each.average_precision:.3f}" for each in (hashed, *others)),
            f"{np.interp(hashed.labels, random.labels, random.average_precision):.3f}",
            f"{over}{hashed.random_labels:,}",
            f"{over}{hashed.times_fewer:.1f}x",
        )
    return table


def _prepare(out: Path, present: set[str], wanted: Sequence[str]) -> None:
    if not present:
        raise InvalidInputError("No picture has a label: give class folders, a CSV file or --masks")
    if unknown := sorted(set(wanted) - present):
        some = ", ".join(sorted(present)[:10])
        raise InvalidInputError(f"No picture has the label {unknown[0]!r}. Labels include {some}")
    if not out.is_dir():
        out.mkdir(parents=True)
        (out / IGNORE_MARKER).touch()  # Or a later run could take the plot for a picture.
