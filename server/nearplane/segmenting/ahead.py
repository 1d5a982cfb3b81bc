"""Which leased frames to encode before anyone clicks on them."""

import time
from collections import defaultdict
from collections.abc import Collection

from cachetools import TTLCache
from sqlalchemy import Double, bindparam, select
from sqlalchemy.orm import Session

from nearplane.labeling.tables import Task
from nearplane.media.tables import Frame
from nearplane.projects.tables import Project

_EACH_PERSON = 2
_FEW_PEOPLE = 4
_OLD_ENOUGH_S = 0.5  # A script has answered by then, and needs no encoding.
_NEWEST_TASKS = 2000
_CLICKER_FOR_S = 300
_NOW = bindparam("now", type_=Double)
_OPEN = (
    select(Task.user_id, Task.frame_id)
    .where(Task.project_id.in_(select(Project.id).filter_by(unit="region")), Task.state == "open")
    .where(Task.created_at < _NOW - _OLD_ENOUGH_S, Task.expires_at > _NOW)
    .order_by(Task.id.desc())
    .limit(_NEWEST_TASKS)
)


class LookAhead:
    """Of a large team it serves only those who click, or it would take a core from them all."""

    def __init__(self, most_frames: int) -> None:
        self._most_frames = most_frames
        self._clickers: TTLCache[int, bool] = TTLCache(_NEWEST_TASKS, _CLICKER_FOR_S)

    def frames(self, session: Session, clicked: Collection[int]) -> list[Frame]:
        """For each person, the open tasks after the last that was `clicked`, or the first."""
        held: defaultdict[int, list[int]] = defaultdict(list)
        for user_id, frame_id in reversed(session.execute(_OPEN, {"now": time.time()}).all()):
            held[user_id].append(frame_id)
        ranked: list[tuple[int, int]] = []
        for user_id, frame_ids in held.items():
            start = max((n + 1 for n, each in enumerate(frame_ids) if each in clicked), default=0)
            if start:
                self._clickers[user_id] = True
            if len(held) <= _FEW_PEOPLE or user_id in self._clickers:
                ranked += enumerate(frame_ids[start : start + _EACH_PERSON])
        wanted = [frame_id for _, frame_id in sorted(ranked)[: self._most_frames]]
        frames = session.scalars(select(Frame).where(Frame.id.in_(wanted)))
        return sorted(frames, key=lambda frame: wanted.index(frame.id))
