"""Writing a warehouse. The writer's own queries see a change at once, and others on commit."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
from filelock import FileLock, Timeout

from dbcli.errors import UserError
from dbcli.memory import memory_limit
from dbcli.warehouse import commits
from dbcli.warehouse.catalog import literal, read_parts, table_query
from dbcli.warehouse.commits import Commit, Undo
from dbcli.warehouse.migrations import migrate
from dbcli.warehouse.reader import Row, Snapshot, most_query_memory
from dbcli.warehouse.relations import in_creation_order, relations, table_columns

#: A notebook that is open on an older commit can read its parts for this long.
RETIRED_PART_SECONDS = 24 * 3600
#: The workers need the memory, so the writer's queries start with little.
_MEMORY_BYTES = 550 * 10**6
_WITH_FILE_NAMES = ", filename = true, union_by_name = true"
_ROWS_PER_PART, _ROWS_AT_ONCE = 50_000, 2000
_SMALL_PART_BYTES = (2**18, 2**23)
_MOST_SMALL_PARTS = 24
_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "UUID": pa.string(),
    "BOOLEAN": pa.bool_(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "DOUBLE[]": pa.list_(pa.float64()),
    "INTEGER[]": pa.list_(pa.int32()),
    "BIGINT[]": pa.list_(pa.int64()),
    "VARCHAR[]": pa.list_(pa.string()),
    "BLOB": pa.binary(),
    "TIMESTAMP": pa.timestamp("us"),
}


class Store(Snapshot):
    def __init__(self, root: Path, workspace: Path, mending: bool = False):
        """New files go under `workspace`: the warehouse itself, or a scratch folder.

        For `mending`, damaged parts are left out, and the caller must deal with their loss.
        """
        self.committed = commits.latest_commit(root)
        self.damaged = commits.damaged_parts(root, self.committed) if mending else {}
        read = commits.readable_parts if mending else commits.whole_parts
        parts = read(root, self.committed).items()
        super().__init__(
            root, {t: [p for p in paths if p not in self.damaged] for t, paths in parts}
        )
        #: What `dbcli undo` would take back, as of the next commit.
        self.undo = self.committed.undo
        self._remembering: str | None = None
        self.workspace = workspace
        #: Parts that were written here and that no commit has named.
        self._unseen: set[Path] = set()
        self._db.execute("set enable_external_file_cache = false; set threads = 2")
        self._limit_memory(min(_MEMORY_BYTES, memory_limit() // 4))
        (workspace / commits.PARTS).mkdir(exist_ok=True)
        self.parts = self.migrated(self.parts, self.committed.format_version)

    @property
    def changed(self) -> bool:
        now = self._state(), self.undo, commits.FORMAT_VERSION
        return now != (self.committed.tables, self.committed.undo, self.committed.format_version)

    def migrated(self, parts: dict[str, list[Path]], version: int) -> dict[str, list[Path]]:
        """These parts in the current format. New ones are kept only if a commit names them."""
        current = migrate(self._db, parts, version, self.workspace / commits.PARTS)
        for part in _paths(current) - _paths(parts):
            self._unseen.add(part)
            commits.flush_to_disk(part)
        return current

    def append(self, table: str, rows: Iterable[Row] | pa.Table) -> None:
        """Columns that a row leaves out are null."""
        columns = table_columns()[table]
        casts = ", ".join(f'"{name}"::{kind} as "{name}"' for name, kind in columns.items())
        for batch in [rows] if isinstance(rows, pa.Table) else _batches(rows, columns):
            self._db.register("incoming", batch)
            self._swap(table, [], f"select {casts} from incoming")
            self._db.unregister("incoming")
        pa.default_memory_pool().release_unused()

    def insert(self, table: str, query: str) -> None:
        """Add the rows of a query that has the table's columns."""
        self._prepared(query)
        self._swap(table, [], query)

    def remember(self, what: str) -> None:
        """Let `dbcli undo` take back the next commit."""
        self._remembering = what

    def delete(self, table: str, *scopes: Mapping[str, Any]) -> None:
        """Remove the rows that equal any of the scopes in each of its columns."""
        tests = (
            " and ".join(f'"{name}" = {literal(value)}' for name, value in scope.items()) or "true"
            for scope in scopes
        )
        if scopes:
            self.delete_where(table, " or ".join(f"({test})" for test in tests))

    def delete_where(self, table: str, condition: str) -> None:
        if not (parts := self.parts.get(table)):
            return
        hits = self.column(
            f"select distinct filename from {read_parts(parts, _WITH_FILE_NAMES)} where {condition}"
        )
        names = {Path(hit).name for hit in hits}
        if touched := [part for part in parts if part.name in names]:
            kept = f"select * from ({table_query(table, touched)}) where ({condition}) is not true"
            self._swap(table, touched, kept)

    def replace(self, table: str, rows: Sequence[Row], **scope: Any) -> bool:
        """Make `rows`, which may leave out the scope's columns, the scope's only rows.

        Says whether that changed anything.
        """
        columns = table_columns()[table]
        rows = [scope | row for row in rows]
        where = " and ".join(f'"{name}" = ${name}' for name in scope) or "true"
        stored = self.rows(f"select * from {table} where {where}", **scope)
        as_given = [{name: row.get(name) for name in columns | row} for row in rows]
        if sorted(map(repr, stored)) == sorted(map(repr, as_given)):
            return False  # Arrow would import pandas to convert them.
        typed = [row for batch in _batches(rows, columns) for row in batch.to_pylist()]
        if sorted(map(repr, stored)) == sorted(map(repr, typed)):
            return False
        self.delete(table, scope)
        self.append(table, rows)
        return True

    def commit(self) -> None:
        """Show every change since the last commit to readers, all at once."""
        if self.workspace != self.root or not self.changed:
            return
        self._compact()
        current, known = _paths(self.parts), self.committed.checksums
        checksums = {part.name: known.get(part.name) or commits.crc(part) for part in current}
        commit = Commit(self.committed.number + 1, self._state(), checksums)
        if what := self._remembering:
            before = replace(self.committed, undo=None)
            self.undo = Undo(what, time.time() + commits.UNDO_SECONDS, before, commit)
        commit, self._remembering = replace(commit, undo=self.undo), None
        for retired in _paths(self.committed.parts(self.root)) - current:
            with suppress(OSError):
                os.utime(retired)
        self._unseen -= current
        commits.write_commit(self.root, commit)
        self.committed = commit

    def close(self) -> None:
        """What was not committed is dropped, which gives a full disk its space back."""
        super().close()
        for part in self._unseen:
            with suppress(OSError):
                part.unlink()

    def sweep(self, older_than_s: float) -> None:
        """Delete the parts that have been out of use for so long."""
        used = _paths(self.parts) | _paths(self.committed.parts(self.root))
        if undo := self.committed.undo:
            used |= _paths(undo.before.parts(self.root)) | _paths(undo.after.parts(self.root))
        for part in (self.workspace / commits.PARTS).iterdir():
            if commits.PART_NAME.fullmatch(part.name) and part not in used:
                with suppress(OSError):  # Windows refuses while a reader holds the file.
                    if time.time() - part.stat().st_mtime >= older_than_s:
                        part.unlink()

    def _limit_memory(self, size: int) -> None:
        self._memory_bytes = size
        self._db.execute(f"set memory_limit = '{size}B'")

    def _attempt(self, query: Callable[[], Any]) -> Any:
        """A query that cannot spill enough to the temporary folder is given more memory."""
        while True:
            try:
                return query()
            except duckdb.OutOfMemoryException:
                if self._memory_bytes >= (most := most_query_memory()):
                    raise
                self._limit_memory(min(self._memory_bytes * 3 // 2, most))

    def _state(self) -> dict[str, dict[str, int]]:
        known = self.committed.tables
        return {
            table: {p.name: known.get(table, {}).get(p.name) or p.stat().st_size for p in parts}
            for table, parts in self.parts.items()
            if parts
        }

    def _compact(self) -> None:
        """Merge small parts, tier by tier, so that a row is rewritten only a few times."""
        for limit in _SMALL_PART_BYTES:
            for table, sizes in self._state().items():
                small = [part for part in self.parts[table] if sizes[part.name] < limit]
                if len(small) > _MOST_SMALL_PARTS * (1 + _SMALL_PART_BYTES.index(limit)):
                    self._swap(table, small, table_query(table, small))

    def _swap(self, table: str, old: Sequence[Path], query: str) -> None:
        """Put one new part, holding the query's rows, in the place of the `old` ones."""
        part = commits.new_part(self.workspace / commits.PARTS, table)
        copy = f"copy ({query}) to {literal(part)} (format parquet, compression zstd)"
        self._unseen.add(part)
        [(written,)] = self._attempt(lambda: self._db.execute(copy).fetchall())
        commits.flush_to_disk(part)
        kept = [existing for existing in self.parts.get(table, ()) if existing not in old]
        self.parts[table] = [*kept, part] if written else kept
        outdated = (name for name in self._KEPT if relations()[table] in in_creation_order([name]))
        self._built -= {table, *outdated}


@contextmanager
def open_store(root: Path, mending: bool = False) -> Iterator[Store]:
    """The only writer of the warehouse at `root`, which is made where there is none."""
    _refuse_foreign(root)
    (root / commits.COMMITS).mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / commits.COMMITS / "writer.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(
            f"Another dbcli run is writing to {root}; wait for it, or set another --warehouse."
        ) from None
    try:
        if not commits.latest_commit(root).number:
            commits.write_commit(root, Commit())
        store = Store(root, root, mending)
        try:
            yield store
            store.sweep(RETIRED_PART_SECONDS)
        finally:
            store.close()
    finally:
        lock.release()


@contextmanager
def scratch_store(root: Path) -> Iterator[Store]:
    """A store that starts from the warehouse at `root` and leaves it untouched."""
    _refuse_foreign(root)
    with TemporaryDirectory(prefix="dbcli-", ignore_cleanup_errors=True) as folder:
        store = Store(root, Path(folder))
        try:
            yield store
        finally:
            store.close()


def _refuse_foreign(root: Path) -> None:
    commits.latest_commit(root)  # It refuses parts without commits.
    if not root.exists() or (root / commits.COMMITS).is_dir():
        return
    if not root.is_dir() or {path.name for path in root.iterdir()} - _DESKTOP_LITTER:
        raise UserError(f"{root} is no warehouse and is in use; give --warehouse a new folder.")


def _batches(rows: Iterable[Row], columns: Mapping[str, str]) -> Iterator[pa.Table]:
    schema = pa.schema((name, _ARROW_TYPES[kind]) for name, kind in columns.items())
    chunks = _chunks(iter(rows), schema)
    # A result's rows share a part, so that damage never takes half of it.
    of_results = "key" in columns and "study" not in columns
    while part := list(islice(chunks, None if of_results else _ROWS_PER_PART // _ROWS_AT_ONCE)):
        yield pa.Table.from_batches(part)


def _chunks(rows: Iterator[Row], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Rows take far more memory in Python than in Arrow, so few are held at a time."""
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        if unknown := chunk[0].keys() - schema.names:
            raise ValueError(f"Undeclared columns: {sorted(unknown)}")
        yield pa.RecordBatch.from_pylist(chunk, schema)


def _paths(parts: Mapping[str, Sequence[Path]]) -> set[Path]:
    return set(chain.from_iterable(parts.values()))
