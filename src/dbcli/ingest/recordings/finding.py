"""Finding recordings that are single files, or plain folders."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from dbcli.errors import UserError
from dbcli.ingest.files import files_in, subfolders
from dbcli.ingest.naming import SHARP
from dbcli.ingest.recordings.footage import Query


def find_files(path: Path, suffixes: Collection[str], levels: int = 2) -> list[Path]:
    """The file itself, or those in a folder and up to two levels down."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in suffixes else []
    inner = subfolders(path) if levels else []
    deeper = (file for folder in inner for file in find_files(folder, suffixes, levels - 1))
    return [*files_in(path, suffixes), *deeper]


def refuse_both_sides(path: Path, recordings: Sequence[Path], query: Query) -> None:
    """A recording's sharp twin would count as a further, independent recording."""
    names = {place: "/".join(place.relative_to(path).parts).lower() for place in recordings}
    sharp = [place for place, name in names.items() if {*re.split(r"[\W_]+", name)} & {*SHARP}]
    if 0 < len(sharp) < len(recordings):
        raise UserError(
            f"{sharp[0]} is called like a sharp reference; name only the blurred recordings, and "
            f"give the sharp ones with {query.flag('reference=PATH')}, or rename it."
        )
