"""Turns verdicts into judgements: each mask gets a vector and its overlaps with the candidates."""

import io
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, zip_longest

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, insert, select

from nearplane import masks
from nearplane.active.arrays import slices
from nearplane.active.audit import AuditDraw
from nearplane.active.judgement import JudgedObject, Judgement, Role
from nearplane.errors import NotFoundError
from nearplane.labeling.objects import StoredObject
from nearplane.labeling.tables import AuditFrame, FixedTestFrame, Verdict
from nearplane.learning.encoder import Encoder
from nearplane.learning.tables import FrameRegions, MeasuredVerdict
from nearplane.media.tables import Frame
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.vision.candidates import Candidates
from nearplane.vision.rows import describe_mask

_AMPLE_VECTORS = 256  # All of a label's drawn masks share one weight, so more add next to nothing.
_ENCODED_A_ROUND = 2  # Frames whose labels have ample vectors.
_TOGETHER = 500  # Verdicts that are read, or stored, at once.
_one_copy_of = lru_cache(64)(frozenset[int])  # Most verdicts ask about the same labels.


@dataclass(frozen=True)
class ChangedVerdict:
    verdict: Verdict
    frame: Frame
    draw: AuditDraw | None
    role: Role
    candidates: bytes | None  # None in a frame project.
    measured: MeasuredVerdict | None


def read_verdicts(store: Store, frame_ids: Sequence[int]) -> Iterator[ChangedVerdict]:
    """A few at a time, as they stand by then. Any that has gone is left out."""
    query = (
        select(Verdict, Frame, AuditFrame, FixedTestFrame, FrameRegions.candidates, MeasuredVerdict)
        .join_from(Verdict, Frame)
        .outerjoin_from(Frame, AuditFrame)
        .outerjoin_from(Frame, FixedTestFrame)
        .outerjoin_from(Frame, FrameRegions)
        .outerjoin_from(Frame, MeasuredVerdict)
        .order_by(Verdict.sequence)
    )
    for part in slices(len(frame_ids), _TOGETHER):
        with store.database.read() as session:
            rows = session.execute(query.where(Verdict.frame_id.in_(frame_ids[part]))).all()
        for verdict, frame, audit, test, candidates, measured in rows:
            yield ChangedVerdict(
                verdict,
                frame,
                audit_draw(audit) if audit else None,
                "audit" if audit else "test" if test else "train",
                candidates,
                measured if measured and measured.sequence == verdict.sequence else None,
            )


def audit_draw(audit: AuditFrame) -> AuditDraw:
    return AuditDraw(audit.probability, audit.pool_size, audit.details)


def judge_all(
    encoder: Encoder,
    project: Project,
    changes: Iterable[ChangedVerdict],
    earlier: Collection[Judgement],
    keep: Callable[[MeasuredVerdict], None],
) -> list[Judgement]:
    """`keep` is given measurements that are new, to be stored.

    A team can answer faster than the backbone reads. Every mask marks its frame's candidates, but
    once a label has ample vectors, only a few frames a round give it more.
    """
    vectors = Counter(
        (found.label_id, found.importance == 0)
        for judgement in earlier
        for found in judgement.objects
        if found.vector is not None
    )
    spare, judgements = _ENCODED_A_ROUND, []
    for changed in changes:
        kinds = [(found["label_id"], found["importance"] == 0) for found in changed.verdict.objects]
        is_ample = all(vectors[kind] >= _AMPLE_VECTORS for kind in kinds)
        encodes = changed.role == "train" and not changed.measured and (spare > 0 or not is_ample)
        spare -= bool(encodes and kinds and is_ample)
        judgements.append(judgement := judge(encoder if encodes else None, project, changed, keep))
        described = (found.vector is not None for found in judgement.objects)
        vectors.update(compress(kinds, described))
    if spare < _ENCODED_A_ROUND:  # With so many masks, few of these frames are read again.
        encoder.drop_cached_frames()
    return judgements


