"""What `--method LABEL=SPEC` means."""

import inspect
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from dbcli.compute.methods.models.companions import (
    content_digest,
    function_companions,
    onnx_companions,
)
from dbcli.compute.methods.models.function import module_file
from dbcli.errors import UserError
from dbcli.manifests.labels import is_built_in
from dbcli.messages import suggestion
from dbcli.warehouse.reader import Row

Spec = str | Path | Callable

_KINDS = {".onnx": "onnx"} | dict.fromkeys((".pth", ".pt", ".ckpt", ".safetensors"), "checkpoint")


@dataclass(frozen=True)
class Binding:
    label: str
    #: The one data set that it is for, if the user said so.
    dataset: str | None
    kind: str
    path: Path
    function: str | None = None
    module: str | None = None

    def model_row(self) -> Row:
        """The row of `methods` for code or weights, before the model has described itself."""
        companions = self._companions()
        address = {
            "function": self.function,
            "module": self.module,
            "companions": list(map(str, companions)),
        }
        return {
            "method": self.label,
            "kind": self.kind,
            "source": str(self.path),
            "digest": content_digest(self.path, companions),
            "details": json.dumps({key: value for key, value in address.items() if value}),
            "pinned": self.dataset is not None,
        }

    def _companions(self) -> list[Path]:
        if self.kind == "function":
            return function_companions(self.path, self.module)
        return onnx_companions(self.path) if self.kind == "onnx" else []


def parse_binding(name: str, spec: Spec, folder: Path, datasets: Collection[str]) -> Binding:
    """`name` is `LABEL` or `LABEL@DATASET`. Relative paths start from `folder`."""
    label, _, dataset = name.rpartition("@") if "@" in name[1:] else (name, "", None)
    if dataset is not None and dataset not in datasets:
        raise UserError(
            f"The method {label} is bound to '{dataset}', which is no data set of this study; "
            + suggestion(dataset, datasets)
        )
    if is_built_in(label):
        raise UserError(f"'{label}' is the label of a built-in method; give yours another.")
    if callable(spec):
        return Binding(label, dataset, "function", *_address(label, spec))
    path = (folder / Path(spec).expanduser()).absolute()
    if path.is_dir():
        return Binding(label, dataset, "folder", path)
    if path.is_file() and path.suffix.lower() in _KINDS:
        return Binding(label, dataset, _KINDS[path.suffix.lower()], path)
    where, _, function = str(spec).rpartition(":")
    if function.isidentifier() and where.endswith(".py"):
        if (file := (folder / Path(where).expanduser()).absolute()).is_file():
            return Binding(label, dataset, "function", file.resolve(), function)
    elif function.isidentifier() and re.fullmatch(r"\w+(\.\w+)*", where):
        if found := module_file(where, folder):
            return Binding(label, dataset, "function", found.absolute(), function, where)
        raise UserError(f"The module '{where}' of the method {label} was not found; install it.")
    fault = "is of no known kind" if path.exists() else "does not exist"
    raise UserError(
        f"'{spec}', given for the method {label}, {fault}; "
        "name a folder, an .onnx or checkpoint file, module:function or file.py:function."
    )


def _address(label: str, function: Callable) -> tuple[Path, str, str | None]:
    """A function is identified by its file, and a worker imports it from there."""
    module = inspect.getmodule(function)
    name, file = getattr(function, "__name__", ""), getattr(module, "__file__", None)
    if module is None or file is None or getattr(module, name, None) is not function:
        raise UserError(f"The method {label} must be a top-level function of a .py file.")
    path = Path(file).absolute()
    place = path.parent if path.stem == "__init__" else path.with_suffix("")
    importable = path.stem != "__main__" and place.match(module.__name__.replace(".", "/"))
    return path, name, module.__name__ if importable else None
