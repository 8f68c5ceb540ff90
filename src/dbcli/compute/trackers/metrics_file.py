"""The file `{metrics}`, in which a user's command may write figures of its own."""

import json
import math
import re
from pathlib import Path

from dbcli.errors import UserError
from dbcli.textfiles import read_text
from dbcli.warehouse.reader import Row

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,49}")
_MOST_KEYS = 100


def read_metrics(path: Path) -> Row:
    """The columns of `tracker_outputs`. A faulty file loses no run, and is reported."""
    if not path.is_file():
        return {"metrics": None, "metrics_fault": None}
    try:
        # Whole numbers are read as floats, so that a huge one is infinite and no error.
        written = json.loads(read_text(path), parse_int=float)
    except (UserError, ValueError, RecursionError):
        written = None
    if fault := _fault(written):
        return {"metrics": None, "metrics_fault": fault}
    known = {key: value for key, value in written.items() if math.isfinite(value or 0)}
    figures = {key: float(value) for key, value in known.items() if value is not None}
    return {"metrics": json.dumps(figures), "metrics_fault": None}


def _fault(written: object) -> str | None:
    if not isinstance(written, dict):
        return 'is no JSON object in UTF-8, such as {"resets": 2}'
    if len(written) > _MOST_KEYS:
        return f"has over {_MOST_KEYS} keys"
    if not all(map(_KEY.fullmatch, written)):
        return "has a key that is not a letter and up to 49 further letters, digits or underscores"
    if not all(isinstance(value, float | bool | None) for value in written.values()):
        return "has a value that is no number"
    return None
