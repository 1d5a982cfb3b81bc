"""DINOv2 as a graph that returns what region work needs, and its conversion to int8 ONNX."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import torch
import transformers
from onnxruntime.quantization import quant_pre_process, quantize_dynamic
from torch import Tensor, nn


class Graph(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        transformers.logging.disable_progress_bar()
        self.model: Any = transformers.Dinov2Model.from_pretrained(
            folder, attn_implementation="eager", dtype=torch.float32
        )
        self.eval()

    def forward(self, pixels: Tensor, positions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one picture: its tokens, the last layer's keys, and the class token's attention."""
        embeddings, encoder = self.model.embeddings, self.model.encoder
        tokens = torch.cat([embeddings.cls_token, embeddings.patch_embeddings(pixels)], dim=1)
        output = encoder(tokens + positions, output_hidden_states=True, output_attentions=True)
        last = encoder.layer[-1]
        keys = last.attention.k_proj(last.norm1(output.hidden_states[-2]))
        attention = output.attentions[-1][0, :, 0].mean(dim=0)
        return self.model.layernorm(output.last_hidden_state)[0], keys[0], attention


def convert(folder: Path) -> bytes:
    graph = Graph(folder)
    side = 2 * graph.model.config.patch_size
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact, quantised = Path(scratch, "float32.onnx"), Path(scratch, "int8.onnx")
        torch.onnx.export(
            graph,
            (torch.zeros(1, 3, side, side), torch.zeros(1 + 2 * 2, graph.model.config.hidden_size)),
            exact,
            input_names=["pixels", "positions"],
            dynamic_axes={"pixels": {2: "height", 3: "width"}, "positions": {0: "tokens"}},
            opset_version=20,
            dynamo=False,  # The newer exporter needs another package.
        )
        quant_pre_process(exact, exact, skip_optimization=True, skip_symbolic_shape=True)
        # Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights can saturate.
        # `reduce_range` keeps weights within 64, and 2 * 255 * 64 fits.
        quantize_dynamic(exact, quantised, ["MatMul"], per_channel=True, reduce_range=True)
        return quantised.read_bytes()
