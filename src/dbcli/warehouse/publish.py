"""`warehouse.duckdb`: a self-contained copy for the DuckDB shell and other clients."""

import stat
from pathlib import Path

import duckdb

from dbcli.messages import say
from dbcli.warehouse import catalog, commits
from dbcli.warehouse.relations import relations

PUBLISHED = "warehouse.duckdb"


def publish(root: Path) -> None:
    """Swap in a copy of the latest commit, unless it is there. The caller holds the lock."""
    commit = commits.latest_commit(root)
    target, stamp = root / PUBLISHED, root / commits.COMMITS / "published"
    if target.exists() and stamp.exists() and stamp.read_text() == str(commit.number):
        return
    staged = root / commits.COMMITS / PUBLISHED
    for leftover in (staged, staged.with_name(f"{PUBLISHED}.wal")):
        leftover.unlink(missing_ok=True)
    # This storage version also opens in DuckDB 1.2 to 1.5.
    config = {"storage_compatibility_version": "v1.2.0", "memory_limit": "512MB", "threads": 2}
    with duckdb.connect(staged, config=config) as db:  # type: ignore[arg-type]
        db.execute("set enable_progress_bar = false; set enable_external_file_cache = false")
        catalog.create_with_comments(db, relations(), commit.parts(root), tables_as="table")
    commits.flush_to_disk(staged)
    try:
        if target.exists():
            target.chmod(stat.S_IREAD | stat.S_IWRITE)  # Windows won't replace a read-only file.
        staged.replace(target)
    except PermissionError:
        staged.unlink()
        say(
            f"{target} is open in another program, so it keeps the earlier results; close it and "
            "run `dbcli compute`. `dbcli sql` and `dbcli.connect()` are current."
        )
    else:
        stamp.write_text(str(commit.number))
    if target.exists():
        target.chmod(stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH)
