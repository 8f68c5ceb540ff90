"""Imports a user's matcher with its own copy of the modules beside it.

Research code is full of `model.py` and `utils.py`. Matchers share a worker, and with Python's one
table of modules a second one would silently run the first one's.
"""

import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from dbcli.compute.engine.outcomes import Failure
from dbcli.errors import UserError

Modules = dict[str, ModuleType]


def imported(path: Path, function: str, module: str | None) -> tuple[Callable, Modules]:
    """The function, and the modules beside it, to which its calls may add."""
    root = path.parents[module.count(".") + (path.stem == "__init__") if module else 0]
    own: Modules = {}
    invalidate_caches()
    try:
        with _beside(root, own), redirect_stdout(sys.stderr):
            names = vars(import_module(module)) if module else runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise UserError(f"Cannot load {path}: {Failure.of(error).message}") from None
    if not callable(found := names.get(function)):
        raise UserError(f"{path} has no function '{function}'; check the name.")

    def call(*images: Any) -> Any:
        with _beside(root, own):
            return found(*images)

    return call, own


@contextmanager
def _beside(root: Path, own: Modules) -> Iterator[None]:
    """Inside, `own` are importable. They are the modules that were first imported from `root`."""
    known, path = set(sys.modules) - own.keys(), sys.path.copy()
    sys.modules.update(own)
    sys.path.insert(0, str(root))
    try:
        yield
    finally:
        sys.path[:] = path
        for name in sys.modules.keys() - known:
            file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")
            if file.is_relative_to(root) and not {"site-packages", "dist-packages"} & {*file.parts}:
                own[name] = sys.modules.pop(name)
