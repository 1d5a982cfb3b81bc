import json
import socket

import huggingface_hub
import numpy as np
import onnx
import pytest
import torch
import transformers
from onnx import numpy_helper
from PIL import Image
from safetensors.numpy import save_file

from nearplane.errors import InvalidInputError, UnavailableError
from nearplane.vision import network, runners
from nearplane.vision.arrays import unit_rows
from nearplane.vision.settings import BackboneSettings

MODEL = BackboneSettings().model


def cosines(one, other):
    return (unit_rows(one) * unit_rows(other)).sum(axis=-1)


@pytest.fixture(scope="module")
def reference(pictures):
    """Pictures that are not square, each with what transformers itself makes of it."""
    model = transformers.AutoModel.from_pretrained(
        network.find_model(MODEL), attn_implementation="eager"
    )
    scaled = [picture.resize((196, 140)) for picture in pictures[:6]]
    pixels = [torch.from_numpy(network.to_pixels(picture)) for picture in scaled]
    with torch.inference_mode():
        outputs = [model(each, output_attentions=True) for each in pixels]
    return list(zip(scaled, outputs, strict=True))


def test_int8_tokens_are_close_to_float32(reference):
    int8 = network.Network(MODEL)
    for picture, exact in reference:
        tokens, expected = int8.tokens(picture), exact.last_hidden_state[0].numpy()
        assert cosines(tokens.vector, expected[0]) > 0.93
        assert cosines(tokens.patches, expected[1:].reshape(10, 14, -1)).mean() > 0.93


def test_the_runner_for_gpus_matches_transformers_on_a_cpu(reference, monkeypatch):
    monkeypatch.setattr(runners, "_gpu", lambda: "cpu")
    picture, exact = reference[0]
    tokens = network.Network(MODEL).tokens(picture)
    np.testing.assert_allclose(tokens.vector, exact.pooler_output[0], atol=1e-3)
    patches = exact.last_hidden_state[0, 1:].reshape(10, 14, -1)
    np.testing.assert_allclose(tokens.patches, patches, atol=1e-3)
    attention = exact.attentions[-1][0, :, 0, 1:].mean(dim=0).reshape(10, 14)
    np.testing.assert_allclose(tokens.attention, attention, atol=1e-5)


def test_no_pair_of_products_can_saturate_without_vnni():
    models = runners.converted(network.find_model(MODEL), "dino_graph", ["whole"])
    graph = onnx.load(models["whole"]).graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type == "MatMulInteger"]
    weights = [numpy_helper.to_array(constants[node.input[1]]).astype(int) for node in products]
    assert len(weights) >= 12 * 6
    assert 2 * 255 * max(np.abs(each).max() for each in weights) <= np.iinfo(np.int16).max


def test_a_cached_model_needs_no_network_and_no_second_conversion(backbone, pictures, monkeypatch):
    calls = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: calls.append(arguments))
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(runners, "_convert", calls.append)
    assert network.Network(MODEL).tokens(pictures[0].resize((56, 56))).vector.shape == (384,)
    assert not calls


def test_a_local_model_converts_even_if_the_cache_cannot_be_written(tmp_path, monkeypatch):
    config = transformers.Dinov2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(tmp_path / "model")
    (tmp_path / "file").touch()
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", tmp_path / "file")
    tokens = network.Network(str(tmp_path / "model")).tokens(Image.new("RGB", (70, 42)))
    assert tokens.patches.shape == tokens.keys.shape == (3, 5, 32)


def test_a_failed_conversion_names_its_cause(tmp_path):
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(UnavailableError, match=r"could not be converted: .*config\.json"):
        runners.converted(tmp_path, "dino_graph", ["whole"])


def test_a_model_that_cannot_be_had_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UnavailableError, match=f"{MODEL} is not whole on this machine"):
        network.Network(MODEL)


def test_a_wrong_model_folder_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(UnavailableError, match=r"model\.safetensors is missing"):
        network.Network(str(tmp_path))
    save_file({}, tmp_path / "model.safetensors")
    with pytest.raises(InvalidInputError, match="not a DINOv2 model"):
        network.Network(str(tmp_path))
