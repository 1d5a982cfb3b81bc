import io
import tarfile
import zipfile

import pytest

from nearplane.sources import found, service
from tests.support.media import noise

FILES = {"a/1.jpg": noise(1), "b/é 한글.png": noise(2, format="PNG"), "__MACOSX/a/._1.jpg": b"x"}


def pack(path, files, links=()):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
            for name in links:
                (info := zipfile.ZipInfo(name)).external_attr = 0o120777 << 16
                archive.writestr(info, "a/1.jpg")
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else f"w:{path.suffix[1:]}") as archive:
        for name, content in files.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(info, io.BytesIO(content))
        for name in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, "a/1.jpg"
            archive.addfile(info)
    return path


@pytest.mark.parametrize("name", ["set.zip", "set.tar", "set.tar.gz", "set.tar.xz", "set.tar.zst"])
def test_an_archive_gives_its_pictures_and_writes_nowhere_else(pool, tmp_path, name):
    odd = {"../up.jpg": noise(3), f"{tmp_path}/rooted.jpg": noise(4), "notes.txt": b"x"}
    archive = pack(tmp_path / name, FILES | odd, ["link.jpg"])
    pool.run(service.import_archive, archive, 1)
    assert pool.names() == sorted(["a/1.jpg", "b/é 한글.png", f"{tmp_path}/rooted.jpg"[1:]])
    assert pool.failures() == {
        "up.jpg": "Its path, '../up.jpg', leads out of the archive",
        "link.jpg": "It is a link or a device, not a file",
    }
    assert list(tmp_path.iterdir()) == [archive]
    assert list(pool.store.settings.data.glob("*.jpg")) == []
    again = pool.run(service.import_archive, archive, 1)
    assert (again.known_file_count, again.frames_read, len(pool.failures())) == (3, 0, 2)


@pytest.mark.parametrize("name", ["set.zip", "set.tar.gz", "set.tar.zst"])
def test_an_archive_that_is_too_large_or_cut_off_writes_nothing(pool, tmp_path, name):
    before = set(pool.store.uploads.iterdir())
    archive = pack(tmp_path / name, FILES | {"zeros.bmp": bytes(2_000_000)})
    pool.configure(max_archive_mb=1)
    pool.run(service.import_archive, archive, 1)
    assert "more than the limit of 1 MB" in pool.failures()[name]
    pool.configure()
    archive.write_bytes(archive.read_bytes()[:-1000])
    pool.run(service.import_archive, archive, 1)
    assert "damaged or cut off" in pool.failures()[name]
    assert (pool.names(), set(pool.store.uploads.iterdir())) == ([], before)
    pool.run(service.import_archive, pack(archive, FILES), 1)
    assert (len(pool.names()), pool.failures()) == (2, {})


def test_a_tar_that_is_cut_between_two_files_is_not_taken_for_whole(pool, tmp_path):
    with tarfile.open(archive := tmp_path / "set.tar", "w") as packed:
        for name in ("0.jpg", "1.jpg"):
            (tmp_path / name).write_bytes(noise(len(packed.members)))
            end = packed.offset
            packed.add(tmp_path / name, name)
    archive.write_bytes(archive.read_bytes()[: end + 100])
    pool.run(service.import_archive, archive, 1)
    assert (pool.names(), "cut off" in pool.failures()["set.tar"]) == ([], True)


def test_an_expansion_goes_on_after_a_kill(pool, tmp_path, monkeypatch):
    archive = pack(tmp_path / "set.zip", {f"{number}.jpg": noise(number) for number in range(5)})
    job = pool.start(service.import_archive, archive, 1)
    writes = iter(range(3))
    with monkeypatch.context() as patch:
        patch.setattr(found, "_PAGE", 2)
        patch.setattr("nearplane.storage.files.flush_to_disk", lambda _: next(writes))
        with pytest.raises(RuntimeError):
            pool.finish(job)
    job = pool.finish(job)
    assert (job.file_count, job.known_file_count, len(pool.names())) == (5, 0, 5)


def test_a_garbled_zstandard_entry_fails_alone(pool, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("1.jpg", noise(1))
        archive.writestr("2.jpg", noise(2))
    frame_start = bytes.fromhex("28b52ffd")
    path.write_bytes(path.read_bytes().replace(frame_start, bytes(4), 1))
    pool.run(service.import_archive, path, 1)
    assert pool.names() == ["2.jpg"]
    assert "cannot be taken out of the archive" in pool.failures()["1.jpg"]
