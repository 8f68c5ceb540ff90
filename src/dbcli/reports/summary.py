"""The report in a terminal: the answers and, when asked, every verdict and the headline table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dbcli.messages import count
from dbcli.reports import diagnosis
from dbcli.reports.changes import effect, reading
from dbcli.reports.content import Cell, Excerpt, Section, Table, unfolded
from dbcli.reports.forms.bands import in_bands, naming_columns
from dbcli.reports.questions import RECORDINGS, Answers, all_answers, lettered, unanswered
from dbcli.reports.sections import broken
from dbcli.reports.sections.verdicts import DISTINCT_INLIERS, Grid, grids, timing
from dbcli.reports.sentences import findings, rule
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_WIDTH = 118


def summary(source: Source) -> list[Excerpt]:
    found = all_answers(source)
    by_name: dict[str, list[Answers]] = {}
    for answers in (each for each in found if each.answered):
        by_name.setdefault(answers.name, []).append(answers)
    letters = lettered([row for own in by_name.values() for each in own for row in each.cells])
    excerpts = [excerpt for own in by_name.values() for excerpt in _answers(own, letters)]
    notes = unanswered(found)
    if excerpts:
        terms = {c.metric: c.explanation for each in found for c in each.columns.values()}
        change = f"Each answer goes from the mean of {source.baseline_name} to the method's."
        notes += [
            " ".join([change, *rule(source, found)]),
            " ".join(f"{term}: {meaning}." for term, meaning in terms.items() if meaning),
            " ".join(f"({letter}) {reason}." for reason, letter in letters.items()),
        ]
    warnings = [line for each in found for line in broken.sentences(source, each)]
    trouble = [s for name in diagnosis.diagnosed(source) for s in diagnosis.sentences(source, name)]
    said = [str(each) for each in findings(source, found)]
    paragraphs = (Excerpt("", [], [], lines) for lines in (notes, trouble, said, warnings) if lines)
    return [*excerpts, *paragraphs]


def details(source: Source, sections: Sequence[Section]) -> list[Excerpt]:
    blocks = unfolded([block for section in sections for block in section.blocks])
    tables = {block.name: block for block in blocks if isinstance(block, Table)}
    headline = tables.get("table_04") or tables.get("scores")
    excerpts = [excerpt for grid in grids(source) for excerpt in _verdicts(source, grid)]
    return [*excerpts, *(_headline(headline) if headline else ())]


def _answers(exposures: Sequence[Answers], letters: dict[str, str]) -> list[Excerpt]:
    """One data set's. Each exposure adds a row for each method."""
    columns = {k: c for each in exposures for k, c in each.columns.items()}
    columns |= {k: c for each in exposures for k, c in each.columns.items() if c.metric}
    mixed = any(each.on_scenes for each in exposures)
    rows = [
        [
            ("sharp (no blur)" if method == "sharp" else method)
            + ("" if answers.exposure_ms is None else f", {answers.exposure_ms:g} ms"),
            *(_answer(answers.rows[method].get(key), letters) for key in columns),
        ]
        for method in dict.fromkeys(method for each in exposures for method in each.rows)
        for answers in exposures
        if method in answers.rows
    ]
    name = exposures[0].name + f", {RECORDINGS}" * (not mixed)
    return _banded([name, *(column.heading for column in columns.values())], rows, 1)


def _answer(row: Row | None, letters: dict[str, str]) -> str:
    if row is None:
        return "n/a"
    if row["verdict"] in ("helps", "hurts"):
        return f"{row['verdict']}: {reading(row)}"
    letter = f"({letters[row['reason']]})"
    return f"inconclusive {letter}: {reading(row)}" if row["verdict"] else f"no answer {letter}"


def _cell(row: Row) -> str:
    median, ends = effect(row)
    if row["verdict"] == "inconclusive":
        return " ".join(["  ?  ", median, *ends])
    return " ".join([row["verdict"], *[RECORDINGS] * (row["scope"] == "recordings"), median, *ends])


def _banded(header: Sequence[str], rows: Sequence[Sequence[str]], n_names: int) -> list[Excerpt]:
    """The columns that do not fit go into further bands, beside the same row names."""
    return [
        Excerpt("", [header[i] for i in band], [[row[i] for i in band] for row in rows])
        for band in in_bands(_widths(header, rows), n_names, _WIDTH)
    ]


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    return [2 + max(map(len, column)) for column in zip(header, *rows, strict=True)]


def _framed(excerpts: list[Excerpt], title: str, notes: Sequence[str]) -> list[Excerpt]:
    excerpts[0] = replace(excerpts[0], title=title)
    excerpts[-1] = replace(excerpts[-1], notes=notes)
    return excerpts


def _verdicts(source: Source, grid: Grid) -> Iterator[Excerpt]:
    rows = [
        [
            method,
            str(timing(own)),
            *(_cell(own[m]) if m in own else "n/a" if own else "absent" for m in grid.endpoints),
        ]
        for method, own in grid.cells.items()
        if method not in grid.twins
    ]
    title = (
        f"Verdicts on {source.dataset_label(grid.dataset)} ({source.size(grid.dataset)}), against "
        + source.baseline_name
        + f", {RECORDINGS} only" * (grid.result.distinct("scope") == ["recordings"])
    )
    bands = _banded(["method", "time", *grid.endpoints.values()], rows, 1)
    yield from _framed(bands, title, _notes(source, grid))


def _notes(source: Source, grid: Grid) -> list[str]:
    doubtful = (row for row in grid.result.rows if row["verdict"] == "inconclusive")
    reasons = sorted({row["reason"] for row in doubtful if row["method"] != "placebo"})
    notes = [f"? is inconclusive: {'; '.join(reasons)}." if reasons else "? is inconclusive."]
    if any(source.metrics[metric]["quantity"] == "q_distinct" for metric in grid.endpoints):
        notes.append(DISTINCT_INLIERS)
    if grid.twins:
        notes.append(f"The page also has {count(len(grid.twins), 'as-printed method')}.")
    return notes


def _headline(table: Table) -> list[Excerpt]:
    header, rows = list(map(str, table.header)), [list(map(_plain, row)) for row in table.rows]
    n_names = naming_columns(table, _widths(header, rows), _WIDTH)
    return _framed(_banded(header, rows, n_names), table.title, [table.caption])


def _plain(cell: Cell) -> str:
    return str(cell).replace(", ", ",") if cell.notes else cell.text
