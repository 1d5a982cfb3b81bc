"""Makes seeds again once the VSN has learnt more: those of leased frames first."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, null, select, update
from sqlalchemy.orm import Session

from nearplane import masks
from nearplane.labeling.tables import Task, Verdict
from nearplane.learning.encoder import Encoder
from nearplane.learning.tables import FrameRegions, VsnVersion
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.projects.tables import Project
from nearplane.seeding.offers import SMALL_POOL
from nearplane.seeding.tables import TaughtWeights
from nearplane.seeding.training import encode_in_steps, load_vsn
from nearplane.store import Store

if TYPE_CHECKING:
    from nearplane.vision.teaching import TaughtVsn
    from nearplane.vision.vsn import Vsn

_TOGETHER = 16


class StaleSeed(NamedTuple):
    frame: Frame
    label_id: int | None  # What the new seed is to be for.


def is_stale(label_id: ColumnElement[int | None] | int | None) -> ColumnElement[bool]:
    """Of a `FrameRegions` row: whether another network than the label's newest made its seed."""
    own = VsnVersion.project_id == FrameRegions.project_id
    newest = select(func.max(VsnVersion.id)).where(own).correlate(FrameRegions).scalar_subquery()
    taught = select(TaughtWeights.id).where(TaughtWeights.label_id == label_id)
    return (FrameRegions.vsn_id < newest) | FrameRegions.taught_id.is_distinct_from(
        null() if label_id is None else taught.correlate(Task).scalar_subquery()
    )


def waiting_for_seeds() -> Select[Frame, int | None]:
    """The frames of tasks that have asked for their best seed, where that is not made yet."""
    return (
        select(Frame, Task.seed_label_id)
        .join_from(Task, Frame)
        .join_from(Frame, FrameRegions)
        .where(Task.project_id.in_(select(Project.id).filter_by(unit="region")))
        .where(Task.state == "open", Task.expires_at > time.time(), Task.wants_better_seed)
        .where(is_stale(Task.seed_label_id.expression))
        .order_by(Task.id)
    )


def stale_in_pool(session: Session, project: Project, vsn: VsnVersion) -> list[StaleSeed]:
    labels = Labels(session, project.id).names
    label_id = next(iter(labels)) if len(labels) == 1 else None
    stale = FrameRegions.vsn_id < vsn.id
    if label_id and project.frame_count <= SMALL_POOL:
        is_answered = select(Verdict.frame_id).where(Verdict.frame_id == Frame.id).exists()
        stale = stale | and_(is_stale(label_id), ~is_answered)
    frames = select(Frame).join(FrameRegions).where(FrameRegions.project_id == project.id, stale)
    return [StaleSeed(frame, label_id) for frame in session.scalars(frames.limit(_TOGETHER))]


def reseed(
    store: Store,
    encoder: Encoder,
    project: Project,
    stale: Sequence[StaleSeed],
    pause: Callable[[], None],
) -> None:
    """The frames' candidates stay, as the index holds them."""
    from nearplane.vision.proposals import seed_mask  # It imports torch.

    vsn_id, vsn = load_vsn(store, project.id)
    networks = {label_id: _network(store, vsn, label_id) for _, label_id in stale}
    frames, changes = [frame for frame, _ in stale], []
    for (frame, label_id), encoded in zip(
        stale, encode_in_steps(encoder, project, frames, pause), strict=True
    ):
        taught_id, network = networks[label_id]
        seed = masks.encode(seed_mask(encoded, network, (frame.width, frame.height)))
        changes.append(
            update(FrameRegions)
            .filter_by(frame_id=frame.id)
            .values(vsn_id=vsn_id, taught_id=taught_id, seed_counts=seed["counts"])
            .values(seed_label_id=label_id if taught_id else None)
        )
        pause()
    with store.database.write() as session:
        for change in changes:
            session.execute(change)


def _network(store: Store, vsn: Vsn, label_id: int | None) -> tuple[int | None, Vsn | TaughtVsn]:
    from nearplane.vision.teaching import TaughtVsn

    with store.database.read() as session:
        if taught := session.scalar(select(TaughtWeights).filter_by(label_id=label_id)):
            return taught.id, TaughtVsn(vsn, vsn.from_bytes(taught.weights), taught.share)
    return None, vsn
