"""The report in a terminal: the answers, the verdicts in bands that fit, and the headline table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dbcli.messages import count
from dbcli.reports.content import Cell, Excerpt, Section, Table, unfolded
from dbcli.reports.sections import answers
from dbcli.reports.sections.verdicts import (
    DISTINCT_INLIERS,
    RECORDINGS,
    Grid,
    effect,
    grids,
    timing,
)
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_WORDS = {"helps": "helps", "hurts": "hurts", "inconclusive": "  ?  "}
_WIDTH = 118


def summary(source: Source, sections: Sequence[Section]) -> list[Excerpt]:
    blocks = unfolded([block for section in sections for block in section.blocks])
    tables = {block.name: block for block in blocks if isinstance(block, Table)}
    headline = tables.get("table_04") or tables.get("scores")
    found = list(answers.all_answers(source))
    excerpts = [_answers(source, each) for each in found]
    if lacking := list(answers.without_answers(source, found)):
        excerpts.append(Excerpt("", [], [], lacking))
    excerpts += [excerpt for grid in grids(source) for excerpt in _verdicts(source, grid)]
    return [*excerpts, *(_headline(headline) if headline else ())]


def _answers(source: Source, found: answers.Answers) -> Excerpt:
    rows = [
        [
            method + f" against {baseline}" * (baseline != "blur"),
            *(_cell(own[q]) if q in own and own[q]["verdict"] else "n/a" for q in found.headings),
        ]
        for (method, baseline), own in found.rows.items()
    ]
    title = _title(source, "Answers", found.dataset, found.on_recordings)
    notes = ["? is inconclusive.", *answers.in_short(source, found)]
    return Excerpt(title, ["method", *found.headings.values()], rows, notes)


def _title(source: Source, subject: str, dataset: str, on_recordings: bool) -> str:
    title = f"{subject} on {source.dataset_label(dataset)} ({source.size(dataset)})"
    return f"{title}, against the blurred input" + f", {RECORDINGS} only" * on_recordings


def _verdicts(source: Source, grid: Grid) -> Iterator[Excerpt]:
    methods = [method for method in grid.cells if method not in grid.twins]
    bands: dict[object, list[str]] = {}
    for metric in grid.endpoints:
        own = source.metrics[metric]
        band = (
            own["question"],
            own["truth_checked"],
            own["question"] == "matches" and own["detector"],
        )
        bands.setdefault(band, []).append(metric)
    # Three columns fit a line, and the time is one of the first three.
    first, *others = bands.values()
    rest = (own[i : i + 3] for own in (first[2:], *others) for i in range(0, len(own), 3))
    excerpts: list[Excerpt] = []
    for metrics in (first[:2], *rest):
        timed = not excerpts
        rows = []
        for method in methods:
            own = grid.cells[method]
            if timed or own.keys() & set(metrics):
                blank = "n/a" if own else "absent"
                cells = [_cell(own[m]) if m in own else blank for m in metrics]
                rows.append([method, *cells, *([str(timing(own))] if timed else [])])
        header = ["method", *(grid.endpoints[m] for m in metrics), *(["time"] if timed else [])]
        excerpts.append(Excerpt("", header, rows))
    title = _title(
        source, "Verdicts", grid.dataset, grid.result.distinct("scope") == ["recordings"]
    )
    excerpts[0] = replace(excerpts[0], title=title)
    excerpts[-1] = replace(excerpts[-1], notes=_notes(source, grid))
    yield from excerpts


def _cell(row: Row) -> str:
    mean, ends = effect(row)
    parts = [_WORDS[row["verdict"]], mean, *(each.replace(" ", "") for each in ends)]
    return " ".join(parts)


def _notes(source: Source, grid: Grid) -> list[str]:
    doubtful = (row for row in grid.result.rows if row["verdict"] == "inconclusive")
    reasons = sorted({row["reason"] for row in doubtful if row["method"] != "placebo"})
    notes = [f"? is inconclusive: {'; '.join(reasons)}." if reasons else "? is inconclusive."]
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
