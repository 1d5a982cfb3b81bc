"""Takes a project's newest model out of the tables."""

from collections.abc import Collection

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.active.model import Model
from nearplane.errors import ConflictError
from nearplane.learning.predictions import learnt_labels
from nearplane.learning.tables import FrameRegions, ModelVersion, VsnVersion
from nearplane.media.tables import Frame, Source
from nearplane.portable.model import Card, CardLabel, PortableModel, frame_key
from nearplane.projects.tables import Project
from nearplane.seeding.training import newest_vsn
from nearplane.vision.settings import BackboneSettings


def current_model(
    session: Session,
    project: Project,
    label_id: int | None = None,
    file_digests: Collection[str] | None = None,
) -> PortableModel:
    """With `file_digests`, it is good only for those files, and quick however large the pool."""
    newest = select(ModelVersion).filter_by(project_id=project.id, version=project.model_version)
    version = session.scalar(newest)
    if version is None or version.weights is None:
        raise ConflictError("There is no model yet. It needs a positive and a negative answer.")
    model = Model.from_bytes(version.weights)
    labels = learnt_labels(session, project.id, model, label_id)
    planes = [model.hyperplanes[label.id] for label in labels]
    vsn = newest_vsn(session, project.id)
    earlier = _earlier_frames(session, vsn, file_digests) if vsn else {}
    vsn_ids = [*sorted(set(earlier.values())), vsn.id] if vsn else []
    vsns = select(VsnVersion.id, VsnVersion.weights).where(VsnVersion.id.in_(vsn_ids))
    backbone = None if project.vector_size else BackboneSettings(**project.backbone)
    return PortableModel(
        Card(
            project=project.name,
            model_version=version.version,
            answers=version.answers,
            unit=project.unit,
            labels=[CardLabel(name=label.name, threshold=label.threshold) for label in labels],
            backbone=backbone,
            backbone_sha256=_digest(project, backbone.model) if backbone else None,
            vsns=vsn_ids,
        ),
        centre=model.centre / (project.vector_scale or 1),  # In the scale that the user gave.
        w=np.array([plane.w for plane in planes], np.float32),
        b=np.array([plane.b for plane in planes], np.float64),
        vsns=dict(session.execute(vsns.order_by(VsnVersion.id)).all()),
        earlier_frames=np.array(list(earlier), np.int64),
        earlier_vsns=np.array(list(earlier.values()), np.int32),
    )


def _earlier_frames(
    session: Session, newest: VsnVersion, file_digests: Collection[str] | None
) -> dict[int, int]:
    query = (
        select(Source.digest, Frame.index_in_source, FrameRegions.candidates_vsn_id)
        .join_from(Source, Frame)
        .join_from(Frame, FrameRegions)
        .where(Source.project_id == newest.project_id, FrameRegions.candidates_vsn_id != newest.id)
        .order_by(Frame.id)
    )
    if file_digests is not None:
        query = query.where(Source.digest.in_(file_digests))
    rows = session.execute(query.execution_options(yield_per=10_000))
    return {frame_key(digest, index): vsn_id for digest, index, vsn_id in rows if digest and vsn_id}


def _digest(project: Project, model: str) -> str:
    """It is on record once a worker has used the weights, so this machine need not have them."""
    if project.backbone_digest:
        return project.backbone_digest
    from nearplane.vision.weights import weights_digest  # It imports ONNX Runtime.

    return weights_digest(model)
