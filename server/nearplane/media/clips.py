"""Short parts of a video, encoded anew so that any browser plays them."""

import io
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av

from nearplane.errors import NotFoundError, UnreadableMediaError
from nearplane.media.originals import original_path
from nearplane.media.tables import Frame, Source
from nearplane.media.videos import sample_span
from nearplane.store import Store

_FPS = 15
_LONGEST_PX = 640
_BITS_PER_S = 1_000_000
_MILLISECOND = Fraction(1, 1000)
_CACHED_CLIPS = 16


def clip_of(store: Store, frame: Frame, start_s: float, end_s: float, speed: float) -> bytes:
    """From the original, since only the sampled frames are copied into the data folder."""
    with store.database.read() as session:
        source = session.get_one(Source, frame.source_id)
    path = original_path(store, source)
    if not path.is_file() or path.stat().st_size != source.size:
        raise NotFoundError(f"The video {source.name} has moved or changed since its import")
    return _cached_clip(path, path.stat().st_mtime_ns, start_s, end_s, speed)


@lru_cache(maxsize=_CACHED_CLIPS)
def _cached_clip(path: Path, _version: int, start_s: float, end_s: float, speed: float) -> bytes:
    return encode_clip(path, start_s, end_s, speed)


def encode_clip(path: Path, start_s: float, end_s: float, speed: float) -> bytes:
    """VP8, which also browsers built without patented codecs play."""
    buffer, next_ms = io.BytesIO(), 0
    with av.open(buffer, "w", format="webm") as container:
        options = {"deadline": "realtime", "cpu-used": "8", "threads": "1"}
        stream = container.add_stream("libvpx", rate=_FPS, options=options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.bit_rate, stream.cctx.time_base = _BITS_PER_S, _MILLISECOND
        with suppress(UnreadableMediaError):  # What comes before a damaged end still plays.
            for time_s, image in sample_span(path, start_s, end_s, _FPS / speed, _LONGEST_PX):
                if not next_ms:
                    stream.cctx.width, stream.cctx.height = image.size
                frame = av.VideoFrame.from_image(image)
                # Two frames on either side of a slot's edge may round to one millisecond.
                frame.pts = max(next_ms, round((time_s - start_s) / speed * 1000))
                frame.time_base, next_ms = _MILLISECOND, frame.pts + 1
                container.mux(stream.encode(frame))
        if not next_ms:
            raise UnreadableMediaError("That part of the video holds no frame that can be decoded")
        container.mux(stream.encode())
    return buffer.getvalue()
