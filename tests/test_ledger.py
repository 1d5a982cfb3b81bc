"""What the ledger keeps up answer by answer is what it would read afresh."""

from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import create_engine
from sqlalchemy.orm import Session

from nearplane.labeling.ledger import Ledger
from nearplane.labeling.tables import AuditFrame, Verdict
from nearplane.projects.tables import Project

QUESTIONS = [frozenset([1]), frozenset([1, 2])]
# A frame, and the labels that its verdict now has: none withdraws it, and None draws the frame.
CHANGES = st.lists(
    st.tuples(st.integers(1, 5), st.none() | st.sets(st.integers(1, 2))), max_size=15
)


@given(CHANGES)
def test_progress_follows_answers_withdrawals_and_draws(changes):
    engine = create_engine("sqlite://")
    for table in (Verdict, AuditFrame):
        table.__table__.create(engine)
    project = Project(id=1, removed_count=0, test_frame_count=0, verdict_sequence=0)
    ledger, verdicts, drawn = Ledger(), {}, []
    with Session(engine) as session:
        for frame_id, labels in changes:
            project.verdict_sequence += 1
            row = {"project_id": 1, "frame_id": frame_id}
            if labels is None and frame_id not in drawn:
                drawn.append(frame_id)
                session.add(
                    AuditFrame(**row, probability=1, pool_size=5, model_version=1, details={})
                )
            elif labels:
                verdicts[frame_id] = labels
                row |= {"sequence": project.verdict_sequence, "label_ids": sorted(labels)}
                session.merge(Verdict(**row, objects=[], has_unchanged_seed=False))
            elif verdicts.pop(frame_id, None):
                session.delete(session.get(Verdict, frame_id))
            session.flush()
            project.labeled_count = len(verdicts)
            ledger.catch_up(session, project)
            for asked in QUESTIONS:
                progress = ledger.progress(asked)
                answered = {key for key, own in verdicts.items() if asked <= own}
                assert sorted(progress.answered_ids()) == sorted(answered)
                assert list(progress.open_audits) == [key for key in drawn if key not in answered]
