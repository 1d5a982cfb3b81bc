"""Finds a pretrained model's files."""

import json
from functools import cache
from pathlib import Path

import huggingface_hub
import numpy as np
from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars
from PIL import Image
from safetensors import SafetensorError, safe_open

from nearplane.digests import sha256_of
from nearplane.errors import UnavailableError
from nearplane.settings import Settings
from nearplane.vision.arrays import Floats

MODEL_FILES = ("config.json", "model.safetensors")
_LONGEST_WAIT_S = 24 * 3600
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255


def to_pixels(picture: Image.Image) -> Floats:
    """(1, 3, height, width), scaled as DINOv2 and SAM were trained."""
    pixels = (np.asarray(picture) - _IMAGENET_MEAN) / _IMAGENET_STD
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None])


def find_model(model: str) -> Path:
    """The folder with the model's files. The hub is asked only for what this machine lacks."""
    carried = Settings().models
    for folder in (Path(model), *([carried / model] if carried else [])):
        if folder.is_dir():
            if faulty := [name for name in MODEL_FILES if not _is_whole(folder / name)]:
                raise UnavailableError(
                    f"In the model folder {folder}, {' and '.join(faulty)} is missing or cut off"
                )
            return folder
    disable_progress_bars()
    # Behind a slow mirror this may be set to years, which overflows httpx2's wait for a connection.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_S)
    try:
        for name in MODEL_FILES:
            path = huggingface_hub.try_to_load_from_cache(model, name)
            if not isinstance(path, str) or not _is_whole(Path(path)):
                path = hf_hub_download(model, name, force_download=isinstance(path, str))
    except Exception as error:  # The hub's client, and the HTTP library under it, raise many types.
        cause = error.__cause__ if isinstance(error, LocalEntryNotFoundError) else None
        # Only its kind is named, since its text may hold a mirror's address and password.
        raise UnavailableError(
            f"The model {model} is not whole on this machine and cannot be downloaded "
            f"({type(cause or error).__name__}). Connect to huggingface.co once, or bring it with "
            "`nearplane fetch-models`"
        ) from error
    return Path(str(path)).parent


@cache
def weights_digest(model: str) -> str:
    return sha256_of(find_model(model) / "model.safetensors")


def _is_whole(file: Path) -> bool:
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        else:
            safe_open(file, "np")  # It checks the header against the file's length.
    except OSError, ValueError, SafetensorError:
        return False
    return True
