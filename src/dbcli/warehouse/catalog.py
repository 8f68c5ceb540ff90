"""Builds the declared relations inside a DuckDB connection, over lists of Parquet parts."""

import glob
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow.parquet

from dbcli.warehouse.relations import Relation, in_creation_order, table_columns

#: Most views read one of these. DuckDB checks a new view by expanding all that it reads, so empty
#: stand-ins take their place until the rest exist.
_MUCH_READ = (
    "metrics", "feature_fits", "cell_values", "derived_values", "item_values", "item_effects",
    "bootstrap_effects", "judged_values", "endpoint_counts", "endpoint_evidence",
    "question_metrics", "tracker_runs", "tracker_recordings", "tracker_counts",
    "timeline", "answers",
)  # fmt: skip
#: Most queries keep a few of the plan's rows, but DuckDB takes any filter to keep a fifth. Told
#: the plan's whole size, it would hash all of the facts for each of them.
_PLAN_SHARE = 0.01
#: Parsing is most of the time that creating a view takes, so a process does it once for each.
_PARSED: dict[str, duckdb.Statement] = {}


def literal(text: object) -> str:
    """A SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def read_parts(parts: Sequence[Path], options: str = "") -> str:
    """DuckDB takes `*` and `[` in a path as a pattern and `a=b` as a column, unless told not to."""
    paths = ", ".join(literal(glob.escape(part.as_posix())) for part in parts)
    return f"read_parquet([{paths}], hive_partitioning = false{options})"


def table_query(table: str, parts: Sequence[Path]) -> str:
    """A column that the table gained after a part was written is null in that part's rows."""
    columns = table_columns()[table]
    by_columns = defaultdict(list)
    for part in parts:
        by_columns[_footer(part).columns].append(part)
    selects = []
    for present, alike in by_columns.items():
        names = (
            f'"{name}"' if name in present else f'null::{kind} as "{name}"'
            for name, kind in columns.items()
        )
        selects.append(
            f"select {', '.join(names)} from {read_parts(alike, _size_hint(table, alike))}"
        )
    return " union all ".join(selects) or _no_rows(columns.items())


def _size_hint(table: str, parts: Sequence[Path]) -> str:
    """DuckDB hashes the side of a join that seems smaller, and would judge by the first part."""
    rows = sum(_footer(part).rows for part in parts)
    expected = rows * _PLAN_SHARE if table == "plan" else rows
    return f", explicit_cardinality = {math.ceil(expected)}"


class _Footer(NamedTuple):
    columns: frozenset[str]
    rows: int


@lru_cache(maxsize=4096)
def _footer(part: Path) -> _Footer:
    """A part never changes. DuckDB's `union_by_name` would read every footer for every view."""
    with pyarrow.parquet.ParquetFile(part) as file:
        return _Footer(frozenset(file.schema_arrow.names), file.metadata.num_rows)


def _no_rows(columns: Iterable[tuple[str, object]]) -> str:
    nulls = ", ".join(f'null::{kind} as "{name}"' for name, kind in columns)
    return f"select {nulls} where false"


def create(
    db: duckdb.DuckDBPyConnection,
    relation: Relation,
    parts: Mapping[str, Sequence[Path]],
    checked: bool = True,
) -> None:
    """A view that is not `checked` is expanded only when it is read, which saves much time."""
    view = f'create or replace view "{relation.name}"' + (
        "" if checked else " with (defer_binding)"
    )
    if relation.folder == "tables":
        db.execute(f"{view} as {table_query(relation.name, parts.get(relation.name, ()))}")
        return
    sql = relation.sql if relation.folder == "macros" else f"{view} as\n{relation.sql}"
    if sql not in _PARSED:
        [_PARSED[sql]] = db.extract_statements(sql)
    db.execute(_PARSED[sql])


def create_with_comments(
    db: duckdb.DuckDBPyConnection,
    names: Iterable[str],
    parts: Mapping[str, Sequence[Path]],
    stored: Collection[str] = (),
) -> None:
    """Each table or view in `stored` becomes an empty table."""
    ordered = {relation.name: relation for relation in in_creation_order(names)}
    stand_ins = set(_MUCH_READ) - set(stored)
    statements = []
    for name, relation in ordered.items():
        table_macro = "macro table" if "as table" in relation.sql else "macro"
        kind = table_macro if relation.folder == "macros" else "table" if name in stored else "view"
        if name in stored and relation.folder == "tables":
            db.execute(relation.sql)
        elif name in stored or name in stand_ins:
            view = db.sql(relation.sql)
            empty = _no_rows(zip(view.columns, view.types, strict=True))
            db.execute(f'create {kind} "{name}" as {empty}')
        else:
            create(db, relation, parts)
        statements.append(f'comment on {kind} "{name}" is {literal(relation.comment)};')
    for name in filter(stand_ins.__contains__, reversed(ordered)):
        create(db, ordered[name], parts)
    columns = "select table_name, column_name from duckdb_columns() where not internal"
    for name, column in db.execute(columns).fetchall():
        if text := ordered[name].describe(column):
            statements.append(f'comment on column "{name}"."{column}" is {literal(text)};')
    db.execute("\n".join(["begin;", *statements, "commit;"]))
