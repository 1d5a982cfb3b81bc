"""Filters and orders the pool in memory, so that its last page costs no more than its first."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.active import explore
from nearplane.active.arrays import Ints, id_array
from nearplane.console.orders import Slice, keep_slice, read_slice, snapshot_key
from nearplane.console.schemas import FrameState, GalleryFilter, GalleryItem
from nearplane.crowd.opinions import AGREED
from nearplane.crowd.tables import GoldFrame
from nearplane.errors import ConflictError
from nearplane.labeling.objects import from_stored
from nearplane.labeling.tables import Task, Verdict
from nearplane.learning import predictions
from nearplane.learning.live import LiveProject
from nearplane.media.schemas import frame_view
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.store import Store

_MOST_SIMILAR = 2000
_DISPUTED = 1 - AGREED


def matching_slice(
    store: Store, project_id: int, live: LiveProject, wanted: GalleryFilter, cursor: str, count: int
) -> Slice:
    """`live` has caught up, and is not held."""
    place, _, followed = cursor.partition(".")
    start, key = int(place or 0), followed or (wanted.snapshot and snapshot_key(wanted))
    with store.database.read() as session:
        if key and (kept := read_slice(session, project_id, key, start, count)):
            return kept
        if followed:
            raise ConflictError("This cursor's order is no longer kept. Start from the first page.")
        frame_ids = _matching_ids(session, project_id, live, wanted)
    if not key and start + count >= len(frame_ids):
        return Slice(frame_ids[start:].tolist(), len(frame_ids))
    return keep_slice(store, project_id, key, frame_ids, start, count)


def _matching_ids(
    session: Session, project_id: int, live: LiveProject, wanted: GalleryFilter
) -> Ints:
    labels = Labels(session, project_id)
    label_id = None if wanted.label is None else labels.id_of(wanted.label)
    with live.lock:
        if (pool := live.published.pool) is None:
            return id_array([])
        frame_ids = pool.frame_ids[pool.id_order]
        if wanted.similar_to:
            others = explore.similar_frames(pool, wanted.similar_to, _MOST_SIMILAR)[0]
            frame_ids = np.append(wanted.similar_to, others)
        frame_ids = frame_ids[~np.isin(frame_ids, id_array(live.ledger.removed))]

    def keep(others: Iterable[int], *, invert: bool = False) -> Ints:
        return frame_ids[np.isin(frame_ids, np.fromiter(others, np.int64), invert=invert)]

    only = frozenset([label_id] if label_id else [])
    if state := wanted.state:
        having = _in_state(session, project_id, live, state, only)
        frame_ids = keep(having, invert=state == "unlabeled")
    if wanted.person:
        own = select(Task.frame_id).filter_by(project_id=project_id, user_id=wanted.person)
        frame_ids = keep(session.scalars(own.where(Task.state.in_(("answered", "returned")))))
    if wanted.source:
        frame_ids = keep(session.scalars(select(Frame.id).filter_by(source_id=wanted.source)))
    if wanted.order == "id" and wanted.min_score is None and wanted.max_score is None:
        return frame_ids

    label_id = labels.named_or_only(wanted.label)
    with live.lock:
        (classifier,) = predictions.classifiers(session, live.published, project_id, label_id)
        pool, plane = classifier.pool, classifier.hyperplane
        frame_ids = frame_ids[pool.contains(frame_ids)]
        scores = predictions.frame_scores(pool, plane)[pool.positions(frame_ids)]
    low = -np.inf if wanted.min_score is None else wanted.min_score
    high = np.inf if wanted.max_score is None else wanted.max_score
    places = np.flatnonzero((low <= scores) & (scores <= high))
    if wanted.order != "id":
        keys = {"highest": -scores, "lowest": scores, "boundary": np.abs(scores)}[wanted.order]
        places = places[np.argsort(keys[places], kind="stable")]
    return frame_ids[places]


def _in_state(
    session: Session, project_id: int, live: LiveProject, state: FrameState, label: frozenset[int]
) -> Iterable[int]:
    """For `unlabeled`, the frames that are not. `label` holds one label, or none for any."""
    if state == "gold":
        return session.scalars(select(GoldFrame.frame_id).filter_by(project_id=project_id))
    if state == "skipped":
        return session.scalars(select(Task.frame_id).filter_by(project_id=project_id, state=state))
    with live.lock:
        answered, entries = live.ledger.answered_for(label), live.ledger.entries.copy()
        if state == "waiting":
            return answered & live.ledger.wanted.keys()
    if state == "reviewed":
        return (key for key in answered if entries[key].reviewed)
    if state == "disputed":
        unreviewed = (key for key in answered if not entries[key].reviewed)
        return (key for key in unreviewed if entries[key].disagreement >= _DISPUTED)
    if state in ("positive", "empty"):
        holding = {key for key, (found, _, _) in entries.items() if found and label <= {*found}}
        return answered & holding if state == "positive" else answered - holding
    return answered


def gallery_items(
    session: Session, project_id: int, live: LiveProject, frame_ids: list[int], label: str | None
) -> list[GalleryItem]:
    labels = Labels(session, project_id)
    label_id = labels.named_or_only(label) if label or len(labels.names) == 1 else None
    rows = session.execute(
        select(Frame, Verdict, GoldFrame.frame_id)
        .outerjoin_from(Frame, Verdict)
        .outerjoin_from(Frame, GoldFrame)
        .where(Frame.id.in_(frame_ids))
    )
    found = {frame.id: (frame, verdict, gold) for frame, verdict, gold in rows}
    scored = []
    with live.lock:
        pool, model = live.published.pool, live.published.model
        if pool and model and label_id in model.hyperplanes and found:
            (classifier,) = predictions.classifiers(session, live.published, project_id, label_id)
            scored = predictions.score(classifier, list(found))
    scores = {each.frame_id: each.score for each in scored}
    guesses = [each for each in scored if each.score > 0 and found[each.frame_id][1] is None]
    masks = {each.frame.id: each.mask for each in predictions.to_predictions(session, guesses)}
    items = []
    for frame, verdict, gold in (found[key] for key in frame_ids if key in found):
        state = "unlabeled"
        if verdict and verdict.reviewed_label_ids == verdict.label_ids:
            state = "gold" if gold else "reviewed"
        elif verdict:
            state = "disputed" if verdict.disagreement >= _DISPUTED else "labeled"
        items.append(
            GalleryItem(
                frame=frame_view(frame),
                source_id=frame.source_id,
                state=state,
                objects=[from_stored(each, labels) for each in verdict.objects] if verdict else [],
                score=scores.get(frame.id),
                predicted_mask=masks.get(frame.id),
            )
        )
    return items
