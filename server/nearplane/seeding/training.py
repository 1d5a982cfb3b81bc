"""Trains a project's VSN on its own frames, with no labels."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.learning.encoder import Encoder
from nearplane.learning.tables import VsnVersion
from nearplane.media.tables import Frame
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.vision.frames import EncodedFrame

if TYPE_CHECKING:
    from nearplane.vision.vsn import Vsn

FIRST_FRAMES = 256  # Enough for a VSN and an index that can serve a whole import.
_ENCODED_TOGETHER = 8
_ENCODING_SHARE = 0.75  # Of the time that training a VSN takes.


def newest_vsn(session: Session, project_id: int) -> VsnVersion | None:
    versions = select(VsnVersion).filter_by(project_id=project_id)
    return session.scalar(versions.order_by(VsnVersion.id.desc()).limit(1))


def has_outgrown(project: Project, vsn: VsnVersion) -> bool:
    return project.frame_count >= 2 * vsn.pool_size


def load_vsn(store: Store, project_id: int) -> tuple[int, Vsn]:
    from nearplane.vision.vsn import Vsn  # It imports torch.

    newest = select(VsnVersion.id, VsnVersion.weights).filter_by(project_id=project_id)
    with store.database.read() as session:
        vsn_id, weights = session.execute(newest.order_by(VsnVersion.id.desc()).limit(1)).one()
    return vsn_id, Vsn.from_bytes(weights)


def encode_in_steps(
    encoder: Encoder, project: Project, frames: Sequence[Frame], pause: Callable[[], None]
) -> Iterator[EncodedFrame]:
    for start in range(0, len(frames), _ENCODED_TOGETHER):
        pause()
        yield from encoder.encode(project, frames[start : start + _ENCODED_TOGETHER])


def train_vsn(
    store: Store, encoder: Encoder, project: Project, on_progress: Callable[[float], None]
) -> None:
    """`on_progress` gets the share that is done, often enough to pause in."""
    from nearplane.vision.vsn import MAX_TRAINING_FRAMES, fit_vsn

    with store.database.read() as session:
        frame_ids = session.scalars(select(Frame.id).filter_by(project_id=project.id)).all()
        sample = random.Random(0).sample(frame_ids, min(len(frame_ids), MAX_TRAINING_FRAMES))
        frames = session.scalars(select(Frame).where(Frame.id.in_(sample))).all()
    encoded: list[EncodedFrame] = []
    for each in encode_in_steps(
        encoder, project, frames, lambda: on_progress(_ENCODING_SHARE * len(encoded) / len(frames))
    ):
        encoded.append(each)  # One by one, since the progress above counts them.
    vsn = fit_vsn(
        encoded,
        on_progress=lambda share: on_progress(_ENCODING_SHARE + (1 - _ENCODING_SHARE) * share),
    )
    with store.database.write() as session:
        session.add(
            VsnVersion(project_id=project.id, pool_size=len(frame_ids), weights=vsn.to_bytes())
        )
