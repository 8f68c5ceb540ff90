"""A TorchScript file of any architecture. Like an ONNX file, it may hold only tensor operations."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from dbcli.arrays import Array
from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.padding import Padded
from dbcli.compute.methods.models.tensors import as_batch, as_images
from dbcli.errors import UserError

#: These reach files, Python, or code that the graph does not show.
_BEYOND_TENSORS = (
    "aten::save", "aten::from_file", "prim::PythonOp", "prim::Call", "prim::Enter", "prim::fork",
    "prim::awaitable", "prim::rpc", "prim::Closure",
)  # fmt: skip


def load_graph(path: Path, device: torch.device) -> Model:
    with zipfile.ZipFile(path) as archive:
        sources = (info for info in archive.infolist() if info.filename.lower().endswith(".py"))
        # Unpickling would call it, before the graph could be looked at.
        if any(b"__setstate__" in archive.read(source) for source in sources):
            raise _refusal(path, "__setstate__")
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        module = torch.jit.load(file, map_location=device).eval()
    # Calling the module runs its own hooks too, which its graph does not show.
    called = [module, *module._forward_pre_hooks.values(), *module._forward_hooks.values()]
    for kind in (kind for function in called for kind in _operations(function.inlined_graph)):
        if kind.startswith(_BEYOND_TENSORS) or not kind.startswith(("aten::", "prim::")):
            raise _refusal(path, kind)
    restore = Padded(partial(_run, module, device)).restore
    return Model(restore, str(device), {"architecture": "TorchScript"})


@torch.no_grad()
def _run(module: Any, device: torch.device, images: Sequence[Array]) -> list[Array]:
    output = module(as_batch(images, device))
    if not isinstance(output, torch.Tensor):
        raise UserError("it returns more than one tensor; give a function that picks the image.")
    return as_images(output)


def _operations(block: Any) -> Iterator[str]:
    for node in block.nodes():
        yield node.kind()
        for inner in node.blocks():
            yield from _operations(inner)


def _refusal(path: Path, what: str) -> UserError:
    return UserError(
        f"{path} holds {what}, which is more than a network, and such code is never run; if you "
        "trust the file, give --method a function that loads it."
    )
