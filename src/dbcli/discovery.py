"""Finds the modules of a package, so that adding a file is all that it takes to add a part."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def modules(package: str, providing: str) -> dict[str, ModuleType]:
    """The modules below `package` that have the attribute `providing`, by their file's name."""
    listed = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    loaded = {module.name.rpartition(".")[2]: import_module(module.name) for module in listed}
    return {name: loaded[name] for name in sorted(loaded) if hasattr(loaded[name], providing)}
