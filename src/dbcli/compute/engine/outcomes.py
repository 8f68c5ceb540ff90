"""What a worker hands back: results, and the reasons for those that are missing."""

import math
import time
import traceback
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbcli.errors import UserError


@dataclass(frozen=True)
class Failure:
    """Why results are missing. It is never stored as a value: a crash is no failed fit."""

    message: str
    in_input: bool

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, FailedError):
            return error.args[0]
        if isinstance(error, UserError):
            return cls(str(error), in_input=True)
        places = traceback.extract_tb(error.__traceback__)[-1:]
        where = "".join(f" (in {place.name}, line {place.lineno})" for place in places)
        return cls(f"{type(error).__name__}: {' '.join(str(error).split())}{where}", in_input=False)


class FailedError(Exception):
    """Raised with a `Failure` that happened in another process."""


@dataclass(frozen=True)
class Rows:
    """A result that goes to a table of its own. The rows leave out the key."""

    table: str
    rows: Sequence[dict[str, Any]]


#: Values by metric, where None is a value that is undefined; or rows.
Result = Mapping[str, float | None] | Rows


class Outcome:
    """The rows of a task's finished results, and the reasons for any that are missing."""

    def __init__(self) -> None:
        self.rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.failures: set[Failure] = set()
        self.cached_bytes = 0
        self._clock = time.perf_counter()

    @property
    def busy_s(self) -> float:
        return sum(row["elapsed_ms"] for row in self.rows["results"]) / 1000

    def add(self, key: str, result: Result, device: str = "cpu") -> None:
        if not isinstance(result, Rows):
            values = {metric: float(v) for metric, v in result.items() if v is not None}
            if not all(map(math.isfinite, values.values())):
                raise FloatingPointError(f"a measure gave {values}")
            result = Rows("facts", [{"metric": m, "value": v} for m, v in values.items()])
        self.rows[result.table] += [row | {"key": key} for row in result.rows]
        before, self._clock = self._clock, time.perf_counter()
        elapsed_ms = (self._clock - before) * 1000
        self.rows["results"].append({"key": key, "device": device, "elapsed_ms": elapsed_ms})
