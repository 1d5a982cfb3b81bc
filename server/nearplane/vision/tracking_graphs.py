"""SAM 2.1's memory as two graphs: one takes in the given mask, and one finds it in a later frame.

Each gives what is remembered of its frame: features for every cell, and a pointer to the object.
"""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.models.sam2_video.modeling_sam2_video import get_1d_sine_pe

from nearplane.vision.conversion import Graph
from nearplane.vision.sam import ZOOM_PX
from nearplane.vision.sam_graphs import view_examples

_CELLS = ZOOM_PX // 16


class _Remembering(Graph):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        config: Any = transformers.Sam2VideoConfig.from_pretrained(folder)
        config.image_size = config.prompt_encoder_config.image_size = ZOOM_PX
        config.vision_config.backbone_feature_sizes = [[ZOOM_PX // n] * 2 for n in (4, 8, 16)]
        config.memory_attention_rope_feat_sizes = [_CELLS] * 2
        self.sam: Any = transformers.Sam2VideoModel.from_pretrained(
            folder, config=config, dtype=torch.float32
        )
        del self.sam.vision_encoder.backbone
        self.examples, self.varying = view_examples(self.sam.hidden_dim, ZOOM_PX), {}

    def _bare(self, embedding: Tensor) -> Tensor:
        """The encoder marks its embedding as having no memory."""
        bare: Tensor = embedding.float() - self.sam.no_memory_embedding.view(1, -1, 1, 1)
        return bare

    def _remember(self, cells: Tensor, found: Any, is_given: bool) -> tuple[Tensor, Tensor]:
        features, _ = self.sam._encode_new_memory(
            _in_a_line(cells), found.high_res_masks, found.object_score_logits[0], is_given
        )
        return features[:, 0].float(), found.object_pointer.flatten()


class Starter(_Remembering):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.examples["mask"] = torch.ones(ZOOM_PX, ZOOM_PX)

    def forward(
        self, embedding: Tensor, fine: Tensor, middle: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        cells = self._bare(embedding)
        found = self.sam._use_mask_as_output(
            cells, [fine.float(), middle.float()], mask[None, None]
        )
        return self._remember(cells, found, is_given=True)


class _Angles(nn.Module):
    """As buffers they are exported once, and not for each use."""

    def __init__(self, cosines: Tensor, sines: Tensor) -> None:
        super().__init__()
        self.cosines, self.sines = nn.Buffer(cosines), nn.Buffer(sines)

    def forward(self, *_: Tensor) -> tuple[Tensor, Tensor]:
        return self.cosines, self.sines


class Follower(_Remembering):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        sam, shape = self.sam, self.examples["embedding"].shape
        self.cell_places, self.memory_places = (
            nn.Buffer(_in_a_line(part.position_encoding(shape, "cpu", torch.float32)))
            for part in (sam.vision_encoder.neck, sam.memory_encoder)
        )
        attention = sam.memory_attention
        attention.rotary_emb = _Angles(
            *attention.rotary_emb(self.cell_places, attention.position_ids)
        )
        remembered = {
            "memories": torch.zeros(2, _CELLS**2, sam.mem_dim),
            "memory_ages": torch.zeros(2, dtype=torch.int64),
            "pointers": torch.zeros(2, sam.hidden_dim),
            "pointer_ages": torch.zeros(2),
        }
        self.examples |= remembered
        self.varying = {name: {0: f"number of {name}"} for name in remembered}

    def forward(
        self,
        embedding: Tensor,
        fine: Tensor,
        middle: Tensor,
        memories: Tensor,
        memory_ages: Tensor,
        pointers: Tensor,
        pointer_ages: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The mask's logits come first. Ages are in frames, and the given mask's memory has 0."""
        sam, cells = self.sam, self._bare(embedding)
        line = (-1, 1, sam.mem_dim)  # A pointer is cut into several tokens of this width.
        memory_places = (
            self.memory_places + sam.memory_temporal_positional_encoding[memory_ages - 1]
        )
        times = get_1d_sine_pe(
            pointer_ages / (sam.config.max_object_pointers_in_encoder - 1), sam.hidden_dim
        )
        pointer_places = sam.temporal_positional_encoding_projection_layer(times)
        pointer_places = pointer_places.repeat(1, sam.hidden_dim // sam.mem_dim)
        tokens = pointers.reshape(line)
        attended = sam.memory_attention(
            _in_a_line(cells),
            torch.cat([memories.reshape(line), tokens]),
            self.cell_places,
            torch.cat([memory_places.reshape(line), pointer_places.reshape(line)]),
            tokens.shape[0],
        )
        attended = attended[0].transpose(1, 2).reshape(cells.shape)
        found = sam._single_frame_forward(image_embeddings=[fine.float(), middle.float(), attended])
        return found.pred_masks[0, 0], *self._remember(cells, found, is_given=False)


def _in_a_line(grid: Tensor) -> Tensor:
    """(1, channels, h, w) gives (h * w, 1, channels)."""
    return grid.flatten(2).permute(2, 0, 1)


def graph(folder: Path, part: str) -> Graph:
    return {"starter": Starter, "follower": Follower}[part](folder)
