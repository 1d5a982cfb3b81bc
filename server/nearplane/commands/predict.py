"""`nearplane export-model` writes a model, and `nearplane predict` applies it with no server."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rich.console import Console
from rich.progress import track

from nearplane.commands import targets
from nearplane.digests import sha256_of
from nearplane.errors import InvalidInputError, UnreadableMediaError
from nearplane.media.copies import Copy, copy_of_file
from nearplane.media.discovery import MediaFile, find_media
from nearplane.media.stillness import StillRun
from nearplane.media.videos import sample_frames
from nearplane.portable.applying import Rows, describe_copies, predict
from nearplane.portable.files import load_model, to_zip
from nearplane.portable.model import PortableModel, frame_key
from nearplane.portable.schemas import PicturePrediction, PictureView
from nearplane.portable.snapshot import current_model
from nearplane.settings import Settings
from nearplane.store import open_existing_store
from nearplane.whole_files import written_whole

if TYPE_CHECKING:
    from nearplane.vision.backbone import Backbone

_TOGETHER = 16


@dataclass(frozen=True)
class _Picture:
    view: PictureView
    jpeg: bytes | None  # None for a video's frame whose rows are those of the one before.
    vsn_id: int | None


def export_model(settings: Settings, project_name: str | None, out: Path) -> None:
    with open_existing_store(settings).database.read() as session:
        model = current_model(session, targets.existing_project(session, project_name))
    with written_whole(out) as file:
        file.write(to_zip(model))


def run(settings: Settings, model_path: Path, path: Path, out: Path | None) -> bool:
    """Writes a JSON line for each frame and label. False if a file could not be read."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    model = load_model(model_path)
    failures: list[str] = []

    def skip(cause: object) -> None:
        failures.append(str(cause))
        console.print(f"Skipped {cause}")

    if not (files := list(find_media(targets.media_paths([path])[0], on_error=skip))):
        raise InvalidInputError(f"{path} holds no images or videos")
    _refuse_overwrite(out, [model_path, *(file.path for file in files)])

    def pictures() -> Iterator[_Picture]:
        # The bar would take over the standard output, so it shows only when that is free.
        for file in track(files, "Scoring", console=console) if out else files:
            try:
                yield from _pictures(model, file, settings.video_fps)
            except (UnreadableMediaError, OSError) as error:
                skip(f"{file.name}: {getattr(error, 'strerror', None) or error}")

    written = 0
    output: AbstractContextManager[BinaryIO]
    output = written_whole(out) if out else nullcontext(sys.stdout.buffer)
    with output as lines:
        for prediction in _predictions(model, _backbone(model, settings), pictures()):
            lines.write(prediction.model_dump_json().encode() + b"\n")
            written += 1
        if not written:
            raise InvalidInputError(f"No picture in {path} can be read")
    return not failures


def _refuse_overwrite(out: Path | None, inputs: Sequence[Path]) -> None:
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InvalidInputError(f"{out} is one of the inputs: choose another --out")


def _backbone(model: PortableModel, settings: Settings) -> Backbone:
    from nearplane.vision.backbone import Backbone  # It imports torch.
    from nearplane.vision.weights import weights_digest

    wanted = model.backbone()
    if "backbone" in settings.model_fields_set:
        wanted = replace(wanted, model=settings.backbone)
    elif Path(wanted.model).is_absolute() and not Path(wanted.model).is_dir():
        raise InvalidInputError(
            f"The model was trained on the backbone in {wanted.model}. Name a copy with --backbone."
        )
    if weights_digest(wanted.model) != model.card.backbone_sha256:
        raise InvalidInputError(
            f"The weights of {wanted.model} are not those of the backbone that the model was "
            f"trained on, {model.backbone().model}. Name a copy of that with --backbone."
        )
    return Backbone(wanted, settings.worker_threads)


def _pictures(model: PortableModel, file: MediaFile, fps: float) -> Iterator[_Picture]:
    digest = sha256_of(file.path) if model.card.vsns else ""
    if file.kind == "image":
        copy = copy_of_file(file.path)
        view = PictureView(name=file.name, width=copy.width, height=copy.height)
        yield _Picture(view, copy.jpeg, model.vsn_for(frame_key(digest, 0)))
        return
    # As in an import, frames that look just the same share the picture of the first of them.
    still, jpeg, before = StillRun(), b"", None
    for position, image in sample_frames(file.path, fps):
        view = PictureView(
            name=f"{file.name}/{position.index:06d}.jpg",
            width=image.width,
            height=image.height,
            video_index=position.index,
            time_s=position.time_s,
        )
        vsn_id = model.vsn_for(frame_key(digest, position.index))
        if still.first_index(position.index, image) == position.index:
            jpeg = Copy.of_image(image).jpeg
        yield _Picture(view, None if (jpeg, vsn_id) == before else jpeg, vsn_id)
        before = (jpeg, vsn_id)


def _predictions(
    model: PortableModel, backbone: Backbone, pictures: Iterator[_Picture]
) -> Iterator[PicturePrediction]:
    rows: Rows | None = None
    for chunk in batched(pictures, _TOGETHER, strict=False):
        copies = [(picture.jpeg, picture.vsn_id) for picture in chunk if picture.jpeg]
        described = iter(describe_copies(backbone, copies, model.vsns))
        for picture in chunk:
            rows = next(described) if picture.jpeg or rows is None else rows
            yield from predict(model, picture.view, rows)
