"""Reading PyTorch weights without running any code that the file holds.

A checkpoint is a pickle, which may name any function. Here only tensors and dictionaries are built.
Every other name gets a stand-in that does nothing, so settings and scores beside the weights are
passed over.
"""

import io
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from safetensors.torch import load_file

from dbcli.errors import UserError

_STORAGES = {
    "FloatStorage": torch.float32, "DoubleStorage": torch.float64, "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16, "LongStorage": torch.int64, "IntStorage": torch.int32,
    "ShortStorage": torch.int16, "CharStorage": torch.int8, "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}  # fmt: skip
_DEEPEST = 32


def read_weights(path: Path) -> Mapping[str, Any]:
    """The file's tensors, in its own nested dictionaries."""
    try:
        content = _tensors(_load(path), 0)
    except MemoryError:
        raise
    except Exception:  # Each kind of damage raises an error of its own.
        content = None
    if not isinstance(content, Mapping) or not content:
        raise UserError(
            f"{path} is damaged or holds no dictionary of weights, and pickled code is never run; "
            "save it with torch.save(model.state_dict(), ...)."
        )
    return content


def is_torchscript(path: Path) -> bool:
    """Uses PyTorch's test, since `torch.load` would hand such a file to `torch.jit.load`."""
    with path.open("rb") as file, suppress(RuntimeError, OSError):
        if torch.serialization._is_zipfile(file):
            return torch.serialization._is_torchscript_zip(torch._C.PyTorchFileReader(file))
    return False


def flattened(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each tensor under its dotted name."""
    for key, value in content.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _load(path: Path) -> Any:
    if path.suffix.lower() == ".safetensors":
        return load_file(path)
    if is_torchscript(path):
        with zipfile.ZipFile(path) as archive:
            folder = archive.namelist()[0].partition("/")[0]
            return dict(flattened(_tensors(_Script(archive, folder).load(), 0)))
    # PyTorch calls this module's `Unpickler` and `load` in place of pickle's.
    restricted = SimpleNamespace(
        __name__=__name__, Unpickler=_Unpickler, load=lambda file, **_: _Unpickler(file).load()
    )
    return torch.load(path, map_location="cpu", pickle_module=restricted, weights_only=False)


def _tensors(value: Any, depth: int) -> Any:
    """The value without anything but tensors and their dictionaries. None if nothing is left."""
    if isinstance(value, torch.Tensor):
        return value
    if not isinstance(value, Mapping) or depth > _DEEPEST:
        return None
    inner = {str(key): _tensors(part, depth + 1) for key, part in value.items()}
    return {key: part for key, part in inner.items() if part is not None} or None


class _StandIn(dict):
    """Takes whatever a pickle does to an object, and keeps only what it stores by key."""

    def __init__(self, *args: Any, **options: Any):
        pass

    def __call__(self, *args: Any, **options: Any) -> "_StandIn":
        return _StandIn()

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)

    def __setstate__(self, state: Any) -> None:
        pass

    def extend(self, items: Any) -> None:
        pass


class _ScriptModule(_StandIn):
    """A module of a TorchScript file. Its state is its weights and its inner modules."""

    def __setstate__(self, state: Any) -> None:
        self.update(state if isinstance(state, dict) else {})


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Gives nothing that outlives the load, since a pickle can set attributes on it."""
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda *args: torch._utils._rebuild_tensor(*args[:4])
        if module == "torch._utils" and name.startswith("_rebuild_parameter"):
            return lambda tensor, *_: tensor
        return type("StandIn", (_StandIn,), {})


class _Script(_Unpickler):
    """`torch.jit.load` would run the file's own code, so its weights are read from the archive."""

    def __init__(self, archive: zipfile.ZipFile, folder: str):
        super().__init__(io.BytesIO(archive.read(f"{folder}/data.pkl")))
        self._archive, self._folder = archive, folder

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name in _STORAGES:
            return _STORAGES[name]
        if module.startswith("__torch__"):
            return type("Module", (_ScriptModule,), {})
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda flat, offset, size, stride, *_: flat.as_strided(size, stride, offset)
        return super().find_class(module, name)

    def persistent_load(self, saved: Any) -> Any:
        _, dtype, key, *_ = saved
        content = bytearray(self._archive.read(f"{self._folder}/data/{key}"))
        return torch.frombuffer(content, dtype=dtype) if content else torch.empty(0, dtype=dtype)
