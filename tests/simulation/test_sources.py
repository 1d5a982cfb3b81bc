import pytest

from nearplane.errors import InvalidInputError
from nearplane.simulation.sources import read_class_folders, read_csv, read_masks


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def labels_in(folder, text, encoding="utf-8"):
    touch(folder, "a/é 1.jpg", "2.jpg", "3.jpg")
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    found = read_csv(folder / "labels.csv")
    return {path.relative_to(folder).as_posix(): names for path, names in found.items()}


def test_a_pictures_label_is_the_name_of_its_folder(tmp_path):
    touch(tmp_path, "train/cat/1.jpg", "test/cat/1.jpg", "dog/2.png", "3.jpg", "dog/notes.txt")
    found = read_class_folders(tmp_path)
    assert {path.relative_to(tmp_path).as_posix(): names for path, names in found.items()} == {
        "train/cat/1.jpg": {"cat"},
        "test/cat/1.jpg": {"cat"},
        "dog/2.png": {"dog"},
        "3.jpg": set(),
    }


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na/é 1.jpg,cat\n2.jpg,cat\n2.jpg,007\n3.jpg,\n",
        "\ufeffFile;Label\r\na\\é 1.jpg;cat\r\n2.jpg;Cat\r\n\r\n2.jpg;007\r\n3.jpg;\r\n;\r\n",
        'My set\n\nid\tclass\tpath\n1\t"cat"\ta/é 1.jpg\n2\tcat \t2.jpg\n3\t007\t2.jpg\n4\t\t3.jpg',
        "file, label\ra/e\u0301 1.jpg, cat\r2.jpg, cat\rfile, label\r2.jpg, 007\r3.jpg\r",
    ],
    ids=["plain", "spreadsheet", "titled", "joined"],
)
def test_a_csv_file_is_read_however_it_was_saved(tmp_path, text):
    expected = {"a/é 1.jpg": {"cat"}, "2.jpg": {"cat", "007"}, "3.jpg": set()}
    assert labels_in(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2.jpg,cat\n", "needs a header"),
        ("file,label\n", "lists no pictures"),
        ("file,label\n2.jpg,cat\n4.jpg,cat\n", "line 3: there is no picture '4.jpg'"),
        ("file,label\n2.jpg,cat,dog\n", "line 2: more cells"),
        ('file,label\n2.jpg,"cat\n3.jpg,dog\n', "a quote left open"),
        ("file,label\n2.jpg,café\n", "not UTF-8"),
    ],
)
def test_a_bad_csv_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        labels_in(tmp_path, text, "cp1252")


def test_masks_are_matched_to_pictures_by_stem(tmp_path):
    touch(tmp_path, "i/1.jpg", "i/2.jpg", "m/1.png", "m/cup/1.png")
    assert read_masks(tmp_path / "i", tmp_path / "m") == {
        tmp_path / "i/1.jpg": {"important": tmp_path / "m/1.png", "cup": tmp_path / "m/cup/1.png"},
        tmp_path / "i/2.jpg": {},
    }


@pytest.mark.parametrize(
    ("extra", "cause"), [("i/b/1.png", "share a stem"), ("m/9.png", "no picture of its name")]
)
def test_a_mask_must_fit_exactly_one_picture(tmp_path, extra, cause):
    touch(tmp_path, "i/1.jpg", "m/1.png", extra)
    with pytest.raises(InvalidInputError, match=cause):
        read_masks(tmp_path / "i", tmp_path / "m")
