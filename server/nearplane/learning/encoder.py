"""Runs a project's backbone on its frames."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache
from PIL import Image

from nearplane.active.arrays import Floats
from nearplane.errors import ConflictError
from nearplane.media.pictures import open_picture
from nearplane.media.tables import Frame
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.settings import BackboneSettings

if TYPE_CHECKING:
    from nearplane.vision.backbone import Backbone

Look = tuple[int, int]  # A source, and the first of its frames that look the same.

_CACHE_BYTES = 125_000_000  # Room for the frames that a first VSN trains on, and then describes.
_CACHED_VECTORS = 10_000


class Encoder:
    """Patch features are too large to store, so they live only in this bounded cache."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._backbones: dict[BackboneSettings, Backbone] = {}
        self._vectors: LRUCache[Look, Floats] = LRUCache(_CACHED_VECTORS)
        self._encoded: LRUCache[Look, EncodedFrame] = LRUCache(
            _CACHE_BYTES, getsizeof=lambda encoded: encoded.nbytes
        )

    def backbone(self, project: Project) -> Backbone:
        # torch takes seconds to import, and retraining a frame project never needs it.
        from nearplane.vision.backbone import Backbone
        from nearplane.vision.weights import weights_digest

        settings = BackboneSettings(**project.backbone)
        if project.backbone_digest != (digest := weights_digest(settings.model)):
            self._record_or_refuse(project.id, settings.model, digest)
            project.backbone_digest = digest
        if settings not in self._backbones:
            self._backbones[settings] = Backbone(settings, self._store.settings.worker_threads)
        return self._backbones[settings]

    def _record_or_refuse(self, project_id: int, model: str, digest: str) -> None:
        with self._store.database.write() as session:
            project = lock_project(session, project_id)
            project.backbone_digest = project.backbone_digest or digest
        if project.backbone_digest != digest:
            raise ConflictError(
                f"The weights of {model} here are not those that described this project's frames, "
                "and vectors of the two cannot mix. Put the earlier ones back."
            )

    def picture_vector(self, project: Project, image: Image.Image) -> Floats:
        """A picture's vector, made as the project's frames' are."""
        if project.vector_size is not None:
            raise ConflictError(
                "This project uses your own vectors, so nearplane cannot describe a new picture. "
                "Search from one of the project's frames."
            )
        backbone = self.backbone(project)
        if project.unit == "region":
            return backbone.encode([image])[0].vector
        vector: Floats = backbone.describe_frames([image])[0]
        return vector

    def frame_vectors(self, project: Project, frames: Sequence[Frame]) -> Floats:
        describe = self.backbone(project).describe_frames
        return np.array(self._once_each(frames, self._vectors, lambda new: list(describe(new))))

    def encode(self, project: Project, frames: Sequence[Frame]) -> list[EncodedFrame]:
        return self._once_each(frames, self._encoded, self.backbone(project).encode)

    def drop_cached_frames(self) -> None:
        self._encoded.clear()

    def _once_each[Description](
        self,
        frames: Sequence[Frame],
        cache: LRUCache[Look, Description],
        describe: Callable[[list[Image.Image]], list[Description]],
    ) -> list[Description]:
        """A video's unchanged frames share the description of the first of them."""
        looks = [(frame.source_id, frame.unchanged_since) for frame in frames]
        found = {look: cache[look] for look in looks if look in cache}
        missing: dict[Look, Frame] = {}
        for look, frame in zip(looks, frames, strict=True):
            if look not in found:
                missing.setdefault(look, frame)
        if missing:
            pictures = [open_picture(self._store, frame) for frame in missing.values()]
            for look, description in zip(missing, describe(pictures), strict=True):
                found[look] = cache[look] = description
        return [found[look] for look in looks]
