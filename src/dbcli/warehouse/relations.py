"""The tables, macros and views under `sql/`: one a file, named after the file.

A file starts with comment lines that describe it. An indented line `--   name: text` describes a
column, and continues on lines that are indented further. A column that is not described there
takes its text from `glossary.toml`, and `x_low` and `x_high` take theirs from `x`. A view's file is
a bare query, so it pastes into a SQL shell.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import takewhile

_FOLDERS = ("sql", "warehouse/migrations/leftovers")
_COLUMN = re.compile(r"--   (\w+): (.*)")
_DECLARED = re.compile(r'^    "?(\w+)"? ([\w\[\]]+),?$', re.MULTILINE)
_ENDS = {"low": "lower", "high": "upper"}
_NOT_CODE = re.compile(r"--.*|'[^']*'")
_USES = re.compile(r"\b(?:from|join|pivot|unpivot)\s+(\w+)|\b(\w+)\s*\(", re.IGNORECASE)


@dataclass(frozen=True)
class Relation:
    name: str
    #: The innermost folder, which tells its kind under `sql/paper/` too.
    #: All but `tables` and `macros` hold views.
    folder: str
    sql: str
    comment: str
    column_comments: dict[str, str]

    def describe(self, column: str) -> str | None:
        if text := self.column_comments.get(column) or _glossary().get(column):
            return text
        estimate, _, end = column.rpartition("_")
        if end in _ENDS and self.describe(estimate):
            return f"The {_ENDS[end]} end of the interval of `{estimate}`."
        return None


@cache
def relations() -> dict[str, Relation]:
    declared = [relation for folder in _FOLDERS for relation in _read(files("dbcli") / folder)]
    ordered = sorted(declared, key=lambda relation: (relation.folder, relation.name))
    return {relation.name: relation for relation in ordered}


def _read(folder: Traversable) -> Iterator[Relation]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read(entry)
        elif entry.name.endswith(".sql"):
            text = entry.read_text(encoding="utf-8")
            yield _parse(entry.name.removesuffix(".sql"), folder.name, text)


@cache
def table_columns() -> dict[str, dict[str, str]]:
    """Each stored table's column names and types. A declaration has one column a line."""
    return {
        relation.name: {name: kind.upper() for name, kind in _DECLARED.findall(relation.sql)}
        for relation in relations().values()
        if relation.folder == "tables"
    }


def used_by(sql: str) -> list[str]:
    """The relations that a query of ours reads or calls."""
    names = (a or b for a, b in _USES.findall(_NOT_CODE.sub("", sql)))
    return [name for name in dict.fromkeys(names) if name in relations()]


def in_creation_order(names: Iterable[str]) -> list[Relation]:
    """These relations and all that they need, each after what it needs."""
    ordered: dict[str, Relation] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            for other in _needs(name):
                visit(other)
            ordered[name] = relations()[name]

    for name in names:
        visit(name)
    return list(ordered.values())


@cache
def _needs(name: str) -> list[str]:
    return [other for other in used_by(relations()[name].sql) if other != name]


@cache
def _glossary() -> dict[str, str]:
    return tomllib.loads((files("dbcli.warehouse") / "glossary.toml").read_text(encoding="utf-8"))


def _parse(name: str, folder: str, text: str) -> Relation:
    comments = {"": ""}
    subject = ""
    for line in takewhile(lambda line: line.startswith("--"), text.splitlines()):
        if column := _COLUMN.fullmatch(line):
            subject, comments[column[1]] = column[1], column[2]
        else:
            comments[subject] = f"{comments[subject]} {line[2:].strip()}".strip()
    return Relation(name, folder, text, comments.pop(""), comments)
