"""A query's result as CSV, JSON or Parquet."""

import csv
import io
import json
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

import duckdb
import pyarrow as pa
import pyarrow.parquet


def plain_table(result: duckdb.DuckDBPyRelation) -> pa.Table:
    """Sums and literals come as decimals, which other programs would read as text."""
    table = result.to_arrow_table()
    for index, column in enumerate(table.schema):
        if pa.types.is_decimal(column.type):
            number = float if column.type.scale else int
            values = [None if v is None else number(v) for v in table[index].to_pylist()]
            table = table.set_column(index, column.name, pa.array(values))
    return table


def value_rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def spreadsheet_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def write_csv(table: pa.Table, out: BinaryIO) -> None:
    text = io.TextIOWrapper(out, encoding="utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, table.column_names))
    writer.writerows(map(spreadsheet_text, row) for row in value_rows(table))
    text.detach()


def write_json(table: pa.Table, out: BinaryIO) -> None:
    """An array of objects. JSON has no NaN or infinity, so those are null."""
    names = _distinct(table.column_names)
    out.write(b"[")
    for index, row in enumerate(value_rows(table)):
        record = json.dumps(_finite(dict(zip(names, row, strict=True))), default=str)
        out.write(f"{',' if index else ''}\n{record}".encode())
    out.write(b"\n]\n")


def write_parquet(table: pa.Table, out: BinaryIO) -> None:
    pyarrow.parquet.write_table(table.rename_columns(_distinct(table.column_names)), out)


def _distinct(names: list[str]) -> list[str]:
    return [f"{n}_{names[:i].count(n)}" if n in names[:i] else n for i, n in enumerate(names)]


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
