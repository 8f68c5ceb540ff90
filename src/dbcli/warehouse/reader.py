"""Reading a warehouse. A reader takes no lock, so it never waits for a run or holds one up."""

import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import duckdb
import pyarrow as pa

from dbcli.memory import memory_limit
from dbcli.warehouse import catalog, commits
from dbcli.warehouse.commits import existing_commit, readable_parts, warehouse_path, whole_parts
from dbcli.warehouse.migrations import migrate
from dbcli.warehouse.received import folder_until_exit, received_parts
from dbcli.warehouse.relations import Relation, in_creation_order, relations, used_by

Row = dict[str, Any]
#: The columns' names, and the rows.
_Answer = tuple[list[str], list[tuple]]
_FEW_ROWS, _SMALL_BYTES, _MOST_ANSWERS = 1000, 2**16, 256
#: A table up to this size is read into memory once. Each query would open all of its parts.
_LOADED_BYTES = 2**19


def connect(path: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with every table, view and macro, as of the latest commit.

    `path` defaults to `DBCLI_WAREHOUSE`, else `./warehouse`. Connect again to see later results.
    It may also be a `warehouse.duckdb` that someone has passed on.
    """
    parts = latest_parts(warehouse_path(path))
    db = new_connection()
    catalog.create_with_comments(db, relations(), parts)
    return db


def latest_parts(root: Path, allow_damage: bool = False) -> dict[str, list[Path]]:
    """Each table's parts, of a warehouse's folder or of a file that was passed on."""
    if root.is_file():
        with new_connection() as db:
            return received_parts(root, db)
    commit = existing_commit(root)
    parts = (readable_parts if allow_damage else whole_parts)(root, commit)
    is_current = commit.format_version == commits.FORMAT_VERSION
    if is_current or (allow_damage and commits.damaged_parts(root, commit)):
        return parts
    with new_connection() as db:
        return migrate(db, parts, commit.format_version, folder_until_exit())


def most_query_memory() -> int:
    return memory_limit() * 7 // 10


def new_connection() -> duckdb.DuckDBPyConnection:
    # By default DuckDB spills into the working folder, and draws its progress on standard output.
    spill = Path(tempfile.gettempdir()) / f"dbcli-{uuid.uuid4().hex}"
    # Its eight threads for I/O would take 0.6 GB of address space, which clusters often cap.
    db = duckdb.connect(config={"temp_directory": str(spill), "async_threads": 1})
    db.execute(f"set memory_limit = '{most_query_memory()}B'")
    hide_progress(db)
    return db


def hide_progress(db: duckdb.DuckDBPyConnection) -> None:
    # In a notebook without ipywidgets there is no bar, and DuckDB refuses the setting.
    with suppress(duckdb.InvalidInputException):
        db.execute("set enable_progress_bar = false")


class Snapshot:
    """One state of a warehouse, for our own queries. It builds only the views that they name."""

    #: Views that are worked out once, as tables. DuckDB plans a view again wherever it is named.
    _KEPT = frozenset({"metrics", "question_metrics"})

    def __init__(self, root: Path, parts: dict[str, list[Path]]):
        self.root = root
        self.parts = parts
        self._db = new_connection()
        self._built: set[str] = set()
        #: The relations that are tables in `_db`, and not views.
        self._loaded: set[str] = set()
        #: Small results by their query and the parts that it read, which never change.
        self._answered: dict[tuple, bytes] = {}

    @classmethod
    def of(cls, path: str | Path | None) -> "Snapshot":
        root = warehouse_path(path)
        return cls(root, latest_parts(root))

    @property
    def received(self) -> bool:
        """Whether it is a file that was passed on, which has no paths and no pictures."""
        return self.root.is_file()

    def arrow(self, sql: str, **parameters: Any) -> pa.Table:
        """Run a query, in which `$name` stands for the parameter `name`."""
        db = self._prepared(sql)
        return self._attempt(lambda: db.sql(sql, params=parameters).to_arrow_table())

    def rows(self, sql: str, **parameters: Any) -> list[Row]:
        names, values = self._answer(sql, parameters)
        return [dict(zip(names, row, strict=True)) for row in values]

    def column(self, sql: str, **parameters: Any) -> list[Any]:
        return [row[0] for row in self._answer(sql, parameters)[1]]

    def stream(self, sql: str, **parameters: Any) -> Iterator[Row]:
        for batch in self.batches(sql, 64, **parameters):
            yield from batch.to_pylist()

    def batches(self, sql: str, most_rows: int, **parameters: Any) -> Iterator[pa.RecordBatch]:
        """Rows a few at a time, on a cursor of their own, so that other queries can go on."""
        with self._prepared(sql).cursor() as cursor:
            yield from self._attempt(
                lambda: cursor.sql(sql, params=parameters).to_arrow_reader(most_rows)
            )

    def close(self) -> None:
        self._db.close()

    def _answer(self, sql: str, parameters: Row) -> _Answer:
        read = [
            tuple(self.parts.get(relation.name, ())) for relation in in_creation_order(used_by(sql))
        ]
        asked = sql, repr(parameters), *read
        if asked in self._answered:
            return cast(_Answer, pickle.loads(self._answered[asked]))
        db = self._prepared(sql)
        answer = self._attempt(lambda: _fetched(db.execute(sql, parameters)))
        if len(answer[1]) <= _FEW_ROWS:
            kept = pickle.dumps(answer)  # Callers may change the lists in their rows.
            if len(kept) + len(asked[1]) <= _SMALL_BYTES:
                self._answered[asked] = kept
                if len(self._answered) > _MOST_ANSWERS:
                    del self._answered[next(iter(self._answered))]
        return cast(_Answer, answer)

    def _attempt(self, query: Callable[[], Any]) -> Any:
        return query()

    def _prepared(self, sql: str) -> duckdb.DuckDBPyConnection:
        for relation in in_creation_order(used_by(sql)):
            if relation.name not in self._built:
                self._create(relation)
                self._built.add(relation.name)
        return self._db

    def _create(self, relation: Relation) -> None:
        name = relation.name
        parts = self.parts.get(name, ()) if relation.folder == "tables" else ()
        if name in self._loaded:
            self._db.execute(f'drop table "{name}"')
            self._loaded.remove(name)
        if name in self._KEPT or 0 < sum(part.stat().st_size for part in parts) <= _LOADED_BYTES:
            query = catalog.table_query(name, parts) if parts else relation.sql
            table = f'drop view if exists "{name}"; create table "{name}" as\n{query}'
            self._attempt(lambda: self._db.execute(table))
            self._loaded.add(name)
        else:
            catalog.create(self._db, relation, self.parts, checked=False)


def _fetched(result: duckdb.DuckDBPyConnection) -> _Answer:
    """By way of Arrow, DuckDB would expand the query's views twice. Keys come as text."""
    names, kinds = zip(*(column[:2] for column in result.description), strict=True)
    rows = result.fetchall()
    if "UUID" in map(str, kinds):
        rows = [tuple(str(v) if isinstance(v, uuid.UUID) else v for v in row) for row in rows]
    return list(names), rows
