"""Reading a `warehouse.duckdb` that someone has passed on.

A view, a macro or a generated column in it could read or fetch anything. So only the stored columns
of its tables are copied out, as Parquet parts, and our own views are built over those.
"""

import atexit
import shutil
import tempfile
from pathlib import Path

import duckdb

from dbcli.errors import UserError
from dbcli.warehouse.catalog import literal
from dbcli.warehouse.commits import refuse_newer_format
from dbcli.warehouse.relations import table_columns
from dbcli.warehouse.sharing import WITH_DETAILS, shared_columns

#: The table that marks the file as ours. It has one row, with `format_version`.
MARK = "dbcli_format"


def folder_until_exit() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="dbcli-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def received_parts(file: Path, db: duckdb.DuckDBPyConnection) -> dict[str, list[Path]]:
    """Each table's part, which lasts until Python exits. It locks `db` down for good."""
    folder = folder_until_exit()
    # In a copy, DuckDB finds no log to replay beside the file, and no lock on it.
    copy = shutil.copyfile(file, folder / "received.duckdb")
    db.execute(
        f"set allowed_directories = [{literal(folder)}]; set enable_external_access = false; "
        "set autoinstall_known_extensions = false; set autoload_known_extensions = false"
    )
    try:
        db.execute(f"attach {literal(copy)} as theirs (type duckdb, read_only)")
        _refuse_other_formats(db, file)
        return {
            table: [_copy_out(db, file, table, folder / f"{table}.parquet")]
            for table in table_columns()
            if shared_columns(table)
        }
    except duckdb.Error as error:
        if "space" in str(error):  # The disk is full, which the caller says.
            raise
        raise UserError(
            f"{file} is damaged, or is no warehouse.duckdb that this release can read; "
            "ask for it again."
        ) from None


def _refuse_other_formats(db: duckdb.DuckDBPyConnection, file: Path) -> None:
    if _stored_columns(db, MARK) != {"format_version": "INTEGER"}:
        raise UserError(
            f"{file} is no warehouse.duckdb, or one from an earlier release; "
            "`dbcli compute` in its warehouse writes a current one."
        )
    [(version,)] = db.sql(f"select max(format_version) from theirs.main.{MARK}").fetchall()
    refuse_newer_format(file, version or 0)


def _copy_out(db: duckdb.DuckDBPyConnection, file: Path, table: str, part: Path) -> Path:
    if _stored_columns(db, table) != table_columns()[table]:
        raise UserError(f"In {file}, the table {table} is not as dbcli wrote it; ask for it again.")
    columns = ", ".join(f'"{name}"' for name in shared_columns(table))
    if table in WITH_DETAILS:  # The cast refuses what is no JSON.
        columns += ", details::json::varchar as details"
    db.execute(f"copy (select {columns} from theirs.main.{table}) to {literal(part)}")
    return part


def _stored_columns(db: duckdb.DuckDBPyConnection, table: str) -> dict[str, str]:
    """Their types by name. A view has none, and a generated column is left out."""
    sql = (
        "select 1 from duckdb_tables() "
        "where database_name = 'theirs' and schema_name = 'main' and table_name = ?"
    )
    if not db.execute(sql, [table]).fetchall():
        return {}
    sql = "select name, type from pragma_table_info(?) where dflt_value is null"
    return dict(db.execute(sql, [f"theirs.main.{table}"]).fetchall())
