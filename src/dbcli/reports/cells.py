"""Numbers as they are printed, and rows of a view as rows of a table."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbcli.reports.content import Cell, Heading
from dbcli.warehouse.reader import Row

MISSING = Cell("n/a", tone="missing")
_FIELD = re.compile(r"\{(\w+)(?::([^}]*))?\}")


def number(value: Any, spec: str = "") -> str:
    """With a real minus sign. Without a `spec`, a float gets four significant digits."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return MISSING.text
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(number(item, spec) for item in value)
    if isinstance(value, float):
        value += 0.0  # A negative zero becomes zero.
        spec = spec or (".4g" if abs(value) < 10_000 else ".0f")
    elif not isinstance(value, int):
        return str(value)
    text = format(value, spec)
    # A small negative number that rounds to zero has no sign to show.
    return text.replace("-", "−" if re.search("[1-9]", text) else "")


def interval(low: float | None, high: float | None, spec: str = "") -> tuple[str, ...]:
    return () if low is None or high is None else (f"[{number(low, spec)}, {number(high, spec)}]",)


def decimals(usual: int, value: float | None = None) -> int:
    """A metric's usual number, and up to two more where `value` would round to zero."""
    shown = (places for places in (usual, usual + 1) if not value or round(value, places))
    return next(shown, usual + 2)


@dataclass(frozen=True)
class Column:
    """`templates` give a cell's text and its notes, as in `{mean:+.3f}`.

    Where the text is one field `x`, and the row has `x_low` and `x_high`, their interval follows.
    """

    heading: str
    templates: Sequence[str]
    meaning: str = ""
    otherwise: Cell = MISSING

    @property
    def fields(self) -> list[str]:
        return [match[1] for match in _FIELD.finditer(self.templates[0])]

    def head(self, rows: Sequence[Row]) -> Heading:
        numeric = ":" in self.templates[0] or any(
            type(row[name]) in (int, float) for row in rows for name in self.fields
        )
        return Heading(self.heading, numeric, meaning=self.meaning)

    def cell(self, row: Row) -> Cell:
        text, *notes = (_filled(template, row) for template in self.templates)
        if text is None:
            return self.otherwise
        ends: tuple[str, ...] = ()
        if lone := _FIELD.fullmatch(self.templates[0]):
            ends = interval(row.get(f"{lone[1]}_low"), row.get(f"{lone[1]}_high"), lone[2] or "")
        return Cell(text, (*ends, *filter(None, notes)))


def plain_columns(names: Sequence[str], meanings: Mapping[str, str | None]) -> list[Column]:
    """A column for each name, with the ends of an interval beside their estimate."""
    ends = {f"{name}_{end}" for name in names for end in ("low", "high")}
    return [
        Column(name, [f"{{{name}}}"], meanings.get(name) or "")
        for name in names
        if name not in ends and name not in ("study", "row_order")
    ]


def laid_out(
    columns: Sequence[Column], rows: Sequence[Row]
) -> tuple[list[Heading], list[list[Cell]]]:
    return [c.head(rows) for c in columns], [[c.cell(row) for c in columns] for row in rows]


def _filled(template: str, row: Row) -> str | None:
    if all(row[match[1]] is None for match in _FIELD.finditer(template)):
        return None
    return _FIELD.sub(lambda match: number(row[match[1]], match[2] or ""), template)
