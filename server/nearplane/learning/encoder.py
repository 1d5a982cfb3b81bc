"""Runs a project's backbone on its frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cachetools import LRUCache
from PIL import Image

from nearplane.active.arrays import Floats
from nearplane.media.pictures import DESCRIBED_PX, load_picture
from nearplane.media.tables import Frame
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.vision.frames import EncodedFrame
from nearplane.vision.settings import BackboneSettings

if TYPE_CHECKING:
    from nearplane.vision.backbone import Backbone

_CACHE_BYTES = 400_000_000


class Encoder:
    """Patch features are too large to store, so they live only in this bounded cache."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._backbones: dict[BackboneSettings, Backbone] = {}
        self._encoded: LRUCache[int, EncodedFrame] = LRUCache(
            _CACHE_BYTES, getsizeof=lambda encoded: encoded.nbytes
        )

    def backbone(self, project: Project) -> "Backbone":
        # torch takes seconds to import, and retraining a frame project never needs it.
        from nearplane.vision.backbone import Backbone

        settings = BackboneSettings(**project.backbone)
        if settings not in self._backbones:
            self._backbones[settings] = Backbone(settings, self._store.settings.worker_threads)
        return self._backbones[settings]

    def picture_vector(self, project: Project, image: Image.Image) -> Floats:
        """A picture's vector, made as the project's frames' are."""
        backbone = self.backbone(project)
        if project.unit == "region":
            return backbone.encode([image])[0].vector
        vector: Floats = backbone.describe_frames([image])[0]
        return vector

    def frame_vectors(self, project: Project, frames: Sequence[Frame]) -> Floats:
        return self.backbone(project).describe_frames(self._pictures(frames))

    def encode(self, project: Project, frames: Sequence[Frame]) -> list[EncodedFrame]:
        found = {frame.id: self._encoded[frame.id] for frame in frames if frame.id in self._encoded}
        if missing := [frame for frame in frames if frame.id not in found]:
            fresh = self.backbone(project).encode(self._pictures(missing))
            for frame, encoded in zip(missing, fresh, strict=True):
                found[frame.id] = self._encoded[frame.id] = encoded
        return [found[frame.id] for frame in frames]

    def _pictures(self, frames: Sequence[Frame]) -> list[Image.Image]:
        return [load_picture(self._store, frame, DESCRIBED_PX) for frame in frames]
