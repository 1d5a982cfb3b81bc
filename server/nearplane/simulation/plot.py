"""Draws the learning curves."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from nearplane.simulation.methods import Method
from nearplane.simulation.study import Curve

# Okabe and Ito's colours. The dashes keep two curves apart where they coincide.
_LINES: dict[Method, tuple[str, str, str]] = {
    "hashed": ("Near the boundary, by the index", "#0072B2", "-"),
    "exact": ("Near the boundary, by exact scan", "#E69F00", "--"),
    "textbook": ("Near the boundary, by textbook H-Hash", "#CC79A7", "-."),
    "random": ("At random", "#666666", "-"),
}


def plot_curves(curves: Mapping[Method, Curve], title: str, file: Path) -> None:
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for method, curve in curves.items():
        name, colour, dashes = _LINES[method]
        axes.plot(
            curve.labels, curve.average_precision, label=name, color=colour, ls=dashes, marker="."
        )
    axes.set(xscale="log", xlabel="Frames labelled, audit answers apart")
    axes.set_ylabel("Average precision on held-out frames")
    axes.set_title(title, parse_math=False)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    axes.legend(title="How frames are chosen", loc="lower right")
    figure.savefig(file, dpi=150)
