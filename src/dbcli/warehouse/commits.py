"""A warehouse on disk: numbered commits, each listing the Parquet parts of every table.

Nothing is changed in place. A part is complete before a commit names it, and a commit appears by
a rename to a new name, so a reader or a kill at any moment finds a whole state.
"""

import json
import os
import re
import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from dbcli.atomic import replacing
from dbcli.errors import UserError
from dbcli.textfiles import refuse_unspellable

FORMAT_VERSION = 3

#: The folder that marks a warehouse as ours.
COMMITS = "dbcli-commits"
PARTS = "parts"
PART_NAME = re.compile(r"\w+-[0-9a-f]{32}\.parquet")
_COMMIT_NAME = re.compile(r"\d{10}\.json")
_KEPT_COMMITS = 50
#: Tables that only save time. Damage to them costs nothing.
CACHES = ("file_digests",)
UNDO_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Commit:
    number: int = 0
    #: Each table's part names, with their sizes in bytes.
    tables: dict[str, dict[str, int]] = field(default_factory=dict)
    #: Each part's CRC-32. Parquet itself would read many a damaged byte as another value.
    checksums: dict[str, int] = field(default_factory=dict)
    undo: "Undo | None" = None
    format_version: int = FORMAT_VERSION

    def parts(self, root: Path) -> dict[str, list[Path]]:
        return {
            table: [root / PARTS / name for name in names] for table, names in self.tables.items()
        }


@dataclass(frozen=True)
class Undo:
    """The states on both sides of the last `forget` or replacement. Their parts are kept."""

    what: str
    #: In seconds since 1970.
    until: float
    before: Commit
    after: Commit


def warehouse_path(path: str | Path | None) -> Path:
    root = Path(path or os.environ.get("DBCLI_WAREHOUSE") or "warehouse").expanduser().absolute()
    refuse_unspellable(str(root))
    return root


def latest_commit(root: Path) -> Commit:
    """The current state. Its number is 0 where nothing has been written."""
    if not (numbered := _commit_files(root)):
        if any(PART_NAME.fullmatch(part.name) for part in (root / PARTS).glob("*.parquet")):
            raise UserError(
                f"{root} has results but no commit file in {COMMITS}, so it is left as it is; "
                "restore that folder from a copy, or set another --warehouse."
            )
        return Commit()
    path = numbered[-1]
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        version = stored["format_version"]
        refuse_newer_format(root, version)
        if undo := stored.get("undo"):
            before, after = _state(undo["before"], version), _state(undo["after"], version)
            undo = Undo(undo["what"], undo["until"], before, after)
        undo = undo if undo and undo.until > time.time() else None
        return replace(_state(stored, version), number=int(path.stem), undo=undo)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged; delete it to return to the commit before.") from None


def refuse_newer_format(warehouse: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UserError(
            f"{warehouse} was written by a newer release (format {version}; "
            f"this one reads format {FORMAT_VERSION}); upgrade dbcli."
        )


def existing_commit(root: Path) -> Commit:
    if root.is_file():
        raise UserError(f"{root} is a file, which is only read; give --warehouse a folder.")
    commit = latest_commit(root)
    if not commit.number:
        raise UserError(f"There is no warehouse in {root}; run `dbcli compute` or set --warehouse.")
    return commit


def whole_parts(root: Path, commit: Commit) -> dict[str, list[Path]]:
    """Each table's parts, once all have been found as they were written."""
    for part, fault in damaged_parts(root, commit).items():
        raise UserError(
            f"{part} is {fault}; restore it from a copy, or run `dbcli compute` to compute again "
            "what it held."
        )
    return readable_parts(root, commit)


def readable_parts(root: Path, commit: Commit) -> dict[str, list[Path]]:
    """Each table's parts, without the damaged ones of caches."""
    parts = commit.parts(root)
    for table in parts.keys() & CACHES:
        parts[table] = [part for part in parts[table] if not _fault(part, table, commit)]
    return parts


def damaged_parts(root: Path, commit: Commit) -> dict[Path, str]:
    """Maps each damaged part to what is wrong with it. Parts of cache tables are skipped."""
    return {
        part: fault
        for table, parts in commit.parts(root).items()
        for part in parts
        if table not in CACHES and (fault := _fault(part, table, commit))
    }


def _fault(part: Path, table: str, commit: Commit) -> str | None:
    if not part.is_file():
        return "missing"
    whole = part.stat().st_size == commit.tables[table][part.name]
    return None if whole and commit.checksums.get(part.name) in (None, crc(part)) else "damaged"


def new_part(folder: Path, table: str) -> Path:
    return folder / f"{table}-{uuid.uuid4().hex}.parquet"


def crc(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            value = zlib.crc32(block, value)
    return value


def write_commit(root: Path, commit: Commit) -> None:
    content = {name: value for name, value in asdict(commit).items() if name != "number"}
    path = root / COMMITS / f"{commit.number:010d}.json"
    write_json(path, content)
    # Commit 0 only marks a new warehouse, so that a first run's parts are not taken for lost ones.
    mark = [path.with_stem("0" * 10)] if commit.number else []
    for old in [*mark, *_commit_files(root)[:-_KEPT_COMMITS]]:
        with suppress(OSError):  # Windows refuses while a reader holds the file.
            old.unlink()


def write_json(path: Path, content: object) -> None:
    with replacing(path) as staged:
        staged.write_text(json.dumps(content), encoding="utf-8")
        flush_to_disk(staged)


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _state(stored: dict, version: int) -> Commit:
    """A state that names no format has its commit's `version`."""
    tables = {table: dict(parts.items()) for table, parts in stored["tables"].items()}
    return Commit(0, tables, dict(stored["checksums"]), None, stored.get("format_version", version))


def _commit_files(root: Path) -> list[Path]:
    folder = root / COMMITS
    entries = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in entries if _COMMIT_NAME.fullmatch(path.name))
