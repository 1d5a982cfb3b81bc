"""Runs a model's graphs: as int8 in ONNX Runtime on a CPU, and in torch on a GPU.

Only the second imports torch, which takes seconds and 200 MB.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import huggingface_hub
import onnxruntime

from nearplane.errors import UnavailableError
from nearplane.vision.arrays import Floats
from nearplane.whole_files import written_whole

Runner = Callable[[dict[str, Any]], list[Floats]]  # Safe to call from several threads.


def load_runners(folder: Path, module: str, threads: Mapping[str, int]) -> dict[str, Runner]:
    """`module` defines the graphs. `threads` names the parts, with the threads of each call."""
    if device := _gpu():
        return {part: _torch_runner(folder, module, part, device) for part in threads}
    models = converted(folder, module, threads)
    return {part: _int8_runner(models[part], count) for part, count in threads.items()}


def converted(folder: Path, module: str, parts: Collection[str]) -> dict[str, Path | bytes]:
    """Converting takes seconds, so the results are kept beside the hub's cache."""
    weights = (folder / "model.safetensors").resolve()
    recipe = [Path(__file__).with_name(f"{name}.py").read_text() for name in (module, "conversion")]
    identity = (weights, weights.stat().st_mtime_ns, onnxruntime.__version__, recipe)
    name = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    kept = Path(huggingface_hub.constants.HF_ASSETS_CACHE, "nearplane")
    models: dict[str, Path | bytes] = {
        part: file
        for part in parts
        for file in kept.glob(f"{name}-{part}-*.onnx")
        if file.stem.endswith(f"-{file.stat().st_size}")  # Its name shows if it is cut off.
    }
    if missing := [part for part in parts if part not in models]:
        for part, model in _convert(folder, module, missing).items():
            models[part], file = model, kept / f"{name}-{part}-{len(model)}.onnx"
            with suppress(OSError):  # A read-only cache only makes the next start slower.
                with written_whole(file) as written:
                    written.write(model)
                models[part] = file  # A session that is given bytes holds on to them.
    return models


def _convert(folder: Path, module: str, parts: list[str]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-P", "-m", "nearplane.vision.conversion", module, folder, out]
        done = subprocess.run(
            [*map(str, command), *parts], stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
            raise UnavailableError(f"The model in {folder} could not be converted: {cause}")
        return {part: Path(out, f"{part}.onnx").read_bytes() for part in parts}


def _gpu() -> str | None:
    if not shutil.which("nvidia-smi"):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


def _int8_runner(model: Path | bytes, threads: int) -> Runner:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # With an arena and a plan of memory each, SAM's graphs would keep 450 MB more.
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.enable_mem_pattern = options.enable_mem_reuse = False
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    used = [each.name for each in session.get_inputs()]  # The exporter drops the others.

    def run(inputs: dict[str, Any]) -> list[Floats]:
        outputs = session.run(None, {name: inputs[name] for name in used})
        return [output.copy() for output in outputs]  # Kept for long, they would split the arena.

    return run


@cache
def _share_one_arena() -> None:
    arena, usual = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, usual)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def _torch_runner(folder: Path, module: str, part: str, device: str) -> Runner:
    import torch

    from nearplane.vision.conversion import load_graph

    graph = load_graph(module, folder, part).to(device)

    @torch.inference_mode()
    def run(inputs: dict[str, Any]) -> list[Floats]:
        tensors = {name: torch.tensor(array, device=device) for name, array in inputs.items()}
        return [output.cpu().numpy() for output in graph(**tensors)]

    return run
