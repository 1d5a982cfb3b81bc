import json
import shutil

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from nearplane.cli import app
from nearplane.errors import InvalidInputError


def simulate(path, out, *options):
    arguments = ["simulate", str(path), "--out", str(out), *map(str, options)]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    return json.loads((out / "simulation.json").read_text()), printed


def test_class_folders_and_their_csv_file_give_the_same_figures_and_a_plot(photos, tmp_path):
    pictures, out = shutil.copytree(photos, tmp_path / "pictures"), tmp_path / "out"
    (pictures / "cat/broken.jpg").write_bytes(b"not a picture")
    options = ["--label", "cat", "--label", "cup", "--budget", 20, "--textbook"]
    figures, printed = simulate(pictures, out, *options)
    assert "broken.jpg" in printed
    assert (figures["pool_frames"], figures["held_out_frames"]) == (84, 36)
    assert list(figures["curves"]) == ["hashed", "exact", "textbook", "random"]
    assert figures["curves"]["hashed"]["labels"] == [10, 15, 20]
    assert figures["curves"]["hashed"]["average_precision"][-1] > 0.9
    assert figures["curves"]["random"]["labels"][-1] == 84
    with Image.open(out / "simulation.png") as plot:
        assert plot.size == (1200, 750)

    rows = [f"{p.parent.name}/{p.name},{p.parent.name}" for p in pictures.glob("*/*.jpg")]
    (pictures / "labels.csv").write_text("\n".join(["file,label", *rows]))
    from_csv, printed = simulate(pictures / "labels.csv", out, *options)
    assert from_csv["savings"] == figures["savings"]
    assert "Describing" not in printed  # The vectors were kept.


def write_masked(photos, folder, count):
    """Photos with a red disc somewhere, which is what each mask holds."""
    rng, (rows, columns) = np.random.default_rng(0), np.mgrid[:120, :160]
    for name in ("images", "masks"):
        (folder / name).mkdir()
    for number, path in enumerate(sorted(photos.glob("*/00[01].jpg"))[:count]):
        disc = np.hypot(columns - rng.integers(40, 120), rows - rng.integers(40, 80)) < 22
        pixels = np.array(Image.open(path).resize((160, 120)))
        pixels[disc] = (255, 0, 0)
        Image.fromarray(pixels).save(folder / f"images/{number}.png")
        Image.fromarray(disc).save(folder / f"masks/{number}.png")


def test_masks_simulate_a_region_project(photos, tmp_path):
    write_masked(photos, tmp_path, 16)
    figures, _ = simulate(tmp_path, tmp_path / "out", "--budget", 10, "--batch", 4)
    assert (figures["unit"], figures["labels"]) == ("region", ["important"])
    assert figures["curves"]["hashed"]["average_precision"][-1] > 0.7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label", "Cat"], "No picture has the label 'Cat'. Labels include astronaut"),
        (["--budget", 5], "less than the 10 labels"),
        (["--batch", 0], "at least 1"),
        (["--masks", "no-such-folder"], "share a stem"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(photos, tmp_path, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        simulate(photos, tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
