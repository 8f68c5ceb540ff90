"""A warehouse on disk: numbered commits, each listing the Parquet parts of every table.

Nothing is changed in place. A part is complete before a commit names it, and a commit appears by
a rename to a new name, so a reader or a kill at any moment finds a whole state.
"""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from dbcli.errors import UserError

FORMAT_VERSION = 1

#: The folder that marks a warehouse as ours.
COMMITS = "dbcli-commits"
PARTS = "parts"
PART_NAME = re.compile(r"\w+-[0-9a-f]{32}\.parquet")
_COMMIT_NAME = re.compile(r"\d{10}\.json")
_KEPT_COMMITS = 50


@dataclass(frozen=True)
class Commit:
    number: int = 0
    #: Each table's part names, with their sizes in bytes.
    tables: dict[str, dict[str, int]] = field(default_factory=dict)

    def parts(self, root: Path) -> dict[str, list[Path]]:
        return {table: [root / PARTS / name for name in own] for table, own in self.tables.items()}


def warehouse_path(path: str | Path | None) -> Path:
    return Path(path or os.environ.get("DBCLI_WAREHOUSE") or "warehouse").expanduser().absolute()


def latest_commit(root: Path) -> Commit:
    """The current state. Its number is 0 where nothing has been written."""
    if not (numbered := _commit_files(root)):
        return Commit()
    path = numbered[-1]
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{root} was written by a newer release (format {stored['format_version']}; "
                f"this one reads format {FORMAT_VERSION}); upgrade dbcli."
            )
        return Commit(int(path.stem), stored["tables"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; delete it to return to the commit before.") from None


def existing_commit(root: Path) -> Commit:
    commit = latest_commit(root)
    if not commit.number:
        raise UserError(f"There is no warehouse in {root}; run `dbcli compute` or set --warehouse.")
    return commit


def write_commit(root: Path, commit: Commit) -> None:
    staged = root / COMMITS / "next.tmp"
    content = {"format_version": FORMAT_VERSION, "tables": commit.tables}
    staged.write_text(json.dumps(content), encoding="utf-8")
    flush_to_disk(staged)
    staged.replace(root / COMMITS / f"{commit.number:010d}.json")
    for old in _commit_files(root)[:-_KEPT_COMMITS]:
        old.unlink()


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _commit_files(root: Path) -> list[Path]:
    folder = root / COMMITS
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in found if _COMMIT_NAME.fullmatch(path.name))
