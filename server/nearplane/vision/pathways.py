"""One pathway of the VSN: a small perceptron over each patch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from nearplane.vision.arrays import Floats
from nearplane.vision.frames import EncodedFrame

_HIDDEN = 64
_POSITION_SCALE = 20  # Or two coordinates are lost among hundreds of features.
_FEW_ARE_IMPORTANT = -2.0  # The logit to start from.
# Training stays short on purpose: given longer, a pathway learns its teacher's mistakes too.
_STEPS = 200
_BATCH = 512
_LEARNING_RATE = 1e-3
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.01}
_ADAM |= {"amsgrad": False, "maximize": False}


class Pathway(nn.Module):
    """A spatial pathway sees each patch's position; a visual one sees only its features."""

    position_scale: Tensor

    def __init__(self, width: int, spatial: bool) -> None:
        super().__init__()
        self.hidden = nn.Linear(width + 2, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1)
        nn.init.constant_(self.output.bias, _FEW_ARE_IMPORTANT)
        self.register_buffer("position_scale", torch.tensor(float(_POSITION_SCALE * spatial)))

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = torch.cat([inputs[:, :-2], inputs[:, -2:] * self.position_scale], dim=1)
        logits: Tensor = self.output(self.hidden(inputs.float()).relu())
        return logits[:, 0]

    @torch.no_grad()
    def predict(self, inputs: Tensor) -> Floats:
        return self.forward(inputs).sigmoid().numpy()

    def learn(self, inputs: Tensor, targets: Sequence[Floats], pause: Callable[[], None]) -> None:
        """One round. `targets` holds a map for each frame in `inputs`."""
        wanted = torch.from_numpy(np.concatenate(targets))
        weights: list[Tensor] = list(self.parameters())
        means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
        counts = [torch.zeros(()) for _ in weights]
        for step in range(_STEPS):
            batch = torch.randint(len(inputs), (_BATCH,))
            logits = self.forward(inputs[batch])
            loss = nn.functional.binary_cross_entropy_with_logits(logits, wanted[batch])
            slopes, rate = list(torch.autograd.grad(loss, weights)), 1 - step / _STEPS
            # The class around this function would load torch's compiler: 65 MB, and a second.
            with torch.no_grad():
                adamw(
                    weights, slopes, means, squares, [], counts, lr=_LEARNING_RATE * rate, **_ADAM
                )
            pause()


def pathway_inputs(frame: EncodedFrame) -> Tensor:
    """Each patch's features and position, (patches, d + 2), in half precision to save memory."""
    return torch.from_numpy(np.hstack([frame.patches(), frame.positions() - 0.5])).half()


def joined_inputs(frames: Sequence[EncodedFrame], pause: Callable[[], None]) -> Tensor:
    """Filled in place, since joining the parts would take twice the memory."""
    counts = [frame.attention.size for frame in frames]
    inputs = torch.empty(sum(counts), len(frames[0].vector) + 2, dtype=torch.float16)
    for frame, own in zip(frames, inputs.split(counts), strict=True):
        own.copy_(pathway_inputs(frame))
        pause()
    return inputs
