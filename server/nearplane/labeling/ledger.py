"""An in-memory copy of which frames are answered, for which labels, and which only measure."""

from collections import defaultdict
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from nearplane.crowd.opinions import Wanted
from nearplane.labeling.progress import Progress
from nearplane.labeling.tables import AuditFrame, FixedTestFrame, Verdict
from nearplane.media.tables import RemovedFrame
from nearplane.projects.tables import Project

_KEPT_LABEL_SETS = 16
_NEW_VERDICTS = (
    select(
        Verdict.frame_id,
        Verdict.label_ids,
        Verdict.found_label_ids,
        Verdict.reviewed_label_ids,
        Verdict.disagreement,
        Verdict.wanted,
    )
    .where(Verdict.project_id == bindparam("project_id"), Verdict.sequence > bindparam("after"))
    .order_by(Verdict.sequence)
)
_NEW_AUDIT_FRAMES = (
    select(AuditFrame.id, AuditFrame.frame_id)
    .where(AuditFrame.project_id == bindparam("project_id"), AuditFrame.id > bindparam("after"))
    .order_by(AuditFrame.id)
)


class Entry(NamedTuple):
    """A verdict without its objects."""

    found: tuple[int, ...]
    reviewed: bool
    disagreement: float


class Ledger:
    """Reads only what has changed, so a batch costs the same however much is labelled."""

    def __init__(self) -> None:
        self.audit_frames: list[int] = []  # In the order of their draws.
        self.test_frames: list[int] = []
        self.entries: dict[int, Entry] = {}
        self.wanted: dict[int, Wanted] = {}  # The frames that lack opinions, oldest first.
        self.removed: set[int] = set()  # The index may still hold them.
        # Frames are grouped by the labels they were asked about, since few such sets occur.
        self._answered: defaultdict[frozenset[int], set[int]] = defaultdict(set)
        self._progress: LRUCache[frozenset[int], Progress] = LRUCache(_KEPT_LABEL_SETS)
        self._sequence = 0
        self._last_audit_id = 0
        self._removed_count = 0

    def catch_up(self, session: Session, project: Project) -> None:
        """Call it before the transaction writes: the copy must hold only what is committed."""
        connection = session.connection()
        if project.removed_count != self._removed_count:
            removed = select(RemovedFrame.frame_id).filter_by(project_id=project.id)
            self.removed = set(session.scalars(removed))
            self.audit_frames, self.test_frames, self._last_audit_id = [], [], 0
            self._removed_count = project.removed_count
            self._progress.clear()
        if project.verdict_sequence > self._sequence:
            since = {"project_id": project.id, "after": self._sequence}
            for frame_id, asked, found, reviewed, disagreement, wanted in connection.execute(
                _NEW_VERDICTS, since
            ):
                self._forget(frame_id)
                self._answered[frozenset(asked)].add(frame_id)
                self._advance(frame_id, frozenset(asked))
                self.entries[frame_id] = Entry(tuple(found), reviewed == asked, disagreement)
                if wanted:
                    self.wanted[frame_id] = Wanted(**wanted)
            self._sequence = project.verdict_sequence
        if len(self.entries) > project.labeled_count:  # A verdict that went left no row to read.
            standing = select(Verdict.frame_id).filter_by(project_id=project.id)
            for frame_id in self.entries.keys() - set(session.scalars(standing)):
                self._forget(frame_id)
            self._progress.clear()
        since = {"project_id": project.id, "after": self._last_audit_id}
        for audit_id, frame_id in connection.execute(_NEW_AUDIT_FRAMES, since):
            self.audit_frames.append(frame_id)
            self._last_audit_id = audit_id
            for progress in list(self._progress.values()):
                progress.add_audit(frame_id)
        if project.test_frame_count != len(self.test_frames):
            test_frames = select(FixedTestFrame.frame_id).filter_by(project_id=project.id)
            self.test_frames = list(session.scalars(test_frames))
            self._progress.clear()

    def progress(self, label_ids: frozenset[int]) -> Progress:
        """It goes on changing, so it is for whoever holds the project's lock."""
        if label_ids not in self._progress:
            in_order = filter(self.answered_for(label_ids).__contains__, self.entries)
            self._progress[label_ids] = Progress(in_order, self.audit_frames, self.test_frames)
        return self._progress[label_ids]

    def answered_for(self, label_ids: frozenset[int]) -> set[int]:
        """The frames that are answered for all of these labels."""
        return set[int]().union(
            *(frames for asked, frames in self._answered.items() if label_ids <= asked)
        )

    def answered_groups(self) -> list[tuple[frozenset[int], set[int]]]:
        """Each set of labels, with the frames that are answered for just those."""
        return list(self._answered.items())

    def labels_answered(self, frame_id: int) -> frozenset[int]:
        groups = self._answered.items()
        return next((asked for asked, frames in groups if frame_id in frames), frozenset())

    def _advance(self, frame_id: int, asked: frozenset[int]) -> None:
        for label_ids, progress in list(self._progress.items()):
            if label_ids <= asked:
                progress.add_answer(frame_id)
            elif frame_id in progress.answered:
                del self._progress[label_ids]

    def _forget(self, frame_id: int) -> None:
        self.wanted.pop(frame_id, None)
        if self.entries.pop(frame_id, None):
            for frames in self._answered.values():
                frames.discard(frame_id)
