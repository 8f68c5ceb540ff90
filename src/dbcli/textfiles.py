"""The one place where users' text files become text, and CSV files become rows."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import webencodings

from dbcli.errors import UserError

MAX_TEXT_BYTES = 256 * 2**20


def read_text(path: Path) -> str:
    """UTF-8, or the encoding that a byte-order mark declares, with any line ending."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise UserError(f"{path} is larger than the limit of 256 MiB for a text file.")
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
        return io.StringIO(text, newline=None).read()
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise UserError(f"Cannot read {path} ({reason}); check the path.") from None


def loosely(name: str) -> str:
    """Names that are equal in this form were most likely meant to be the same."""
    return unicodedata.normalize("NFKC", name).casefold().strip(" .,;:")


def refuse_unspellable(path: str) -> None:
    """An archive from another system can unpack into names that are no text, and so no ID."""
    try:
        path.encode()
    except UnicodeEncodeError:
        raise UserError(f"The name {path!a} is not UTF-8 text; rename it.") from None


def read_csv(
    path: Path, columns: Sequence[str], *, headings_as_typed: bool = False
) -> list[dict[str, str]]:
    """The rows under the first line that names `columns`, split by commas, semicolons or tabs.

    Further columns are named in lower case and with underscores, unless `headings_as_typed`.
    """
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise UserError(f"{path}, line {reader.line_num}, is not CSV ({error}).") from None
        for index, (_, cells) in enumerate(lines):
            header = [cell.lower().replace(" ", "_") for cell in cells]
            if set(columns) <= set(header):
                if headings_as_typed:
                    header = [h if h in columns else c for h, c in zip(header, cells, strict=True)]
                    for name in (name for name in header if name and header.count(name) > 1):
                        raise UserError(f"{path} has two columns named {name}; keep one.")
                body = [line for line in lines[index + 1 :] if any(line[1]) and line[1] != cells]
                return [_row(path, header, columns, *line) for line in body]
    raise UserError(f"{path} needs a header line with the columns {', '.join(columns)}.")


def _row(
    path: Path, header: list[str], required: Sequence[str], number: int, cells: list[str]
) -> dict[str, str]:
    row = dict(zip(header, cells, strict=False))
    if any(cells[len(header) :]) or any("\n" in row.get(column, "") for column in required):
        raise UserError(f"{path}, line {number}, does not fit the header; check its quotes.")
    for column in required:
        if header.count(column) > 1:
            raise UserError(f"{path} has two columns named {column}; keep one.")
        if not row.get(column):
            raise UserError(f"{path}, line {number}, has no {column}; fill it in or remove it.")
    return row
