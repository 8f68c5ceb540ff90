"""`warehouse.duckdb`: the results as one file, to pass on and for other DuckDB clients."""

import json
import shutil
import stat
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from dbcli.digests import digest
from dbcli.filedigests import package_stamps
from dbcli.memory import memory_limit
from dbcli.messages import doing, say
from dbcli.warehouse import catalog, commits
from dbcli.warehouse.reader import Snapshot, hide_progress, most_query_memory
from dbcli.warehouse.received import MARK
from dbcli.warehouse.relations import in_creation_order, relations, table_columns
from dbcli.warehouse.sharing import shared_queries

PUBLISHED = "warehouse.duckdb"
#: DuckDB fills what it is given. It gets so many times the parts' size, within these bounds.
_MEMORY_FACTOR, _LEAST_MEMORY, _MOST_MEMORY = 5, 100 * 10**6, 512 * 10**6
_READ_ONLY = stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH
#: These views are stored as tables. DuckDB 1 would take hours to plan those that build on them,
#: and 1.5.0 misreads the `unpivot` of the last.
_WORKED_OUT = (
    "metrics", "question_metrics", "tracker_runs", "endpoint_counts", "tracker_counts",
    "endpoint_evidence", "tracker_values",
)  # fmt: skip
#: DuckDB 2 stores a view's `if` as a call, and DuckDB 1 has no function of that name.
_IF = """
create macro "if"(test, yes, otherwise) as case when test then yes else otherwise end;
comment on macro "if" is 'The same as the built-in if, for clients older than DuckDB 2.';
"""


@doing(f"Writing {PUBLISHED}")
def publish(root: Path) -> None:
    """Swap in a copy of the latest commit, unless it is there. The caller holds the lock."""
    target, staged = root / PUBLISHED, root / commits.COMMITS / PUBLISHED
    try:
        obstacle = _publish(root, target, staged)
    except PermissionError:  # Windows neither reads nor replaces a file that a client holds.
        obstacle = "is open in another program, so it keeps the earlier results; close it"
    finally:
        _discard(staged)
    if obstacle:
        say(
            f"{target} {obstacle} and run `dbcli compute`. "
            "`dbcli sql` and `dbcli.connect()` are current."
        )


def _publish(root: Path, target: Path, staged: Path) -> str | None:
    """Says what stood in the way. A ledger gives the commit of each copy, by its checksum."""
    commit, ledger = commits.latest_commit(root), root / commits.COMMITS / "published.json"
    try:
        ours = dict(json.loads(ledger.read_text(encoding="utf-8")))
    except (FileNotFoundError, ValueError, TypeError):
        ours = {}
    present = {}
    if target.exists():
        checksum = str(commits.crc(target))
        if checksum not in ours:
            return "is not as dbcli wrote it, so it is left alone; move it away"
        if ours[checksum] == commit.number:
            return None
        present = {checksum: ours[checksum]}
    _discard(staged)
    with closing(Snapshot(root, commits.readable_parts(root, commit))) as snapshot:
        tables = shared_queries(snapshot.parts, snapshot.rows)
    stored = sum(size for sizes in commit.tables.values() for size in sizes.values())
    wanted = max(_MEMORY_FACTOR * stored, _LEAST_MEMORY)
    try:
        _build(staged, tables, min(wanted, _MOST_MEMORY, memory_limit() // 4))
    except duckdb.OutOfMemoryException:  # Not every step of a stored view can spill to the disk.
        _discard(staged)
        _build(staged, tables, most_query_memory())
    # Both copies are entered before the swap, so that a kill on either side of it leaves ours.
    commits.write_json(ledger, present | {str(commits.crc(staged)): commit.number})
    try:
        if present:
            target.chmod(_READ_ONLY | stat.S_IWUSR)  # Windows won't replace a read-only file.
        staged.replace(target)
    finally:
        if target.exists():
            target.chmod(_READ_ONLY)
    return None


def _build(path: Path, tables: dict[str, str], memory_bytes: int) -> None:
    folder = path.parent
    if set(path.as_posix()) & set("?\\"):  # DuckDB cannot write a database under such a path.
        with TemporaryDirectory(prefix="dbcli-") as scratch:
            _write(Path(scratch, path.name), folder, tables, memory_bytes)
            shutil.copyfile(Path(scratch, path.name), path)
    else:
        _write(path, folder, tables, memory_bytes)
    commits.flush_to_disk(path)


def _write(path: Path, folder: Path, tables: dict[str, str], memory_bytes: int) -> None:
    """It starts from a file without results, since an edited one would keep deleted rows."""
    tables = dict(tables)
    _copy_template(path, folder, draws=tables.pop("draws", None))
    with _connect(path) as db:
        db.execute(f"set memory_limit = '{memory_bytes}B'; set enable_external_file_cache = false")
        inserts = (f'insert into "{name}" {query};' for name, query in tables.items())
        db.execute("\n".join(["begin;", *inserts, "commit;"]))
        for view in in_creation_order(_WORKED_OUT):
            if view.name in _WORKED_OUT:
                db.execute(f'insert into "{view.name}"\n{view.sql}')
        db.execute("checkpoint")  # Closing would do this too, but would hide a full disk.


def _copy_template(path: Path, folder: Path, draws: str | None) -> None:
    """The views and the bootstrap's draws seldom change, so `folder` keeps a file with only those.

    Its name is a digest of its bytes, of the draws' query and of this installation. So one that is
    damaged, outdated or from someone else's machine is made again.
    """
    code = duckdb.__version__, package_stamps(), [relation.sql for relation in relations().values()]

    def name_for(file: Path) -> Path:
        return folder / f"{digest(code, draws, commits.crc(file))[:32]}.template"

    for kept in folder.glob("*.template"):
        if kept == name_for(kept):
            shutil.copyfile(kept, path)
            return
        kept.unlink()
    _write_empty(path)
    if draws:
        with _connect(path) as db:
            db.execute(f"insert into draws {draws}; checkpoint")
    shutil.copyfile(path, name_for(path))


def _write_empty(path: Path) -> None:
    with _connect(path) as db:
        catalog.create_with_comments(db, relations(), {}, stored={*table_columns(), *_WORKED_OUT})
        db.execute(f"create table {MARK} as select {commits.FORMAT_VERSION} as format_version")
        db.execute(_IF)
        db.execute("checkpoint")


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    # This storage version also opens in DuckDB 1.2 to 1.5.
    db = duckdb.connect(path, config={"storage_compatibility_version": "v1.2.0", "threads": 2})
    hide_progress(db)
    return db


def _discard(staged: Path) -> None:
    for leftover in (staged, staged.with_name(f"{staged.name}.wal")):
        leftover.unlink(missing_ok=True)
