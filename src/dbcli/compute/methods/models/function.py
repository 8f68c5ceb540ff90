"""A Python function that takes and returns an RGB array."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from dbcli.compute.methods.models import Model, ModelSource
from dbcli.compute.methods.models.companions import import_root, is_installed
from dbcli.compute.methods.models.neighbours import Neighbours
from dbcli.errors import UserError


def module_file(module: str, folder: Path) -> Path | None:
    """Where a module lies, found without running it or its packages."""
    places: list[str] | None = [str(folder), *sys.path]
    spec = None
    for part in module.split("."):
        top = spec is None
        spec = PathFinder.find_spec(part, places) if places else None
        if spec is None and top:
            spec = importlib.util.find_spec(part)  # An editable install has its own finder.
        if spec is None:
            return None
        places = list(spec.submodule_search_locations or ())
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def load(source: ModelSource, device: str) -> Model:
    root = import_root(source.path, source.module)
    if not is_installed(root):
        _drop_bytecode([source.path, *source.companions])
    neighbours = Neighbours(root)
    with neighbours.importable():
        function = getattr(_import(source), str(source.function), None)
    if not callable(function):
        raise UserError(f"{source.path} has no function '{source.function}'; check the name.")
    return Model(function, device="chosen by the function", setting=neighbours.importable)


def _drop_bytecode(files: Iterable[Path]) -> None:
    """Python trusts cached bytecode of the same size and second, which a quick edit can fool."""
    importlib.invalidate_caches()
    for file in files:
        with suppress(OSError):
            Path(importlib.util.cache_from_source(str(file))).unlink()


def _import(source: ModelSource) -> ModuleType:
    if source.module:
        return importlib.import_module(source.module)
    name = f"dbcli_method_{source.digest}"
    spec = importlib.util.spec_from_file_location(name, source.path)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
