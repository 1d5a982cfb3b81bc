import numpy as np
import pytest
from PIL import Image

from nearplane.commands.seed_masks import run
from nearplane.errors import InvalidInputError, NotFoundError
from tests.support.media import exif_jpeg, noise
from tests.support.server import run_cli


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def maps_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.png")}


def test_the_command_maps_each_image_upright_and_none_of_the_training_ones(scenes, tmp_path):
    (picture, mask), *others = scenes(5, (0.6, 0.72))
    path = write(tmp_path / "path", {"é 한글 #1%.JPG": exif_jpeg(picture, 6)})
    files = {f"{number}.jpg": exif_jpeg(other, 1) for number, (other, _) in enumerate(others)}
    train, out = write(tmp_path / "train", files), tmp_path / "new" / "out"
    ended = run_cli("seed-masks", path, "--out", out, "--train", train)
    assert ended.returncode == 0, ended.stderr
    assert maps_in(out) == {"é 한글 #1%.png"}
    written = Image.open(out / "é 한글 #1%.png")
    assert (written.mode, written.size) == ("L", picture.size)
    levels = np.asarray(written)
    assert levels[mask].mean() > 100 > 20 > levels[~mask].mean()


def test_shared_stems_and_a_bad_file_lose_no_map(tmp_path, capsys):
    files = {"a/1.jpg": noise(0), "a/1.png": noise(1, format="PNG"), "b/2.jpg": noise(2)}
    write(tmp_path, {**files, "cut.jpg": noise(3)[:300], ".DS_Store": b"x"})
    for _ in range(2):  # The second run must not take the first one's maps for images.
        run(tmp_path, tmp_path / "out", None)
        assert maps_in(tmp_path / "out") == {"a/1.jpg.png", "a/1.png.png", "2.png"}
        report = capsys.readouterr().err
        assert "Skipped cut.jpg: The image cannot be read" in report
        assert "its map is a/1.jpg.png" in report
        assert "Wrote 3 of 4 maps" in report


def test_one_image_is_enough(tmp_path):
    run(write(tmp_path, {"one.jpg": noise(0)}) / "one.jpg", tmp_path / "out", None)
    assert np.asarray(Image.open(tmp_path / "out" / "one.png")).any()


@pytest.mark.parametrize(
    ("files", "path", "out", "message"),
    [
        ({"in/notes.txt": b""}, "in", "out", "in holds no images"),
        ({"in/1.jpg": b"text"}, "in", "out", "No image in .* can be read"),
        ({"in/1.jpg": noise(0), "out": b"a file"}, "in", "out", "out cannot be made"),
        ({"in/1.png": noise(0, format="PNG")}, "in", "in", "is one of the input images"),
    ],
)
def test_bad_input_names_its_cause_and_changes_no_file(tmp_path, files, path, out, message):
    write(tmp_path, files)
    with pytest.raises(InvalidInputError, match=message):
        run(tmp_path / path, tmp_path / out, None)
    assert {name: (tmp_path / name).read_bytes() for name in files} == files


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(NotFoundError, match="missing does not exist"):
        run(tmp_path / "missing", tmp_path / "out", None)
