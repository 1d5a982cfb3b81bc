"""SAM 2.1 as two graphs for one picture size: a slow encoder, and a decoder for each click."""

from pathlib import Path
from string import digits
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from nearplane.vision.conversion import Graph

_EMBEDDING_STRIDE, _MASK_STRIDE = 16, 4
_BAND_CELLS = 32


class Encoder(Graph):
    def __init__(self, sam: Any, side: int) -> None:
        super().__init__()
        self.sam = sam
        transformers.AttentionInterface.register("head_by_head", _attend_head_by_head)
        sam.vision_encoder.backbone.config._attn_implementation = "head_by_head"
        cells = (side // _MASK_STRIDE,) * 2
        self.positions = nn.Buffer(sam.vision_encoder.backbone._get_pos_embed(cells).detach())
        self.examples, self.varying = {"pixels": torch.zeros(1, 3, side, side)}, {}

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The embedding, and details at four times and at twice its resolution, as float16."""
        hiera, decoder = self.sam.vision_encoder.backbone, self.sam.mask_decoder
        # Early blocks look only within small windows, so bands of the picture can go one by one,
        # in a fraction of the memory.
        early = range(hiera.stage_ends[1] + 2)
        bands = (hiera.patch_embed(pixels) + self.positions).split(_BAND_CELLS, dim=1)
        outputs = zip(*(self._through(early, band) for band in bands), strict=True)
        *stages, tokens = (torch.cat(parts, dim=1) for parts in outputs)
        stages += self._through(range(len(early), len(hiera.blocks)), tokens)[:-1]
        (_, embedding, middle, fine), _ = self.sam.vision_encoder.neck(stages)
        embedding = embedding + self.sam.no_memory_embedding.view(1, -1, 1, 1)
        return embedding.half(), decoder.conv_s0(fine).half(), decoder.conv_s1(middle).half()

    def _through(self, numbers: range, tokens: Tensor) -> list[Tensor]:
        """The output of each stage that ends among these blocks, then the last block's."""
        hiera, stages = self.sam.vision_encoder.backbone, []
        for number in numbers:
            tokens = hiera.blocks[number](tokens)
            if number in hiera.stage_ends:
                stages.append(tokens)
        return [*stages, tokens]


def _attend_head_by_head(
    _module: nn.Module, query: Tensor, key: Tensor, value: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Over the whole picture, each head's weights take 21 MB."""
    heads = zip(*(each.unbind(1) for each in (query, key, value)), strict=True)
    return torch.stack(
        [(q * scaling @ k.transpose(1, 2)).softmax(-1) @ v for q, k, v in heads], dim=2
    ), None


def view_examples(width: int, side: int) -> dict[str, Tensor]:
    """In the shapes that the encoder gives."""
    cells = side // _EMBEDDING_STRIDE
    return {
        name: torch.zeros(1, width // thinner, finer * cells, finer * cells, dtype=torch.float16)
        for name, thinner, finer in (("embedding", 1, 1), ("fine", 8, 4), ("middle", 4, 2))
    }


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
            **view_examples(width, side),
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
            tokens[None, None], embedding.float() + known, self.positions, None
        )
        cells = cells.transpose(2, 3).reshape(self.positions.shape)
        cells = decoder.activation(
            decoder.upscale_layer_norm(decoder.upscale_conv1(cells) + middle.float())
        )
        cells = decoder.activation(decoder.upscale_conv2(cells) + fine.float())[0]
        heads = enumerate(decoder.output_hypernetworks_mlps, start=2)
        filters = torch.stack([head(tokens[0, 0, place]) for place, head in heads])
        masks = (filters @ cells.flatten(1)).view(-1, *cells.shape[1:])
        return masks, decoder.iou_prediction_head(tokens[0, 0, 1])


def graph(folder: Path, part: str) -> Graph:
    """A part is named like `encoder768`."""
    sam = transformers.Sam2Model.from_pretrained(folder, dtype=torch.float32)
    kind = part.rstrip(digits)
    return {"encoder": Encoder, "decoder": Decoder}[kind](sam, int(part.removeprefix(kind)))
