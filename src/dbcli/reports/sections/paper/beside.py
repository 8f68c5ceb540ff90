"""The paper's own rows of Tables 4 and 14, set among ours and labelled as published."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from dbcli.manifests.paper.published import CITATION, Figure, published_figures
from dbcli.reports.content import Cell
from dbcli.reports.source import QueryResult, Source
from dbcli.warehouse.reader import Row

_SQL = "from published_comparison where study = $study and paper_table = $table"
_UNMEASURED = "not measured"
_REASONS = {
    _UNMEASURED: "this study has no result for that data set and row",
    "the paper's sample is unknown": "the paper does not say which ten sequences it used",
}


@dataclass(frozen=True)
class Published:
    #: Under the column names of the table's view.
    row: Row
    #: The values that pick our row.
    where: Row
    #: Why the two cannot be compared, else None.
    obstacle: str | None

    @property
    def origin(self) -> Cell:
        return Cell("published", ("(not comparable)" if self.obstacle else "(comparable)",))

    @property
    def unrounded(self) -> Row:
        """Without the tiny numbers that stand for the paper's ±0.000."""
        return {k: round(v, 8) if isinstance(v, float) else v for k, v in self.row.items()}

    def is_counterpart_of(self, ours: Row) -> bool:
        """Whether it is the same branch, in either form, on any data. Case is ignored."""
        method = ours.get("method", "").lower().replace("_printed", "")
        wanted = self.where | {"method": self.where.get("method", "").replace("_printed", "")}
        return method == wanted.pop("method") and all(
            ours[column] == value for column, value in wanted.items() if column != "dataset"
        )


def interleaved(source: Source, table: str, ours: QueryResult) -> list[Row | Published]:
    """Each published row follows ours for the same thing. Those that we lack come last.

    Where the paper has one data set, as in Table 14, ours stands for it under any name.
    """
    waiting = list(_published(source, table, ours.data.column_names))
    theirs = {published.where["dataset"] for published in waiting}
    by_name = len(theirs) > 1 or not theirs.isdisjoint(ours.distinct("dataset"))
    rows: list[Row | Published] = []
    for row in ours.rows:
        twins = [
            published
            for published in waiting
            if published.is_counterpart_of(row)
            and (not by_name or published.where["dataset"] == row["dataset"])
        ]
        rows += [row, *twins]
        waiting = [published for published in waiting if published not in twins]
    return [*rows, *waiting]


def as_table(rows: Sequence[Row | Published], ours: pa.Table) -> pa.Table:
    """The rows that the page shows, with a first column `source` that tells them apart."""
    records = [
        {"source": str(row.origin)} | row.unrounded if isinstance(row, Published)
        else {"source": "measured"} | row
        for row in rows
    ]  # fmt: skip
    return pa.Table.from_pylist(records, ours.schema.insert(0, pa.field("source", pa.string())))


def footnotes(table: str, rows: Sequence[Row | Published]) -> Iterator[str]:
    obstacles = [row.obstacle for row in rows if isinstance(row, Published)]
    yield f"Published rows are quoted from {table} of {CITATION}, and are no result of this study."
    if None in obstacles:
        yield "Comparable: the complete official test set, with the paper's settings."
    if reasons := dict.fromkeys(
        _REASONS.get(obstacle, obstacle) for obstacle in obstacles if obstacle
    ):
        yield f"Not comparable: {'; or '.join(reasons)}."


def _published(source: Source, table: str, names: Sequence[str]) -> Iterator[Published]:
    judged: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for row in source.query(_SQL, table=table).rows:
        judged[row["dataset"], row["row_label"]].append(row["reason"])
    by_row: dict[tuple[str, str], list[Figure]] = defaultdict(list)
    for figure in (figure for figure in published_figures() if figure.source == table):
        by_row[figure.where["dataset"], figure.row_label].append(figure)
    for (dataset, label), figures in by_row.items():
        row = dict.fromkeys(names) | figures[0].where | {"label": label.rpartition("; ")[2]}
        for figure in figures:
            row |= zip(figure.columns, map(_as_rounded, figure.numbers), strict=False)
        # A cell that we lack does not make the row's other cells any less comparable.
        reasons = [why for why in judged[dataset, label] if why != _UNMEASURED] or [_UNMEASURED]
        yield Published(row, figures[0].where, next(filter(None, reasons), None))


def _as_rounded(figure: float) -> float:
    """The paper's −0.000 is a small negative number, and must not be quoted as +0.000."""
    return figure or math.copysign(1e-9, figure) if isinstance(figure, float) else figure
