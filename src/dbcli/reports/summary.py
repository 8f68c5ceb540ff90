"""The report in a terminal: each data set's verdicts in bands that fit, and the headline table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dbcli.messages import count
from dbcli.reports.content import Cell, Excerpt, Section, Table, unfolded
from dbcli.reports.sections.verdicts import (
    DISTINCT_INLIERS,
    Grid,
    effect,
    grids,
    in_short,
    timing,
    two_protocols,
)
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_WORDS = {"helps": "helps", "hurts": "hurts", "inconclusive": "  ?  "}
_WIDTH = 118


def summary(source: Source, sections: Sequence[Section]) -> list[Excerpt]:
    blocks = unfolded([block for section in sections for block in section.blocks])
    tables = {block.name: block for block in blocks if isinstance(block, Table)}
    headline = tables.get("table_04") or tables.get("scores")
    excerpts = [excerpt for grid in grids(source) for excerpt in _verdicts(source, grid)]
    return [*excerpts, *(_headline(headline) if headline else ())]


def _verdicts(source: Source, grid: Grid) -> Iterator[Excerpt]:
    methods = [method for method in grid.cells if method not in grid.twins]
    bands: dict[str, list[str]] = {}
    for metric in grid.endpoints:
        own = source.metrics[metric]
        band = own["detector"] if own["question"] == "matches" else own["question"]
        bands.setdefault(band, []).append(metric)
    excerpts: list[Excerpt] = []
    for metrics in bands.values():
        timed = not excerpts
        rows = []
        for method in methods:
            own = grid.cells[method]
            if timed or own.keys() & set(metrics):
                blank = "n/a" if own else "absent"
                cells = [_cell(grid, own[m]) if m in own else blank for m in metrics]
                rows.append([method, *cells, *([str(timing(own))] if timed else [])])
        header = ["method", *(grid.endpoints[m] for m in metrics), *(["time"] if timed else [])]
        excerpts.append(Excerpt("", header, rows))
    title = f"Verdicts on {source.dataset_label(grid.dataset)} ({source.size(grid.dataset)})"
    excerpts[0] = replace(excerpts[0], title=f"{title}, against the blurred input")
    excerpts[-1] = replace(excerpts[-1], notes=[*_notes(source, grid), *in_short(source, grid)])
    yield from excerpts


def _cell(grid: Grid, row: Row) -> str:
    mean, ends = effect(row)
    parts = [_WORDS[row["verdict"]], mean, *(each.replace(" ", "") for each in ends)]
    return " ".join(parts + ["†"] * grid.set_apart(row))


def _notes(source: Source, grid: Grid) -> list[str]:
    doubtful = (row for row in grid.result.rows if row["verdict"] == "inconclusive")
    reasons = sorted({row["reason"] for row in doubtful if row["method"] != "placebo"})
    notes = [f"? is inconclusive: {'; '.join(reasons)}." if reasons else "? is inconclusive."]
    if any(map(grid.set_apart, grid.result.rows)):
        notes.append(two_protocols(source))
    if any(source.metrics[metric]["quantity"] == "q_distinct" for metric in grid.endpoints):
        notes.append(DISTINCT_INLIERS)
    if grid.twins:
        notes.append(f"The page also has {count(len(grid.twins), 'as-printed method')}.")
    return notes


def _headline(table: Table) -> Iterator[Excerpt]:
    """The columns that do not fit go into further bands, beside the same row names."""
    header, rows = list(map(str, table.header)), [list(map(_plain, row)) for row in table.rows]
    widths = [2 + max(map(len, column)) for column in zip(header, *rows, strict=True)]
    names = [index for index, heading in enumerate(table.header) if not heading.numeric]
    bands = [list(names)]
    for index in sorted(set(range(len(header))) - set(names)):
        if bands[-1] != names and sum(widths[i] for i in [*bands[-1], index]) > _WIDTH:
            bands.append(list(names))
        bands[-1].append(index)
    for band in bands:
        yield Excerpt(
            table.title if band is bands[0] else "",
            [header[i] for i in band],
            [[row[i] for i in band] for row in rows],
            [table.caption] if band is bands[-1] else [],
        )


def _plain(cell: Cell) -> str:
    return str(cell).replace(", ", ",") if cell.notes else cell.text
