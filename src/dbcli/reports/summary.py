"""The report in a terminal: the answers and, when asked, every verdict and the headline table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dbcli.messages import count
from dbcli.reports import diagnosis
from dbcli.reports.changes import effect, reading
from dbcli.reports.content import Cell, Excerpt, Section, Table, unfolded
from dbcli.reports.forms.bands import in_bands, naming_columns
from dbcli.reports.questions import (
    RECORDINGS,
    Answers,
    all_answers,
    lettered,
    reasons_of,
    unanswered,
)
from dbcli.reports.sections import broken
from dbcli.reports.sections.verdicts import DISTINCT_INLIERS, Grid, grids, timing
from dbcli.reports.sentences import findings, rule
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_WIDTH = 118


class _Line(NamedTuple):
    answers: Answers
    method: str
    #: Its row of the view `answers`.
    row: Row


def summary(source: Source) -> list[Excerpt]:
    found = all_answers(source)
    answered = [each for each in found if each.answered]
    lines = [
        _Line(answers, method, row)
        for answers in answered
        for method, cells in answers.rows.items()
        for key, column in answers.columns.items()
        if column.metric and (row := cells.get(key))
    ]
    letters = lettered([line.row for line in lines])
    excerpts = [_answers(lines, letters)] if lines else []
    notes = unanswered(found)
    if excerpts:
        terms = {c.metric: c.explanation for each in found for c in each.columns.values()}
        change = f"Each answer goes from the mean of {source.baseline_name} to the method's."
        reasons = (f"({letter}) {reason}." for reason, letter in letters.items())
        notes += [
            " ".join([change, *rule(source, found)]),
            " ".join(f"{term}: {meaning}." for term, meaning in terms.items() if meaning),
            " ".join([*reasons, *_open_questions(answered)]),
        ]
    warnings = [line for each in found for line in broken.sentences(source, each)]
    trouble = [s for name in diagnosis.diagnosed(source) for s in diagnosis.sentences(source, name)]
    said = [str(each) for each in findings(source, found)]
    paragraphs = (Excerpt("", [], [], each) for each in (notes, trouble, said, warnings) if each)
    return [*excerpts, *paragraphs]


def details(source: Source, sections: Sequence[Section]) -> list[Excerpt]:
    blocks = unfolded([block for section in sections for block in section.blocks])
    tables = {block.name: block for block in blocks if isinstance(block, Table)}
    headline = tables.get("table_04") or tables.get("scores")
    excerpts = [excerpt for grid in grids(source) for excerpt in _verdicts(source, grid)]
    return [*excerpts, *(_headline(headline) if headline else ())]


def _answers(lines: Sequence[_Line], letters: dict[str, str]) -> Excerpt:
    """The data set has a column only where there are several, or several exposures."""
    on_scenes = any(line.answers.on_scenes for line in lines)
    header = ["Data set", "Method", "Question", "Answer" if on_scenes else f"Answer {RECORDINGS}"]
    rows = [
        [
            answers.place,
            "sharp (no blur)" if method == "sharp" else method,
            row["question"] + (f" by {row['tracker']}" if row["tracker"] else ""),
            _answer(row, letters),
        ]
        for answers, method, row in lines
    ]
    first = 0 if len({line.answers.dataset for line in lines}) > 1 else 1
    if first:
        header[first] = f"Method on {lines[0].answers.place}"
    return Excerpt("", header[first:], [row[first:] for row in rows])


def _answer(row: Row, letters: dict[str, str]) -> str:
    if row["verdict"] in ("helps", "hurts"):
        return f"{row['verdict']}: {reading(row)}"
    letter = f"({letters[row['reason']]})"
    return f"inconclusive {letter}: {reading(row)}" if row["verdict"] else f"no answer {letter}"


def _open_questions(answered: Sequence[Answers]) -> list[str]:
    """Why a question has no answer for any method. Data sets with one reason share a sentence."""
    names: dict[tuple[str, str], dict[str, None]] = {}
    for answers in answered:
        for key in (key for key, column in answers.columns.items() if not column.metric):
            if rows := [cells[key] for cells in answers.rows.values() if key in cells]:
                names.setdefault((key[0], reasons_of(rows)), {})[answers.name] = None
    return [
        f"No answer at {question} on {', '.join(places)}: {why}."
        for (question, why), places in names.items()
    ]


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
