"""Gives each function its own copy of the modules beside it.

Research code is full of `model.py` and `utils.py`. With Python's one table of modules, a second
method would silently run the first one's, and a second run in a notebook the code before an edit.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from dbcli.compute.methods.models.companions import is_installed

_SHARED = {*sys.stdlib_module_names, "dbcli", "__main__"}


class Neighbours:
    def __init__(self, root: Path):
        #: The import path as the function has left it, since it may add folders of its own.
        self._path = sys.path.copy() if is_installed(root) else [str(root), *sys.path]
        self._names = self._provided_by(root)
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Inside, these modules are the ones that Python knows by their names."""
        others, outer_path = self._take(), sys.path.copy()
        known = sys.modules.copy()
        sys.modules.update(self._modules)
        sys.path[:] = self._path
        try:
            yield
        finally:
            added, self._path = set(sys.path) - set(self._path), sys.path.copy()
            for folder in added - set(outer_path):
                self._names |= self._provided_by(Path(folder).absolute()) - known.keys()
            self._modules = self._take()
            sys.modules.update(others)
            sys.path[:] = outer_path

    def _take(self) -> dict[str, ModuleType]:
        own = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        return {name: sys.modules.pop(name) for name in own}

    def _provided_by(self, folder: Path) -> set[str]:
        """A plain subfolder called `torch` hides no installed package, so Python is asked."""
        if is_installed(folder) or not folder.is_dir():
            return set()
        names = {entry.name.partition(".")[0] for entry in folder.iterdir()} - _SHARED
        specs = (PathFinder.find_spec(name, self._path) for name in names if name.isidentifier())
        return {
            spec.name
            for spec in filter(None, specs)
            if not spec.origin
            or Path(spec.origin).absolute().parent in (folder, folder / spec.name)
        }
