"""SAM 2.1 as two graphs for one picture size: a slow encoder, and a decoder for each click."""

from pathlib import Path
from string import digits
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from nearplane.vision.conversion import Graph

_EMBEDDING_STRIDE, _MASK_STRIDE = 16, 4


class Encoder(Graph):
    def __init__(self, sam: Any, side: int) -> None:
        super().__init__()
        self.sam = sam
        cells = (side // _MASK_STRIDE,) * 2
        self.positions = nn.Buffer(sam.vision_encoder.backbone._get_pos_embed(cells).detach())
        self.examples, self.varying = {"pixels": torch.zeros(1, 3, side, side)}, {}

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The embedding, and details at four times and at twice its resolution."""
        hiera, decoder = self.sam.vision_encoder.backbone, self.sam.mask_decoder
        tokens, stages = hiera.patch_embed(pixels) + self.positions, []
        for number, block in enumerate(hiera.blocks):
            tokens = block(tokens)
            if number in hiera.stage_ends:
                stages.append(tokens)
        (_, embedding, middle, fine), _ = self.sam.vision_encoder.neck(stages)
        embedding = embedding + self.sam.no_memory_embedding.view(1, -1, 1, 1)
        return embedding, decoder.conv_s0(fine), decoder.conv_s1(middle)


class Decoder(Graph):
    """Unlike the library's own, it returns all four masks from one pass."""

    def __init__(self, sam: Any, side: int) -> None:
        super().__init__()
        self.prompts: Any = sam.prompt_encoder
        self.decoder: Any = sam.mask_decoder
        self.prompts.image_embedding_size = (side // _EMBEDDING_STRIDE,) * 2
        self.positions = nn.Buffer(sam.get_image_wide_positional_embeddings().detach())
        _, width, cells, _ = self.positions.shape
        self.examples = {
            "embedding": torch.zeros(1, width, cells, cells),
            "fine": torch.zeros(1, width // 8, 4 * cells, 4 * cells),
            "middle": torch.zeros(1, width // 4, 2 * cells, 2 * cells),
            "places": torch.zeros(2, 2),
            "kinds": torch.zeros(2, dtype=torch.int64),
            "logits": torch.zeros(4 * cells, 4 * cells),
            "has_logits": torch.ones(1),
        }
        self.varying = {"places": {0: "points"}, "kinds": {0: "points"}}

    def forward(
        self,
        embedding: Tensor,
        fine: Tensor,
        middle: Tensor,
        places: Tensor,
        kinds: Tensor,
        logits: Tensor,
        has_logits: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """`places` is (points, 2), from 0 to 1. Returns (4, h, w) logits and their likely IoU."""
        prompts, decoder = self.prompts, self.decoder
        points = prompts.shared_embedding(places[None, None])[0, 0] + prompts.point_embed(kinds)
        questions = (decoder.obj_score_token, decoder.iou_token, decoder.mask_tokens)
        tokens = torch.cat(
            [*(q.weight for q in questions), points, prompts.not_a_point_embed.weight]
        )
        unknown = prompts.no_mask_embed.weight.view(1, -1, 1, 1)
        known = has_logits * prompts.mask_embed(logits[None, None]) + (1 - has_logits) * unknown
        tokens, cells = decoder.transformer(
            tokens[None, None], embedding + known, self.positions, None
        )
        cells = cells.transpose(2, 3).reshape(self.positions.shape)
        cells = decoder.activation(
            decoder.upscale_layer_norm(decoder.upscale_conv1(cells) + middle)
        )
        cells = decoder.activation(decoder.upscale_conv2(cells) + fine)[0]
        heads = enumerate(decoder.output_hypernetworks_mlps, start=2)
        filters = torch.stack([head(tokens[0, 0, place]) for place, head in heads])
        masks = (filters @ cells.flatten(1)).view(-1, *cells.shape[1:])
        return masks, decoder.iou_prediction_head(tokens[0, 0, 1])


def graph(folder: Path, part: str) -> Graph:
    """A part is named like `encoder768`."""
    sam = transformers.Sam2Model.from_pretrained(folder, dtype=torch.float32)
    kind = part.rstrip(digits)
    return {"encoder": Encoder, "decoder": Decoder}[kind](sam, int(part.removeprefix(kind)))
