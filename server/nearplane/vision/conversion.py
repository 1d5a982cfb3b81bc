"""Turns torch graphs into ONNX with int8 matrix products, which a CPU runs twice as fast.

It runs as a process of its own, so that the memory of all that it imports is given back.
"""

import sys
import warnings
from importlib import import_module
from pathlib import Path

import onnx
import torch
import transformers
from torch import Tensor, nn


class Graph(nn.Module):
    examples: dict[str, Tensor]  # Each input, by name.
    varying: dict[str, dict[int, str]]  # By input: the axes whose length may differ.


def load_graph(module: str, folder: Path, part: str) -> Graph:
    """`module` names one beside this, which defines `graph`."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # A checkpoint may hold more than one graph uses.
    graph: Graph = import_module(f"nearplane.vision.{module}").graph(folder, part)
    return graph.eval()


def write_int8_onnx(graph: Graph, file: Path) -> None:
    from onnxruntime.quantization import quant_pre_process, quantize_dynamic

    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            graph,
            tuple(graph.examples.values()),
            file,
            input_names=list(graph.examples),
            dynamic_axes=graph.varying,
            opset_version=20,
            dynamo=False,  # The newer exporter needs another package.
        )
        _name_shared_weights(file)
        quant_pre_process(file, file, skip_optimization=True, skip_symbolic_shape=True)
        # Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights can saturate.
        # `reduce_range` keeps weights within 64, and 2 * 255 * 64 fits.
        quantize_dynamic(file, file, ["MatMul"], per_channel=True, reduce_range=True)


def _name_shared_weights(file: Path) -> None:
    """A weight that is used again is exported behind an Identity, which is never quantised."""
    model = onnx.load(file)
    weights, nodes = {each.name for each in model.graph.initializer}, model.graph.node
    aliases = {}
    for node in [it for it in nodes if it.op_type == "Identity" and it.input[0] in weights]:
        aliases[node.output[0]] = node.input[0]
        nodes.remove(node)
    for node in nodes:
        node.input[:] = [aliases.get(name, name) for name in node.input]
    onnx.save(model, file)


if __name__ == "__main__":
    module, folder, out, *parts = sys.argv[1:]
    for part in parts:
        write_int8_onnx(load_graph(module, Path(folder), part), Path(out, f"{part}.onnx"))
