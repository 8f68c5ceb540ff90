"""The measures that a stage can name. Each is a module here, named as a study names it.

A module gives `measures(context)`, which yields a setting's name and a `Measure` for each result
that it wants of an output, and `METRICS`, which declares the values of those results. `dbcli check`
expects each result to have a value, or as many as the module's `LEAST_VALUES` says.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Literal

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.outcomes import Result
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.engine.samples import Sample
from dbcli.discovery import modules

__all__ = ["Context", "Measure", "Result", "Sample"]  # So that a measure imports from one place.

PRIMARY = "primary"
HIGHER, LOWER = 1, -1

Measures = Iterable[tuple[str, Measure]]


@dataclass(frozen=True)
class Metric:
    """A warehouse stores these declarations, for SQL and the report to read."""

    name: str
    #: Its name in the report. No two metrics share one.
    label: str
    #: The better direction, if it has one.
    direction: int | None
    description: str
    #: The least and the greatest value that it can take. `dbcli check` holds values to them.
    bounds: tuple[float | None, float | None] = (None, None)
    unit: str | None = None
    decimals: int = 3
    question: Literal["pixels", "matches", "trajectory"] | None = None
    #: Its sort order among the question's verdicts. With None it gets no verdict.
    verdict: int | None = None
    #: Its sort order among the question's columns of the leaderboard. With None it is not listed.
    leaderboard: int | None = None
    #: Whether it compares with a truth. If it says `hurts`, the question's others cannot help.
    truth_checked: bool = False
    #: Set if each matcher or tracker gives this quantity, with its name in front of the metric's.
    per: Literal["detector", "matcher", "tracker", "user_tracker"] | None = None

    def of(self, name: str, label: str) -> "Metric":
        """This quantity as one matcher or tracker gives it."""
        return replace(
            self,
            name=f"{name}_{self.name}",
            label=f"{label} {self.label}",
            description=f"{label} {self.description}",
        )


def measure_modules() -> dict[str, ModuleType]:
    return modules(__name__, "measures")


def setting(**parameters: float | str) -> str:
    """A setting's name, which the SQL macro `setting_value` reads back."""
    spelt = (f"{k}={v if isinstance(v, str) else format(v, '.15g')}" for k, v in parameters.items())
    return ",".join(spelt)
