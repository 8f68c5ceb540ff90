"""Plain tables for the terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

import click

from dbcli.messages import duration

#: What planning, later rounds, statistics and `warehouse.duckdb` add to the pending results' time.
_LATER_SHARE, _LATER_SECONDS = 0.1, 7.0


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Aligned columns that are never cut or wrapped. Numbers align to the right."""
    from rich.cells import cell_len

    body = [list(row) for row in rows]
    lines = [list(header), *([_text(value) for value in row] for row in body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    right = [any(type(row[i]) in (int, float) for row in body) for i in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (g + c if r else c + g for c, g, r in zip(line, gaps, right, strict=True))
        click.echo("  ".join(cells).rstrip())


def print_progress(rows: Sequence[dict[str, Any]], workers: int) -> None:
    """Prints rows of the view `time_left`, and their total."""
    print_table(
        ("study", "stage", "data set", "done", "pending", f"time left on {workers} cores"),
        (
            (
                r["study"],
                r["stage"],
                r["dataset"],
                r["done"],
                r["planned"] - r["done"],
                _left(r, workers),
            )
            for r in rows
        ),
    )
    if total := sum(row["core_seconds"] for row in rows):
        whole = duration((1 + _LATER_SHARE) * total / workers + _LATER_SECONDS)
        click.echo(f"About {whole} in all; more with your own models, matchers or trackers.")


def _left(row: dict[str, Any], workers: int) -> str:
    if row["planned"] > row["done"]:
        return duration(row["core_seconds"] / workers)
    return "finished" if row["finished"] else "later rounds or statistics to come"


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    text = "NULL" if value is None else str(value)
    if isinstance(value, bytes):
        return f"{len(value)} bytes"
    return text if text.isprintable() else repr(text)[1:-1]
