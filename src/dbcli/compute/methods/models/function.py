"""A Python function in a file. Loading it changes the process, which is its own."""

import importlib
import importlib.util
import json
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from dbcli.compute.methods.models import Model, ModelSource
from dbcli.compute.methods.models.calling import as_model
from dbcli.compute.methods.models.usage import is_users
from dbcli.errors import UserError

_CACHED_CODE = SourceFileLoader.get_code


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
    path, module = source.file, source.module
    root = path.parents[module.count(".") + (path.stem == "__init__") if module else 0]
    if is_users(root):
        sys.path.insert(0, str(root))
    SourceFileLoader.get_code = _current_code  # type: ignore[method-assign, assignment]
    function = getattr(_import(source), str(source.function), None)
    if not callable(function):
        raise UserError(f"{path} has no function '{source.function}'; check the name.")
    return as_model(source.label, function, json.loads(source.options))


def _current_code(loader: Any, name: str) -> CodeType | None:
    """Python trusts cached bytecode of the same size and second, which a quick edit can fool."""
    if is_users(Path(loader.path)):
        return loader.source_to_code(loader.get_data(loader.path), loader.path)
    return _CACHED_CODE(loader, name)


def _import(source: ModelSource) -> ModuleType:
    if source.module:
        return importlib.import_module(source.module)
    spec = importlib.util.spec_from_file_location("dbcli_method", source.file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
