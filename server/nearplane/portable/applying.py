"""From a picture's copy to its predictions, by the steps that an imported frame takes."""

import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from nearplane.active.arrays import Floats
from nearplane.errors import InvalidInputError
from nearplane.learning.predictions import region_mask
from nearplane.portable.model import PortableModel
from nearplane.portable.schemas import PicturePrediction, PictureView

if TYPE_CHECKING:
    from nearplane.vision.backbone import Backbone


class Rows(NamedTuple):
    vectors: Floats  # (rows, d), raw
    candidates: bytes | None  # Their outlines, in a region project.


def describe_copies(
    backbone: Backbone, copies: Sequence[tuple[bytes, int | None]], vsns: Mapping[int, bytes]
) -> list[Rows]:
    """Each JPEG comes with the id of the VSN that is to find its regions, if there are `vsns`."""
    # Left undecoded, as stored pictures are: the backbone's way of shrinking depends on it.
    images = [Image.open(io.BytesIO(jpeg), formats=["JPEG"]) for jpeg, _ in copies]
    if not vsns:
        return [Rows(vector[None], None) for vector in backbone.describe_frames(images)]
    from nearplane.vision.proposals import propose  # It imports torch.
    from nearplane.vision.vsn import Vsn

    networks = {key: Vsn.from_bytes(vsns[key]) for key in {key for _, key in copies} if key}
    found = [
        propose(encoded, networks[vsn_id or 0])
        for (_, vsn_id), encoded in zip(copies, backbone.encode(images), strict=True)
    ]
    return [Rows(each.vectors, each.candidates.to_bytes()) for each in found]


def predict(model: PortableModel, picture: PictureView, rows: Rows) -> list[PicturePrediction]:
    """One for each label."""
    if rows.vectors.shape[1:] != model.centre.shape:
        raise InvalidInputError("The model's weights were not trained on this backbone's vectors")
    scores = model.scores(rows.vectors)
    best_rows = scores.argmax(axis=1).tolist()
    size = (picture.width, picture.height)
    masks = {row: region_mask(rows.candidates, row, size) for row in set(best_rows)}
    return [
        PicturePrediction(
            frame=picture,
            label=label.name,
            model_version=model.card.model_version,
            score=score,
            chosen=score > label.threshold,
            mask=masks[row],
        )
        for label, row, score in zip(
            model.card.labels, best_rows, scores.max(axis=1).tolist(), strict=True
        )
    ]
