"""What a check found."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from dbcli.warehouse.reader import Row
from dbcli.warehouse.sharing import shared_row, without_paths

MOST_EXAMPLES = 5

#: `failed` is bad data. `error` is a check that could not run, which says nothing of the data.
Status = Literal["passed", "failed", "error", "note", "skipped"]


@dataclass(frozen=True)
class CheckResult:
    name: str
    status: Status
    #: What was checked, or what was found.
    detail: str
    #: The first few of the rows that were found.
    examples: list[Row] = field(default_factory=list)

    def shared(self) -> "CheckResult":
        """A copy without paths and errors' texts, which may quote a token among the options."""
        examples = list(map(shared_row, self.examples))
        return replace(self, detail=without_paths(self.detail), examples=examples)


def sound(results: Iterable[CheckResult]) -> bool:
    """Whether every check that applies ran, and none failed."""
    return all(result.status in ("passed", "note", "skipped") for result in results)