@contextmanager
def storing_measurements(
    store: Store, project_id: int
) -> Iterator[Callable[[MeasuredVerdict], None]]:
    """Yields a `keep` for `judge_all`."""
    waiting: dict[int, dict[str, object]] = {}

    def flush() -> None:
        with store.database.write() as session:
            lock_project(session, project_id)
            session.execute(delete(MeasuredVerdict).where(MeasuredVerdict.frame_id.in_(waiting)))
            # Some may have been removed meanwhile.
            if kept := session.scalars(select(Frame.id).where(Frame.id.in_(waiting))).all():
                session.execute(insert(MeasuredVerdict), [waiting[key] for key in kept])
        waiting.clear()

    def keep(row: MeasuredVerdict) -> None:
        key = row.frame_id
        waiting[key] = {"frame_id": key, "sequence": row.sequence, "arrays": row.arrays}
        if len(waiting) == _TOGETHER:
            flush()

    yield keep
    if waiting:
        flush()


def judge(
    encoder: Encoder | None,
    project: Project,
    changed: ChangedVerdict,
    keep: Callable[[MeasuredVerdict], None],
) -> Judgement:
    """With no encoder, masks that are not yet measured get overlaps and no vectors."""
    verdict = changed.verdict
    objects = [JudgedObject(found["label_id"], found["importance"]) for found in verdict.objects]
    row_iou = None
    if changed.candidates:
        placed = [n for n, found in enumerate(verdict.objects) if found["mask"] or found["box"]]
        measured = changed.measured
        if placed and measured is None:
            # One lost picture must not stop all training. Its objects count as having no place.
            with suppress(NotFoundError):
                keep(measured := _measure(encoder, project, changed, placed))
        if measured:
            with np.load(io.BytesIO(measured.arrays)) as stored:
                # A view would keep its whole array, for as long as the project is loaded.
                columns = (map(np.copy, stored[name]) for name in ("vectors", "iou", "inside"))
                for place, *arrays in zip_longest(placed, *columns):
                    objects[place] = JudgedObject(
                        objects[place].label_id, objects[place].importance, *arrays
                    )
        if changed.role != "train":
            row_iou = Candidates.from_bytes(changed.candidates).mutual_iou()
    asked = _one_copy_of(tuple(verdict.label_ids))
    is_tracked = any(found.get("origin") == "tracked" for found in verdict.objects)
    return Judgement(
        verdict.frame_id, asked, tuple(objects), row_iou, changed.role, changed.draw, is_tracked
    )


def _measure(
    encoder: Encoder | None, project: Project, changed: ChangedVerdict, placed: list[int]
) -> MeasuredVerdict:
    encoded = encoder and encoder.encode(project, [changed.frame])[0]
    candidates = Candidates.from_bytes(changed.candidates or b"")
    vectors, overlaps = [], []
    for place in placed:
        mask = object_mask(changed.verdict.objects[place], changed.frame)
        if encoded:
            vectors.append(describe_mask(encoded, mask))
        overlaps.append(candidates.overlaps(mask))
    iou, inside = zip(*overlaps, strict=True)
    buffer = io.BytesIO()
    np.savez(buffer, vectors=vectors, iou=iou, inside=inside)
    return MeasuredVerdict(
        frame_id=changed.frame.id, sequence=changed.verdict.sequence, arrays=buffer.getvalue()
    )


def object_mask(found: StoredObject, frame: Frame) -> NDArray[np.bool_]:
    if found["mask"]:
        return masks.decode(found["mask"])
    x, y, width, height = found["box"]
    left, top = min(max(int(x), 0), frame.width - 1), min(max(int(y), 0), frame.height - 1)
    right, bottom = max(math.ceil(x + width), left + 1), max(math.ceil(y + height), top + 1)
    mask = np.zeros((frame.height, frame.width), bool)
    mask[top:bottom, left:right] = True
    return mask
