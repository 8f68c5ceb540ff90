"""What `--method LABEL=SPEC` means."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.compute.methods.models.onnx_files import onnx_companions
from dbcli.compute.usercode.code import find_function, options_text
from dbcli.compute.usercode.named_files import CHECKPOINTS
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import file_digest, file_stamp
from dbcli.ingest.containers.video import SUFFIXES as VIDEO_SUFFIXES
from dbcli.manifests.methods import (
    FOLDER_OPTIONS,
    ImageOptions,
    image_options,
    precision_of,
    without_defaults,
)
from dbcli.messages import suggestion
from dbcli.warehouse.reader import Row

Spec = str | Path | Callable

_KINDS = {".onnx": "onnx"} | dict.fromkeys(CHECKPOINTS, "checkpoint")
#: What `--method-option` can set on each kind but a function.
_SETTINGS = {
    "folder": FOLDER_OPTIONS,
    "onnx": ("device", *ImageOptions.model_fields),
    "checkpoint": ("device", "network", "precision", "tlc", *ImageOptions.model_fields),
}


@dataclass(frozen=True)
class Binding:
    label: str
    #: The one data set that it is for, if the user said so.
    dataset: str | None
    kind: str
    #: For a live model, the file that defines it, or else a description.
    path: Path
    function: str | None = None
    module: str | None = None
    live: Callable | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def model_row(self) -> Row:
        """The row of `methods` for code or weights, before the model has been run."""
        row: Row = {"method": self.label, "kind": self.kind, "source": str(self.path)}
        details: Row = {"function": self.function, "module": self.module, "options": self.options}
        if self.live is not None:
            given_as = f"{self.label}@{self.dataset or ''}"
            details = {"function": self.function, "given_as": given_as, "identity": "unknown"}
            details["options"] = {k: v for k, v in self.options.items() if np.isscalar(v)}
        elif self.kind == "function":
            details |= {"folder": Path.cwd(), "identity": "unknown"}
        else:
            companions = onnx_companions(self.path) if self.kind == "onnx" else []
            stamps = {file: file_stamp(file) for file in (self.path, *companions)}
            files = {str(file): [file_digest(file), stamp] for file, stamp in stamps.items()}
            digests = [sha256 for sha256, _ in files.values()]
            row["digest"] = digest(*digests) if companions else digests[0]
            row["files"] = json.dumps(files)
            details["companions"] = companions
        present = {key: value for key, value in details.items() if value}
        return row | {"details": json.dumps(present, default=str)}


def with_options(
    bindings: Sequence[Binding], options: Mapping[str, Mapping[str, Any]]
) -> list[Binding]:
    """`options` are by `LABEL` or `LABEL@DATASET`."""
    names = [(binding.label, f"{binding.label}@{binding.dataset}") for binding in bindings]
    for name in options.keys() - {name for both in names for name in both}:
        raise UserError(
            f"An option is for the method '{name}', which this run does not name; add "
            f"--method {name}=SPEC."
        )
    return [
        _with_options(binding, {**options.get(label, {}), **options.get(pinned, {})})
        for binding, (label, pinned) in zip(bindings, names, strict=True)
    ]


def _with_options(binding: Binding, options: dict[str, Any]) -> Binding:
    if known := _SETTINGS.get(binding.kind):
        for key in options.keys() - known:
            raise UserError(f"{binding.path} has no setting '{key}'; {suggestion(key, known)}")
        others = {k: str(v) for k, v in options.items() if k not in ImageOptions.model_fields}
        precision_of(binding.label, options)
        if "tlc" in others:
            others["tlc"] = others["tlc"].lower()
            if others["tlc"] not in ("true", "false"):
                raise UserError(f"The option {binding.label}.tlc must be true or false.")
        options = without_defaults(others) | image_options(binding.label, options).changed()
    elif binding.live is None:
        options = json.loads(options_text("method", binding.label, options))
    return replace(binding, options=options)


def label_and_dataset(name: str) -> tuple[str, str | None]:
    """From `LABEL` or `LABEL@DATASET`."""
    label, _, dataset = name.rpartition("@") if "@" in name[1:] else (name, "", None)
    return label, dataset


def parse_binding(name: str, spec: Spec, folder: Path, datasets: Collection[str]) -> Binding:
    """Relative paths start from `folder`."""
    label, dataset = label_and_dataset(name)
    if dataset is not None and dataset not in datasets:
        raise UserError(
            f"The method {label} is bound to '{dataset}', which is no data set of this study; "
            + suggestion(dataset, datasets)
        )
    if callable(spec):
        return Binding(label, dataset, "function", *_address(spec), live=spec)
    path = (folder / Path(spec).expanduser()).absolute()
    if path.is_dir() or (path.is_file() and path.suffix.lower() in VIDEO_SUFFIXES):
        return Binding(label, dataset, "folder", path)
    if path.is_file() and path.suffix.lower() in _KINDS:
        return Binding(label, dataset, _KINDS[path.suffix.lower()], path)
    if code := find_function("method", label, str(spec), folder):
        return Binding(label, dataset, "function", code.file, code.function, code.module)
    fault = "is of no known kind" if path.exists() else "does not exist"
    raise UserError(
        f"'{spec}', given for the method {label}, {fault}; "
        "name a folder, an .onnx or checkpoint file, module:function or file.py:function."
    )


def _address(live: Callable) -> tuple[Path, str]:
    """A live model is never loaded from here. Its file and name only describe it."""
    name = getattr(live, "__name__", type(live).__name__)
    file = getattr(inspect.getmodule(live), "__file__", None) if inspect.isfunction(live) else None
    return Path(file).absolute() if file else Path(f"<{name.strip('<>')} in memory>"), name
