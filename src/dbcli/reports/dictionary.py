"""The data dictionary: every relation with its comments. It needs no warehouse."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from dbcli.errors import UserError
from dbcli.messages import suggestion
from dbcli.warehouse import catalog
from dbcli.warehouse.reader import new_connection
from dbcli.warehouse.relations import Relation, in_creation_order, relations

#: The views that most questions need, each with what one of its rows is.
STARTING_VIEWS = {
    "answers": "data set, method, baseline and question: helps, hurts or inconclusive, and why",
    "verdicts": "data set, method and measure: the same, against the input",
    "scores": "data set, method and metric: the mean score",
    "effects": "method, baseline and metric: the mean difference, with its interval",
    "measurements": "value that was measured on a pair or a recording",
    "timeline": "recording, method and frame: its time, blur, motion and scores",
    "metrics": "metric: its meaning, unit and better direction",
    "failures": "cause of missing results",
}
_FIRST = ("verdicts", "timeline", "effects", "paper", "supplement", "published")
_LAST = ("figures", "checks", "macros", "tables")
_HEAD = """# Data dictionary

Every view, macro and stored table, by the folder of its SQL file. `dbcli views NAME` prints
one of them, and [sql.md](sql.md) has examples. This page is made from the comments in the SQL files
by `dbcli views --markdown > docs/dictionary.md`.
"""


@dataclass(frozen=True)
class Entry:
    relation: Relation
    #: The name, type and meaning of each column. A macro has none.
    columns: list[tuple[str, str, str]]


def listed() -> list[Relation]:
    """What most users want comes first."""
    others = sorted({relation.folder for relation in relations().values()} - {*_FIRST, *_LAST})
    folders = [*_FIRST, *others, *_LAST]
    return sorted(relations().values(), key=lambda relation: folders.index(relation.folder))


def entries(names: list[str]) -> list[Entry]:
    for name in set(names) - relations().keys():
        raise UserError(f"There is no view '{name}'; {suggestion(name, relations())}")
    with closing(new_connection()) as db:
        for relation in in_creation_order(names):
            catalog.create(db, relation, {})
        sql = (
            "select table_name, list((column_name, data_type) order by column_index) "
            "from duckdb_columns() where not internal group by all"
        )
        columns = dict(db.execute(sql).fetchall())
    return [_entry(relations()[name], columns.get(name, ())) for name in names]


def _entry(relation: Relation, columns: Sequence[tuple[str, str]]) -> Entry:
    described = [(name, kind.lower(), relation.describe(name) or "") for name, kind in columns]
    return Entry(relation, described)


def markdown() -> str:
    lines = [_HEAD]
    everything = entries([relation.name for relation in listed()])
    for folder, of_folder in groupby(everything, lambda entry: entry.relation.folder):
        lines += [f"## {folder.capitalize()}", ""]
        for entry in of_folder:
            lines += [f"### `{entry.relation.name}`", "", entry.relation.comment, ""]
            if entry.columns:
                lines += ["| Column | Type | Meaning |", "|---|---|---|"]
                for name, kind, meaning in entry.columns:
                    lines.append(f"| `{name}` | {kind} | {meaning.replace('|', '&#124;')} |")
                lines.append("")
    return "\n".join(lines)
