"""An import's third stage: gives frames their vectors, and publishes them as a segment."""

import uuid
from collections.abc import Callable, Sequence

import numpy as np
from sqlalchemy import update

from nearplane import masks
from nearplane.active.segment import Segment
from nearplane.learning.encoder import Encoder
from nearplane.learning.tables import FrameRegions, SegmentFile
from nearplane.media.tables import Frame, ImportJob
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.seeding.training import encode_in_steps, load_vsn
from nearplane.sources.vectors import vectors_of
from nearplane.store import Store

_DESCRIBED_TOGETHER = 16


def describe(
    store: Store,
    encoder: Encoder,
    project: Project,
    frames: Sequence[Frame],
    pause: Callable[[], None],
) -> None:
    """The frames belong to one job. One transaction publishes all that is made for them."""
    frame_ids = np.array([frame.id for frame in frames], np.int64)
    regions: list[FrameRegions] = []
    if project.vector_size is not None:
        with store.database.read() as session:
            segment = Segment.of_frames(frame_ids, vectors_of(session, project, frames))
    elif project.unit == "frame":
        vectors = []
        for start in range(0, len(frames), _DESCRIBED_TOGETHER):
            pause()
            vectors.append(
                encoder.frame_vectors(project, frames[start : start + _DESCRIBED_TOGETHER])
            )
        segment = Segment.of_frames(frame_ids, np.concatenate(vectors))
    else:
        segment, regions = _describe_regions(store, encoder, project, frames, pause)

    file = SegmentFile(project_id=project.id, file=f"segment-{uuid.uuid4().hex}.npz")
    with store.storage.publishing(store.vectors / file.file) as path:
        segment.save(path)
    with store.database.write() as session:
        project = lock_project(session, project.id)
        session.add_all([file, *regions])
        session.execute(
            update(Frame).where(Frame.id.in_(frame_ids.tolist())).values(described=True)
        )
        session.get_one(ImportJob, frames[0].job_id).frames_done += len(frames)
        project.described_count += len(frames)
        project.last_segment_id = file.id


def _describe_regions(
    store: Store,
    encoder: Encoder,
    project: Project,
    frames: Sequence[Frame],
    pause: Callable[[], None],
) -> tuple[Segment, list[FrameRegions]]:
    from nearplane.vision.proposals import propose  # It imports torch.

    vsn_id, vsn = load_vsn(store, project.id)
    frame_vectors, row_vectors, regions = [], [], []
    for frame, encoded in zip(
        frames, encode_in_steps(encoder, project, frames, pause), strict=True
    ):
        proposals = propose(encoded, vsn)
        seed = proposals.candidates.mask(0, (frame.width, frame.height))
        frame_vectors.append(encoded.vector)
        row_vectors.append(proposals.vectors)
        regions.append(
            FrameRegions(
                frame_id=frame.id,
                project_id=project.id,
                vsn_id=vsn_id,
                seed_counts=masks.encode(seed)["counts"],
                candidates=proposals.candidates.to_bytes(),
            )
        )
    segment = Segment(
        np.array([frame.id for frame in frames], np.int64),
        np.stack(frame_vectors),
        np.array([len(rows) for rows in row_vectors], np.int64),
        np.concatenate(row_vectors),
    )
    return segment, regions
