"""An in-memory copy of which frames are answered, for which labels, and which only measure."""

from collections import defaultdict

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from nearplane.labeling.tables import AuditFrame, FixedTestFrame, Verdict
from nearplane.projects.tables import Project

_NEW_VERDICTS = select(Verdict.frame_id, Verdict.label_ids).where(
    Verdict.project_id == bindparam("project_id"), Verdict.sequence > bindparam("after")
)
_NEW_AUDIT_FRAMES = (
    select(AuditFrame.id, AuditFrame.frame_id)
    .where(AuditFrame.project_id == bindparam("project_id"), AuditFrame.id > bindparam("after"))
    .order_by(AuditFrame.id)
)


class Ledger:
    """Reads only what has changed, so a batch costs the same however much is labelled."""

    def __init__(self) -> None:
        self.audit_frames: list[int] = []  # In the order of their draws.
        self.test_frames: list[int] = []
        # Frames are grouped by the labels they were asked about, since few such sets occur.
        self._answered: defaultdict[frozenset[int], set[int]] = defaultdict(set)
        self._sequence = 0
        self._last_audit_id = 0

    def catch_up(self, session: Session, project: Project) -> None:
        """Call it before the transaction writes: the copy must hold only what is committed."""
        connection = session.connection()
        if project.verdict_sequence > self._sequence:
            since = {"project_id": project.id, "after": self._sequence}
            for frame_id, label_ids in connection.execute(_NEW_VERDICTS, since):
                for frames in self._answered.values():
                    frames.discard(frame_id)
                self._answered[frozenset(label_ids)].add(frame_id)
            self._sequence = project.verdict_sequence
        since = {"project_id": project.id, "after": self._last_audit_id}
        for audit_id, frame_id in connection.execute(_NEW_AUDIT_FRAMES, since):
            self.audit_frames.append(frame_id)
            self._last_audit_id = audit_id
        if project.test_frame_count != len(self.test_frames):
            test_frames = select(FixedTestFrame.frame_id).filter_by(project_id=project.id)
            self.test_frames = list(session.scalars(test_frames))

    def answered_for(self, label_ids: frozenset[int]) -> set[int]:
        """The frames that are answered for all of these labels."""
        return set[int]().union(
            *(frames for asked, frames in self._answered.items() if label_ids <= asked)
        )

    def labels_answered(self, frame_id: int) -> frozenset[int]:
        groups = self._answered.items()
        return next((asked for asked, frames in groups if frame_id in frames), frozenset())
