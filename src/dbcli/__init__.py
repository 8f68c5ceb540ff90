"""Does a deblurring method help the geometry downstream?

`run` computes a study, `connect` opens its results, and `score` and `score_matches` give the
metrics of arrays. All load on first use, so that `dbcli --help` imports no numerical package.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dbcli.errors import UserError

if TYPE_CHECKING:
    from dbcli.compute.pipeline import run
    from dbcli.scoring import score, score_matches
    from dbcli.warehouse.reader import connect

__all__ = ["UserError", "connect", "run", "score", "score_matches"]

_MODULES = {
    "connect": "dbcli.warehouse.reader",
    "run": "dbcli.compute.pipeline",
    "score": "dbcli.scoring",
    "score_matches": "dbcli.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'dbcli' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
