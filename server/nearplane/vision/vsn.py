"""The Visual-Spatial Network (Bertasius, Park, Yu and Shi, ICCV 2017) on frozen patch features."""

from collections.abc import Callable, Sequence

import numpy as np
import safetensors.torch
import torch
from torch import nn

from nearplane.vision.arrays import Floats
from nearplane.vision.frames import EncodedFrame

MAX_TRAINING_FRAMES = 256
_STEPS = 300


class Vsn(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.visual = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))
        self.spatial = nn.Sequential(nn.Linear(width + 2, 64), nn.ReLU(), nn.Linear(64, 1))

    def logits(self, pathway: nn.Module, inputs: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = pathway(inputs if pathway is self.spatial else inputs[:, :-2])
        return logits[:, 0]

    @torch.no_grad()
    def predict(self, pathway: nn.Module, frame: EncodedFrame) -> Floats:
        scores = self.logits(pathway, _inputs(frame).float()).sigmoid()
        return scores.numpy().reshape(frame.patches.shape[:2])

    def importance(self, frame: EncodedFrame) -> Floats:
        return (self.predict(self.visual, frame) + self.predict(self.spatial, frame)) / 2

    def to_bytes(self) -> bytes:
        return safetensors.torch.save(self.state_dict())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Vsn":
        weights = safetensors.torch.load(data)
        vsn = cls(weights["visual.0.weight"].shape[1])
        vsn.load_state_dict(weights)
        return vsn


def fit_vsn(
    frames: Sequence[EncodedFrame],
    seed: int = 0,
    on_progress: Callable[[float], None] | None = None,
) -> Vsn:
    torch.manual_seed(seed)
    frames = [
        frames[i]
        for i in np.random.default_rng(seed).permutation(len(frames))[:MAX_TRAINING_FRAMES]
    ]
    vsn = Vsn(frames[0].patches.shape[2])
    inputs = torch.cat([_inputs(frame) for frame in frames])
    rounds = [(None, vsn.visual), (vsn.visual, vsn.spatial), (vsn.spatial, vsn.visual)]
    for done, (teacher, student) in enumerate(rounds):
        maps = (
            f.regions.project(vsn.predict(teacher, f) if teacher else _prior(f)) for f in frames
        )
        targets = torch.from_numpy(np.concatenate([m.ravel() / m.max() for m in maps]))
        optimizer = torch.optim.AdamW(student.parameters(), 1e-3)
        for step in range(_STEPS):
            batch = torch.randint(len(inputs), (1024,))
            logits = vsn.logits(student, inputs[batch].float())
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()
            optimizer.step()
            if on_progress and step % 20 == 0:
                on_progress((done + step / _STEPS) / len(rounds))
    return vsn


def _positions(frame: EncodedFrame) -> Floats:
    height, width, _ = frame.patches.shape
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    return np.stack([x, y], axis=-1).astype(np.float32)


def _prior(frame: EncodedFrame) -> Floats:
    squared = ((_positions(frame) - (0.6, 0.75)) ** 2).sum(axis=-1)
    prior: Floats = np.exp(-squared / (2 * 0.15**2)).astype(np.float32)
    return prior


def _inputs(frame: EncodedFrame) -> torch.Tensor:
    positions = ((_positions(frame) - 0.5) * 20).astype(np.float16)
    return torch.from_numpy(np.concatenate([frame.patches, positions], axis=-1)).flatten(0, 1)
