from contextlib import closing
from itertools import islice

import av
import numpy as np
import pytest

from nearplane.errors import UnreadableMediaError
from nearplane.media.videos import expected_frames, sample_frames
from tests.support.media import (
    cornered,
    counting_video,
    numbered,
    read_number,
    red_pixels,
    write_video,
)


@pytest.mark.parametrize(
    ("fps", "indices"), [(1, [0, 25, 50]), (2.5, [0, 10, 20, 30, 40, 50]), (100, list(range(60)))]
)
def test_the_rate_is_kept(tmp_path, fps, indices):
    video = counting_video(tmp_path / "clip.mp4", 60)
    assert [read_number(image) for _, image in sample_frames(video, fps)] == indices
    assert abs(expected_frames(video, fps) - len(indices)) <= 1


@pytest.mark.parametrize("rotation", [90, -90, 180])
def test_a_rotated_video_comes_out_upright(tmp_path, rotation):
    upright = cornered((64, 48))
    stored = upright.rotate(-rotation, expand=True)
    video = write_video(tmp_path / "turned.mp4", [stored] * 3, [0, 40, 80], rotation=rotation)
    ((_, image),) = sample_frames(video, 1)
    assert image.size == upright.size
    assert (red_pixels(image) == red_pixels(upright)).mean() > 0.97


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_index_and_time_lead_back_to_the_picture_at_a_variable_rate(tmp_path, suffix):
    times_ms = np.cumsum([0, *np.random.default_rng(0).choice([20, 40, 300, 1700], 79)]).tolist()
    video = write_video(tmp_path / f"uneven{suffix}", [numbered(n) for n in range(80)], times_ms)
    samples = list(sample_frames(video, 1))
    assert len(samples) == len({time_ms // 1000 for time_ms in times_ms})
    for position, image in samples:
        assert read_number(image) == position.index
        assert position.time_s == pytest.approx(times_ms[position.index] / 1000, abs=1e-3)


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        (".mp4", "libx264"),
        (".mkv", "libx264"),
        (".m2ts", "libx264"),
        (".avi", "libx264"),
        (".avi", "mpeg4"),
        (".mpg", "mpeg2video"),
        (".webm", "libvpx"),
    ],
)
def test_resuming_gives_the_same_frames(tmp_path, suffix, codec):
    video = counting_video(tmp_path / f"clip{suffix}", 200, codec=codec)
    seen, position = [], None
    while True:
        with closing(sample_frames(video, 5, position)) as samples:
            if not (part := list(islice(samples, 7))):
                break
        seen += [(where.index, round(where.time_s, 2), read_number(image)) for where, image in part]
        position = part[-1][0]
    assert seen == [(index, round(index * 0.04, 2), index) for index in range(0, 200, 5)]


@pytest.mark.parametrize(("suffix", "options"), [(".mp4", {"movflags": "faststart"}), (".mkv", {})])
def test_a_cut_off_video_gives_its_frames_and_then_the_cause(tmp_path, suffix, options):
    video = counting_video(tmp_path / f"cut{suffix}", 500, options=options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 2 // 3])
    samples = sample_frames(video, 1)
    assert [read_number(image) for _, image in islice(samples, 3)] == [0, 25, 50]
    with pytest.raises(UnreadableMediaError, match=r"cut off at .* of 20\.0 s"):
        list(samples)


def test_a_file_without_pictures_names_the_cause(tmp_path):
    with av.open(str(tmp_path / "sound.mp4"), "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])
    with pytest.raises(UnreadableMediaError, match="no picture track"):
        list(sample_frames(tmp_path / "sound.mp4", 1))


def test_a_playlist_cannot_pull_in_another_file(tmp_path):
    counting_video(tmp_path / "private.mp4", 5)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(UnreadableMediaError, match="not a video"):
        list(sample_frames(tmp_path / "list.mp4", 1))


def test_tags_that_are_not_utf8_do_not_matter(tmp_path):
    path = counting_video(tmp_path / "clip.mkv", 3)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xe9t\xe9 "))
    assert [read_number(image) for _, image in sample_frames(path, 25, None)] == [0, 1, 2]
