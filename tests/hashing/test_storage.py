import os

import numpy as np
import pytest

from nearplane_hashing import DamagedIndexError, HyperplaneIndex, fitted
from nearplane_hashing.codes import no_codes
from tests.hashing.pools import clustered, mean_near_share, planes


@pytest.mark.parametrize("hashing", ["fitted", "textbook"])
@pytest.mark.parametrize("rows", [0, 100, 50_000])
def test_a_loaded_index_goes_on_as_the_original_does(pool, tmp_path, hashing, rows):
    original = HyperplaneIndex.build(pool[:rows].astype(np.float16), seed=5, hashing=hashing)
    original.save(tmp_path)
    for more in np.split(clustered(30_000, seed=4), 2):
        loaded = HyperplaneIndex.load(tmp_path)
        for index in (original, loaded):
            index.remove(index.add(more)[::7])
        loaded.save(tmp_path)
        for index in (loaded, HyperplaneIndex.load(tmp_path)):
            assert (len(index), index.size) == (len(original), original.size)
            for w, b in planes(pool, 4):
                assert np.array_equal(index.nearest(w, b), original.nearest(w, b))


def test_changes_reach_the_folder_only_through_save(index, saved, pool):
    before = (saved / "index.bin").read_bytes()
    index.remove(range(1000))
    index.add(pool[:100])
    assert (saved / "index.bin").read_bytes() == before


def test_a_failed_save_leaves_the_old_index(tmp_path, monkeypatch):
    index = HyperplaneIndex.build(np.eye(3))
    index.save(tmp_path)
    index.add(np.eye(3))

    def full_disk(_descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        index.save(tmp_path)
    assert len(HyperplaneIndex.load(tmp_path)) == 3
    assert [file.name for file in tmp_path.iterdir()] == ["index.bin"]


def test_a_file_cut_anywhere_is_a_clear_error(tmp_path):
    HyperplaneIndex.build(np.eye(3)).save(tmp_path)
    whole = (tmp_path / "index.bin").read_bytes()
    for length in range(len(whole)):
        (tmp_path / "index.bin").write_bytes(whole[:length])
        with pytest.raises(DamagedIndexError, match="cut off"):
            HyperplaneIndex.load(tmp_path)
        assert (tmp_path / "index.bin").stat().st_size == length


def test_a_build_from_a_memory_map(pool, tmp_path):
    np.save(tmp_path / "pool.npy", pool)
    index = HyperplaneIndex.build(np.load(tmp_path / "pool.npy", mmap_mode="r"))
    assert mean_near_share(index, pool) >= 0.9


def test_the_size_of_a_float16_row(tmp_path):
    rows = clustered(200_000, seed=0, dimension=384).astype(np.float16)
    HyperplaneIndex.build(rows).save(tmp_path)
    assert (tmp_path / "index.bin").stat().st_size / len(rows) <= 2 * 384 + 450


@pytest.mark.parametrize("rows", [100, 40_000])
def test_a_dormant_index_finds_the_rows_that_were_added_while_it_slept(pool, tmp_path, rows):
    HyperplaneIndex.build(pool[:rows]).save(tmp_path)
    awake, dormant = (HyperplaneIndex.load(tmp_path, dormant=flag) for flag in (False, True))
    awake.add(more := clustered(35_000, seed=4))
    for part in np.split(more, 5):
        dormant.add(part)
    assert np.array_equal(dormant.vectors([rows]), more[:1])
    for w, b in planes(pool, 4):
        assert np.array_equal(dormant.nearest(w, b), awake.nearest(w, b))


def test_an_index_saved_with_codes_of_whole_cache_lines_still_finds_the_same(tmp_path, monkeypatch):
    rows = clustered(40_000, seed=2, dimension=138)
    narrow = HyperplaneIndex.build(rows)
    monkeypatch.setattr(fitted, "no_codes", lambda _dimension: no_codes(256))
    HyperplaneIndex.build(rows).save(tmp_path)
    wide = HyperplaneIndex.load(tmp_path)
    for w, b in planes(rows, 4):
        assert np.array_equal(wide.nearest(w, b), narrow.nearest(w, b))
