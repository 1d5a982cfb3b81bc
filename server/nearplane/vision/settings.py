"""What a project's vectors depend on. Vectors made under different settings do not mix."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class BackboneSettings:
    """A picture is scaled to the area of a square of the given side, keeping its shape."""

    model: str = "facebook/dinov2-small"  # A hub name or a local folder.
    frame_px: int = 168
    region_px: int = 336


def default_threads() -> int:
    """The cores that this process may use, which in a container may be fewer than the machine's."""
    return min(os.process_cpu_count() or 1, 8)
