"""DINOv2 as a graph that returns what region work needs."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from nearplane.vision.conversion import Graph


class Dino(Graph):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model: Any = transformers.Dinov2Model.from_pretrained(
            folder, attn_implementation="eager", dtype=torch.float32
        )
        config: Any = self.model.config
        side, width = 2 * config.patch_size, config.hidden_size
        self.examples = {
            "pixels": torch.zeros(1, 3, side, side),
            "positions": torch.zeros(1 + 2 * 2, width),
        }
        self.varying = {"pixels": {2: "height", 3: "width"}, "positions": {0: "tokens"}}

    def forward(self, pixels: Tensor, positions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one picture: its tokens, the last layer's keys, and the class token's attention."""
        embeddings, encoder = self.model.embeddings, self.model.encoder
        tokens = torch.cat([embeddings.cls_token, embeddings.patch_embeddings(pixels)], dim=1)
        output = encoder(tokens + positions, output_hidden_states=True, output_attentions=True)
        last = encoder.layer[-1]
        keys = last.attention.k_proj(last.norm1(output.hidden_states[-2]))
        attention = output.attentions[-1][0, :, 0].mean(dim=0)
        return self.model.layernorm(output.last_hidden_state)[0], keys[0], attention


def graph(folder: Path, _part: str) -> Graph:
    return Dino(folder)
