"""A table's or a figure's file, which is replaced only while it is as we wrote it.

A slip of the name must not cost the user their paper. So a line in the file holds its digest.
"""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from dbcli.errors import UserError
from dbcli.reports.folder import replace_file

_SEAL = re.compile(rb"(?:%|<!--) Written by dbcli report[^\n]*\((\w{16})\)\.(?: -->)?\r?\n")
_TEXT = (".tex", ".md")


def refuse_to_replace(file: Path, option: str, suffixes: Collection[str]) -> None:
    if file.suffix.lower() not in suffixes or file.is_dir():
        raise UserError(f"{option} cannot write {file}; name a file in {' or '.join(suffixes)}.")
    if file.exists() and (content := file.read_bytes()):
        seal = _SEAL.search(content)
        if not seal or seal[1].decode() != _digest(file, content.replace(seal[0], b"", 1)):
            raise UserError(
                f"{file} was not written by dbcli, or was edited since; move it away, or give "
                f"{option} another file."
            )


def write_sealed(file: Path, content: bytes) -> None:
    """Text starts with the line. Readers of PDF and PNG ignore it after the file's end."""
    words = "Written by dbcli report, which replaces it only while unedited"
    line, suffix = f"{words} ({_digest(file, content)}).", file.suffix.lower()
    seal = (f"<!-- {line} -->\n" if suffix == ".md" else f"% {line}\n").encode()
    replace_file(file, seal + content if suffix in _TEXT else content + seal)


def _digest(file: Path, content: bytes) -> str:
    if file.suffix.lower() in _TEXT:  # Git or an editor may have changed the lines' ends.
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:16]
