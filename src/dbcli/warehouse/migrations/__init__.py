"""Brings the tables of an older format to the current one. Each step is a folder of queries.

`add_TABLE.sql` gives further rows of a table, and `replace_TABLE.sql` all of its rows. Each reads
the tables as the steps before its own left them, with the columns that have since been removed.

No stored part is changed. A writer names the new parts in its next commit, so a kill leaves either
format whole. A reader keeps them in a temporary folder, and writes nothing to the warehouse.

`leftovers` is no step. It declares the tables and views that only a migrated warehouse fills.
"""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import duckdb

from dbcli.warehouse import commits
from dbcli.warehouse.catalog import literal, read_parts, table_query
from dbcli.warehouse.relations import table_columns, used_by

Parts = dict[str, list[Path]]

#: Each step, with the last format that needs it. The release of format 2 also committed rows of
#: format 1 as they were.
_STEPS = {"1_to_2": 2, "2_to_3": 2}
#: Rows of `plan` that leave it without anything being replaced: format 2's runs with added noise,
#: and its sample of a recording's pairs.
SUPERSEDED_CELLS = (
    "starts_with(setting, 'run=') or (measure in ('net_matches', 'relative_pose', 'motion') "
    "and (ends_with(unit, '/two_view') or ends_with(unit, '/sample')))"
)


def migrate(
    db: duckdb.DuckDBPyConnection, stored: Mapping[str, Sequence[Path]], version: int, folder: Path
) -> Parts:
    """Each table's parts in the current format. New ones are written to `folder`."""
    # Format 1 also has a table of statistics that views now work out.
    parts = {table: list(stored[table]) for table in stored.keys() & table_columns().keys()}
    for step, last_version in _STEPS.items():
        if version <= last_version:
            parts = _run_step(db, step, parts, folder)
    return parts


def _run_step(db: duckdb.DuckDBPyConnection, step: str, before: Parts, folder: Path) -> Parts:
    after = dict(before)
    for file in (files(__name__) / step).iterdir():
        if not file.name.endswith(".sql"):
            continue
        action, _, table = file.name.removesuffix(".sql").partition("_")
        query = file.read_text(encoding="utf-8")
        inputs = ", ".join(f"{name} as ({_as_stored(name, before)})" for name in used_by(query))
        db.execute(f"create temp table migrated as {table_query(table, ())}")
        db.execute(f"insert into migrated by name with {inputs} from (\n{query})")
        part = commits.new_part(folder, table)
        copy = f"copy migrated to {literal(part)} (format parquet, compression zstd)"
        [(n_rows,)] = db.execute(copy).fetchall()
        db.execute("drop table migrated")
        after[table] = list(before.get(table, ())) if action == "add" else []
        if n_rows:
            after[table].append(part)
        else:
            part.unlink()
    return after


def _as_stored(table: str, parts: Parts) -> str:
    no_rows = table_query(table, ())
    if not parts.get(table):
        return no_rows
    return f"{no_rows} union all by name from {read_parts(parts[table], ', union_by_name = true')}"
