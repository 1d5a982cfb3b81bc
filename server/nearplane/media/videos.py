"""Samples upright frames from a video, as a stream that can be resumed."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream
from PIL import Image

from nearplane.errors import UnreadableMediaError
from nearplane.media.images import MAX_SIDE, check_size

# FFmpeg goes by content, not by suffix, and a playlist would make it open other files and hosts.
_SAFE_INPUT = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,flv,ogg,h264,hevc,m4v",
    "protocol_whitelist": "file",
}
_SEEK_MARGIN_S = 2  # In transport streams a seek may land after the frame asked for.
_SPARSE = 20  # When one frame in this many is wanted, those that no other needs are not decoded.
_MISSING_END_S = 1.0  # Containers round their duration, so less than this is no sign of damage.


@dataclass(frozen=True)
class VideoPosition:
    index: int  # Counts every decoded frame, from 0.
    time_s: float  # From the first frame.
    pts: int | None
    first_pts: int | None


def expected_frames(path: Path, fps: float) -> int:
    with _opened(path) as (container, stream):
        seconds = (container.duration or 0) / av.time_base
        return max(1, math.ceil(seconds * min(fps, float(stream.average_rate or fps))))


def sample_frames(
    path: Path, fps: float, after: VideoPosition | None = None
) -> Generator[tuple[VideoPosition, Image.Image]]:
    """The first frame of each 1/fps seconds. Frames before a damaged end come out first."""
    last_slot = _slot(after.time_s, fps) if after else -1
    for position, frame, stream in _frames_after(path, after):
        if (slot := _slot(position.time_s, fps)) > last_slot:
            last_slot = slot
            yield position, _upright(frame, stream)
    if last_slot < 0:
        raise UnreadableMediaError("The video holds no frame that can be decoded")


def sample_span(
    path: Path, start_s: float, end_s: float, fps: float, longest_px: int
) -> Iterator[tuple[float, Image.Image]]:
    """As `sample_frames`, for a part of the video and shrunk to fit. Each has its time."""
    last_slot = -1
    for time_s, frame, stream in _frames_near(path, start_s, fps):
        if time_s > end_s:
            return
        if (slot := _slot(time_s - start_s, fps)) > last_slot:
            last_slot = slot
            yield time_s, _upright(frame, stream, longest_px)


def _frames_near(
    path: Path, start_s: float, fps: float
) -> Iterator[tuple[float, av.VideoFrame, VideoStream]]:
    """From some time before `start_s` on. Without timestamps, that is from the start."""
    with _opened(path) as (container, stream):
        frames = _decoded(container, stream)
        first = next(frames, None)
        if first and first.pts is not None and stream.time_base and container.format.name != "avi":
            if start_s > _SEEK_MARGIN_S:
                offset = int((start_s - _SEEK_MARGIN_S) / stream.time_base)
                container.seek(first.pts + offset, stream=stream)
                frames = _decoded(container, stream)
            else:
                frames = chain([first], frames)
            if (stream.average_rate or 0) >= _SPARSE * fps:
                stream.cctx.skip_frame = "NONREF"
            for frame in frames:
                yield _position(0, frame, stream, first.pts).time_s, frame, stream
            return
    for position, frame, stream in _frames_after(path, None):
        yield position.time_s, frame, stream


def _slot(time_s: float, fps: float) -> int:
    return math.floor(time_s * fps + 1e-6)


def _frames_after(
    path: Path, after: VideoPosition | None
) -> Iterator[tuple[VideoPosition, av.VideoFrame, VideoStream]]:
    if after and after.pts is not None:
        with _opened(path) as (container, stream):
            frames = _decoded(container, stream)
            if _seek_past(container, stream, frames, after.pts):
                for index, frame in enumerate(frames, after.index + 1):
                    yield _position(index, frame, stream, after.first_pts), frame, stream
                return
    # Without usable timestamps, only counting from the start gives the same indices again.
    with _opened(path) as (container, stream):
        first_pts = None
        for index, frame in enumerate(_decoded(container, stream)):
            # AVI stores no times: with B-frames FFmpeg's guesses come out of order.
            if index == 0 and container.format.name != "avi":
                first_pts = frame.pts
            if after is None or index > after.index:
                yield _position(index, frame, stream, first_pts), frame, stream


def _seek_past(
    container: InputContainer, stream: VideoStream, frames: Iterator[av.VideoFrame], pts: int
) -> bool:
    """Advances `frames` past the frame at `pts`. False if a seek cannot find that very frame."""
    for margin_s in (0, _SEEK_MARGIN_S, 10 * _SEEK_MARGIN_S):
        try:
            container.seek(pts - int(margin_s / (stream.time_base or 1)), stream=stream)
        except av.FFmpegError:
            return False
        reached = next(
            (frame.pts for frame in frames if frame.pts is None or frame.pts >= pts), None
        )
        if reached == pts:
            return True
    return False


def _position(
    index: int, frame: av.VideoFrame, stream: VideoStream, first_pts: int | None
) -> VideoPosition:
    if first_pts is None or frame.pts is None or stream.time_base is None:
        time_s = index / float(stream.guessed_rate or 25)
    else:
        time_s = float((frame.pts - first_pts) * stream.time_base)
    return VideoPosition(index, time_s, frame.pts, first_pts)


def _decoded(container: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame]:
    for packet in _packets(container):
        if packet.stream is stream:
            try:
                yield from stream.decode(packet)
            except av.InvalidDataError:
                continue  # As players do: one damaged frame should not cost the rest.


def _packets(container: InputContainer) -> Iterator[av.Packet[Any]]:
    """Every track's, since the duration is the longest track's. It raises if they end early."""
    reached_s = 0.0
    for packet in container.demux():
        if (stamp := packet.pts if packet.pts is not None else packet.dts) is not None:
            reached_s = max(reached_s, float((stamp + (packet.duration or 0)) * packet.time_base))
        yield packet
    duration_s = (container.duration or 0) / av.time_base
    if 0 < reached_s < duration_s - _MISSING_END_S:
        raise UnreadableMediaError(
            f"The video is cut off at {reached_s:.1f} s of {duration_s:.1f} s. "
            "The frames before that were imported."
        )


def _upright(frame: av.VideoFrame, stream: VideoStream, longest_px: int = MAX_SIDE) -> Image.Image:
    # Camcorders store pixels that are not square.
    width = max(1, round(frame.width * (stream.sample_aspect_ratio or 1)))
    check_size(width, frame.height)
    scale = min(1, longest_px / max(width, frame.height))
    width, height = (max(1, round(side * scale)) for side in (width, frame.height))
    image = frame.to_image(width=width, height=height)
    # Both PyAV and Pillow count degrees counterclockwise.
    return image.rotate(round(frame.rotation / 90) * 90, expand=True) if frame.rotation else image


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        with av.open(f"file:{path}", container_options=_SAFE_INPUT) as container:
            if (stream := container.streams.best("video")) is None:
                raise UnreadableMediaError("The video has no picture track")
            if not isinstance(stream, VideoStream) or stream.codec_context is None:
                raise UnreadableMediaError("The video's codec is not one that FFmpeg decodes")
            check_size(stream.cctx.width, stream.cctx.height)
            stream.cctx.thread_type = "AUTO"
            yield container, stream
    except UnreadableMediaError:
        raise
    except Exception as error:  # A damaged file breaks PyAV's own checks too, not only FFmpeg's.
        cause = error.strerror if isinstance(error, OSError) else "it is damaged or not a video"
        raise UnreadableMediaError(f"The video cannot be read: {cause}") from error


def is_cut_off(path: Path) -> bool:
    """Whether the file ends before its stated duration, or cannot be opened. Nothing is decoded."""
    try:
        with _opened(path) as (container, _):
            return not sum(packet.size for packet in _packets(container))
    except UnreadableMediaError:
        return True
