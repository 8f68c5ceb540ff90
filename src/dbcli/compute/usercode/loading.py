"""Imports a user's function, in a process that is that function's alone.

Research code is full of `model.py` and `utils.py`. With Python's one table of modules, a second
function in the same process would silently run the first one's.
"""

import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.named_files import is_users
from dbcli.compute.usercode.seeding import seeded
from dbcli.errors import UserError

_CACHED_CODE = SourceFileLoader.get_code


@contextmanager
def loading(code: UserCode) -> Iterator[None]:
    """Turns any error while the code is loaded into a `UserError` of one sentence."""
    # PyTorch's threads share the cores with the measuring workers, and must not spin on them.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        with seeded("loading"):
            yield
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"Cannot load {code.path}: {Failure.of(error).message}") from None


def import_function(code: UserCode) -> Callable:
    if is_users(code.import_root):
        sys.path.insert(0, str(code.import_root))
    SourceFileLoader.get_code = _current_code  # type: ignore[method-assign, assignment]
    function = getattr(_import(code), str(code.function), None)
    if not callable(function):
        raise UserError(f"{code.path} has no function '{code.function}'; check the name.")
    return function


def _current_code(loader: Any, name: str) -> CodeType | None:
    """Python trusts cached bytecode of the same size and second, which a quick edit can fool."""
    if is_users(Path(loader.path)):
        return loader.source_to_code(loader.get_data(loader.path), loader.path)
    return _CACHED_CODE(loader, name)


def _import(code: UserCode) -> ModuleType:
    if code.module:
        return importlib.import_module(code.module)
    spec = importlib.util.spec_from_file_location(f"dbcli_{code.role}", code.file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
