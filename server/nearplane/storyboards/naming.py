"""The first step of collecting importance: a person watches a clip and names what matters."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select, delete, false, func, select
from sqlalchemy.orm import Session

from nearplane.accounts.tables import User
from nearplane.crowd.admission import is_turned_away
from nearplane.errors import ConflictError, ForbiddenError
from nearplane.media.tables import Frame, Source
from nearplane.projects.labels import Labels, add_labels
from nearplane.projects.tables import Project
from nearplane.storyboards import outlining
from nearplane.storyboards.schemas import ClipLease, ClipView, NamesView, NamingProgress, NewClips
from nearplane.storyboards.tables import Clip, Naming
from nearplane.storyboards.videos import frames_of, is_importing, name_of
from nearplane.web.common import API_PREFIX

_LONGEST_CLIP_S = 180  # What a frame's clip may span.


def add_clips(session: Session, project: Project, video: Source, new: NewClips) -> None:
    """Cuts the video into clips. Parts that already have one are left out."""
    if project.unit != "region":
        raise ConflictError("Named things are outlined, so this needs a project that draws masks")
    if is_importing(session, video):
        raise ConflictError("The video is still being imported. Try again after that.")
    frames = session.execute(frames_of(video.id).with_only_columns(Frame.id, Frame.time_s)).all()
    times = np.array([time_s or 0 for _, time_s in frames])
    ends = np.append(times[1:], times[-1] + 1)
    is_free = np.ones(len(times), bool)
    taken = select(Clip.start_s, Clip.end_s).filter_by(source_id=video.id)
    for since_s, until_s in session.execute(taken):
        is_free[(since_s <= times) & (times < until_s)] = False
    session.add_all(
        Clip(
            project_id=project.id,
            source_id=video.id,
            frame_id=frames[first][0],
            start_s=float(times[first]),
            end_s=float(min(ends[after - 1], times[first] + _LONGEST_CLIP_S)),
            speed=new.speed,
        )
        for first, after in _cuts(times, ends, is_free, new.clip_s)
    )
    session.flush()


def _cuts(
    times: NDArray[np.float64], ends: NDArray[np.float64], is_free: NDArray[np.bool_], clip_s: float
) -> Iterator[tuple[int, int]]:
    """Cuts each run of free frames evenly. Gives each part's first place, and the one after it."""
    edges = np.flatnonzero(np.diff(is_free, prepend=False, append=False))
    for first, after in edges.reshape(-1, 2).tolist():
        count = max(1, round((ends[after - 1] - times[first]) / clip_s))
        starts = np.linspace(times[first], ends[after - 1], count, endpoint=False)
        yield from pairwise(sorted({*np.searchsorted(times, starts).tolist(), after}))


def remove_unnamed_clips(session: Session, video: Source) -> None:
    session.execute(delete(Clip).filter_by(source_id=video.id, is_named=False))


def naming_progress(session: Session, video: Source) -> NamingProgress:
    named = session.scalars(select(Clip.is_named).filter_by(source_id=video.id)).all()
    namings = select(Naming.names).join(Clip).where(Clip.source_id == video.id).order_by(Naming.id)
    names = Counter(name for names in session.scalars(namings) for name in names)
    return NamingProgress(
        clips=len(named),
        named=sum(named),
        names=[name for name, _ in names.most_common()],
        frames_to_outline=outlining.frames_waiting(session, video),
    )


def clips_waiting(session: Session, project: Project, user: User) -> int:
    clips = _open_to(session, project, user)
    return session.scalars(clips.with_only_columns(func.count(Clip.id))).one()


def lease_clip(session: Session, project: Project, user: User) -> ClipLease:
    """A person holds one clip at a time, so a reloaded page gets the same one."""
    clips = _open_to(session, project, user).order_by(Clip.id).limit(1)
    clip = session.scalar(clips.filter_by(leased_to=user.id)) or session.scalar(clips)
    if clip is None:
        return ClipLease(waiting=0, clip=None)
    clip.leased_to, clip.expires_at = user.id, time.time() + project.lease_s
    span = f"before_s=0&after_s={clip.end_s - clip.start_s:.3f}&speed={clip.speed:g}"
    view = ClipView(
        id=clip.id,
        video=name_of(session.get_one(Source, clip.source_id)),
        start_s=clip.start_s,
        end_s=clip.end_s,
        speed=clip.speed,
        url=f"{API_PREFIX}/frames/{clip.frame_id}/clip?{span}",
        expires_at=clip.expires_at,
    )
    return ClipLease(waiting=clips_waiting(session, project, user), clip=view)


def store_names(session: Session, clip: Clip, user: User, names: Sequence[str]) -> NamesView:
    """They replace this person's earlier names. The lease may have ended: late work is work."""
    if is_turned_away(session, session.get_one(Project, clip.project_id), user):
        raise ForbiddenError("There is no more work for you here.")
    add_labels(session, clip.project_id, names)
    labels = Labels(session, clip.project_id)
    label_ids = list(dict.fromkeys(labels.id_of(name) for name in names))
    naming = _naming(session, clip, user)
    naming.names, naming.skipped, clip.is_named = labels.names_of(label_ids), False, True
    session.flush()
    frame_ids = outlining.request_outlines(session, clip, naming, label_ids)
    return NamesView(clip_id=clip.id, labels=naming.names, frame_ids=frame_ids)


def skip_clip(session: Session, clip: Clip, user: User) -> None:
    """It goes back to the others, but never to this person."""
    if not _naming(session, clip, user).skipped:
        raise ConflictError(f"You have already named clip {clip.id}")
    if clip.leased_to == user.id:
        clip.leased_to, clip.expires_at = None, 0


def _naming(session: Session, clip: Clip, user: User) -> Naming:
    naming = session.scalar(select(Naming).filter_by(clip_id=clip.id, user_id=user.id))
    if naming is None:
        session.add(naming := Naming(clip_id=clip.id, user_id=user.id, names=[], skipped=True))
    return naming


def _open_to(session: Session, project: Project, user: User) -> Select[Clip]:
    if is_turned_away(session, project, user):
        return select(Clip).where(false())
    seen = select(Naming.id).where(Naming.clip_id == Clip.id, Naming.user_id == user.id).exists()
    free = (Clip.leased_to == user.id) | (Clip.expires_at <= time.time())
    return select(Clip).where(Clip.project_id == project.id, ~Clip.is_named, free, ~seen)
