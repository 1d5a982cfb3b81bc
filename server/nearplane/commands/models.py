"""`nearplane fetch-models`: gets the pretrained models ahead of their first use."""

import shutil
from pathlib import Path

from nearplane.errors import InvalidInputError
from nearplane.settings import Settings
from nearplane.vision.weights import MODEL_FILES, find_model
from nearplane.whole_files import written_whole


def fetch(settings: Settings, out: Path | None) -> None:
    for model in (settings.backbone, settings.segmenter):
        folder = find_model(model)
        if out and Path(model).is_dir():
            raise InvalidInputError(f"{model} is a folder already: copy it as it is")
        if out:
            _copy(folder, out / model)
        print(f"{model} is in {out / model if out else folder}", flush=True)
    if out:
        print(f"Copy {out} to the other machine, and name it there in NEARPLANE_MODELS.")
    else:
        _prepare(settings)
        print("Both are ready for use without a network.")


def _copy(folder: Path, target: Path) -> None:
    for name in MODEL_FILES:
        with (folder / name).open("rb") as source, written_whole(target / name) as file:
            shutil.copyfileobj(source, file)


def _prepare(settings: Settings) -> None:
    """Loading converts them for the CPU, which the first import and click would wait for."""
    from nearplane.vision.network import Network
    from nearplane.vision.sam import Sam
    from nearplane.vision.tracking import Tracker

    Network(settings.backbone)
    Tracker(Sam(settings.segmenter, 1).folder, 1)
