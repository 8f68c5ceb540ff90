"""The file of `--about`: the names under which methods are printed, and further columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dbcli.errors import UserError
from dbcli.messages import say, suggestion
from dbcli.reports.content import Cell, Heading, visible
from dbcli.reports.source import Source
from dbcli.textfiles import read_csv

_NAMING = ("method", "name", "latex")


@dataclass(frozen=True)
class About:
    source: Source
    #: The file's rows by method.
    rows: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @classmethod
    def read(cls, source: Source, file: Path | None) -> "About":
        rows: dict[str, dict[str, str]] = {}
        for line in read_csv(file, ["method"], headings_as_typed=True) if file else ():
            row = {k.lower() if k.lower() in _NAMING else k: text for k, text in line.items()}
            method = row["method"]
            if rows.setdefault(method, row) != row:
                raise UserError(f"{file} has two rows for {visible(method)}; keep one.")
            if method not in source.methods:
                hint = suggestion(method, source.methods)
                say(f"{file} names '{visible(method)}', which is no method of the study; {hint}")
        return cls(source, rows)

    def name(self, method: str) -> Cell:
        row = self.rows.get(method, {})
        text = visible(row.get("name") or self.source.label(method))
        return Cell(text, latex=row.get("latex", ""))

    def columns(self, methods: Sequence[str]) -> dict[Heading, list[Cell]]:
        """The further columns that any of these methods fills, with their text as typed."""
        columns = {}
        for heading in dict.fromkeys(name for row in self.rows.values() for name in row):
            texts = [self.rows.get(method, {}).get(heading, "") for method in methods]
            if heading not in _NAMING and any(texts):
                numeric = all(text[0].isdigit() for text in texts if text)
                columns[Heading(heading, numeric)] = [Cell(text or "–") for text in texts]
        return columns
