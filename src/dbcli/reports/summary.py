"""The report in a terminal: the answers and, when asked, every verdict and the headline table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dbcli.messages import count, listing
from dbcli.reports import diagnosis
from dbcli.reports.changes import change, effect, reading
from dbcli.reports.content import Cell, Section, Table, TerminalBlock, unfolded
from dbcli.reports.conventions import VARIANTS
from dbcli.reports.forms.bands import naming_columns, plain_bands
from dbcli.reports.questions import (
    QUESTIONS,
    RECORDINGS,
    Answers,
    all_answers,
    lettered,
    reasons_of,
    unanswered,
)
from dbcli.reports.sections import broken
from dbcli.reports.sections.verdicts import DISTINCT_INLIERS, VerdictGrid, grids, timing
from dbcli.reports.sentences import findings, flow_notes, rule, series_notes
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_WIDTH = 118
#: With more lines than this, the metrics that every study has beside an answer's are only named.
_MOST_LINES = 30
_SSIM = "ssim_rgb"
_FURTHER = """select further_scores.*, label, unit, decimals, quantity, detector, question,
    null as tracker
from further_scores join metrics using (metric)
where study = $study and baseline = $baseline
order by metric_order, dataset, method"""
_BESIDE_TRACKERS = """select s.* exclude (tracker), label, unit, decimals, quantity, detector,
    null as verdict, null as reason
from tracker_scores as s join metrics using (metric)
where study = $study and baseline = $baseline and dataset = $dataset and tracker = $tracker
order by metric"""
#: What stands under a tracker's answer, for each quantity that can carry that answer.
_BESIDE = {
    "ate_rmse_m": ("flow_agreement", "track_length"),
    "flow_agreement": ("posed_share", "track_length"),
}


class _AnswerLine(NamedTuple):
    answers: Answers
    method: str
    #: The question, or under it a further metric.
    subject: str
    #: Its row of the view `answers` or `further_scores`.
    row: Row


def summary(source: Source) -> list[TerminalBlock]:
    tables = all_answers(source)
    answered = [table for table in tables if table.answered]
    lines = [line for answers in answered for line in _lines(source, answers)]
    if len(lines) > _MOST_LINES:
        lines = [line for line in lines if not _is_second_opinion(source, line.row)]
    letters = lettered([line.row for line in lines if line.row["reason"]])
    excerpts = [_answers(lines, letters)] if lines else []
    notes = [*unanswered(tables), *series_notes(source), *flow_notes(source, tables)]
    if excerpts:
        arrow = f"Each arrow leads from the mean score of {source.baseline_name} to the method's."
        reasons = (
            f"({letter}) {reason[0].upper()}{reason[1:]}." for reason, letter in letters.items()
        )
        explanations = [arrow, *rule(source, tables), *_terms(tables), *_unlisted(source, lines)]
        notes += [" ".join(explanations), " ".join([*reasons, *_open_questions(answered)])]
    warnings = [line for table in tables for line in broken.sentences(source, table)]
    trouble = [s for name in diagnosis.diagnosed(source) for s in diagnosis.sentences(source, name)]
    said = [str(finding) for finding in findings(source, tables)]
    paragraphs = (
        TerminalBlock("", [], [], texts) for texts in (notes, trouble, said, warnings) if texts
    )
    return [*excerpts, *paragraphs]


def details(source: Source, sections: Sequence[Section]) -> list[TerminalBlock]:
    blocks = unfolded([block for section in sections for block in section.blocks])
    tables = {block.name: block for block in blocks if isinstance(block, Table)}
    headline = tables.get("table_04") or tables.get("scores")
    excerpts = [excerpt for grid in grids(source) for excerpt in _verdicts(source, grid)]
    return [*excerpts, *(_headline(headline) if headline else ())]


def _lines(source: Source, answers: Answers) -> Iterator[_AnswerLine]:
    """Under each answer, its quantity from the other matchers, and the other measures."""
    rows = source.query(_FURTHER).by("dataset").get(answers.dataset, ())
    further = list(filter(_has_line, rows))
    for method, cells in answers.rows.items():
        for question in (*QUESTIONS, None):
            for key, column in answers.columns.items():
                if key[0] == question and column.metric and (row := cells.get(key)):
                    yield _AnswerLine(answers, method, " by ".join(filter(None, key)), row)
                    for beside in _beside_tracker(source, answers.dataset, row):
                        yield _AnswerLine(answers, method, f"  {beside['label']}", beside)
            for row in further:
                if (row["method"], row["question"]) == (method, question):
                    yield _AnswerLine(answers, method, f"  {row['label']}", row)


def _beside_tracker(source: Source, dataset: str, answer: Row) -> list[Row]:
    if not answer["tracker"]:
        return []
    rows = source.query(_BESIDE_TRACKERS, dataset=dataset, tracker=answer["tracker"]).rows
    wanted = _BESIDE[answer["quantity"]]
    return [row for row in rows if row["method"] == answer["method"] and row["quantity"] in wanted]


def _has_line(row: Row) -> bool:
    """One SSIM stands for all, and a matcher is shown at the quantity of its question's answer."""
    if row["metric"] in VARIANTS:
        return row["metric"] == _SSIM
    return row["is_rival"] or not row["detector"]


def _is_second_opinion(source: Source, row: Row) -> bool:
    return row["metric"] == _SSIM or row.get("detector") in source.settings.features.detectors


def _terms(tables: Sequence[Answers]) -> Iterator[str]:
    """What each question is measured by."""
    by_title: dict[str, dict[str, None]] = {}
    for column in (
        column for table in tables for column in table.columns.values() if column.metric
    ):
        by_title.setdefault(column.title, {})[f"{column.metric}, {column.explanation}"] = None
    return (f"{title}: {'; or '.join(terms)}." for title, terms in by_title.items())


def _unlisted(source: Source, lines: Sequence[_AnswerLine]) -> Iterator[str]:
    """Names what was measured and has no line. Further PSNRs and SSIMs go without saying."""
    listed = {line.row["metric"] for line in lines} | VARIANTS.keys() - {_SSIM}
    rows = [row for row in source.query(_FURTHER).rows if row["metric"] not in listed]
    rows.sort(key=lambda row: not _has_line(row))
    if labels := dict.fromkeys(row["label"] for row in rows):
        yield f"The page also has {listing(labels, 4, as_given=True)}."


def _answers(lines: Sequence[_AnswerLine], letters: dict[str, str]) -> TerminalBlock:
    """The data set has a column only where there are several, or several exposures."""
    on_scenes = any(line.answers.on_scenes for line in lines)
    header = ["Data set", "Method", "Question", "Answer" if on_scenes else f"Answer {RECORDINGS}"]
    places = _short({line.answers.place for line in lines})
    methods = _short({line.method for line in lines}) | {"sharp": "sharp (no blur)"}
    rows = [
        [
            places[answers.place],
            methods[method],
            subject,
            _answer(row, letters),
        ]
        for answers, method, subject, row in lines
    ]
    first = 0 if len({line.answers.dataset for line in lines}) > 1 else 1
    if first:
        header[first] = f"Method on {places[lines[0].answers.place]}"
    return TerminalBlock("", header[first:], [row[first:] for row in rows])


def _short(names: Collection[str]) -> dict[str, str]:
    """A long name loses its middle, unless two would then look alike."""
    short = {name: name if len(name) <= 28 else f"{name[:13]}…{name[-14:]}" for name in names}
    return short if len(set(short.values())) == len(names) else {name: name for name in names}


def _answer(row: Row, letters: dict[str, str]) -> str:
    if row["verdict"] in ("helps", "hurts"):
        return f"{row['verdict']}: {reading(row)}"
    if not row["reason"]:
        return f"not tested: {change(row)}"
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
    scope = [RECORDINGS] if row["scope"] == "recordings" else []
    return " ".join([row["verdict"], *scope, median, *ends])


def _banded(
    header: Sequence[str], rows: Sequence[Sequence[str]], n_names: int
) -> list[TerminalBlock]:
    """The columns that do not fit go into further bands, beside the same row names."""
    return [
        TerminalBlock("", [header[i] for i in band], [[row[i] for i in band] for row in rows])
        for band in plain_bands(_widths(header, rows), n_names, _WIDTH)
    ]


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    return [2 + max(map(len, column)) for column in zip(header, *rows, strict=True)]


def _framed(excerpts: list[TerminalBlock], title: str, notes: Sequence[str]) -> list[TerminalBlock]:
    excerpts[0] = replace(excerpts[0], title=title)
    excerpts[-1] = replace(excerpts[-1], notes=notes)
    return excerpts


def _verdicts(source: Source, grid: VerdictGrid) -> Iterator[TerminalBlock]:
    rows = [
        [
            method,
            str(timing(cells)),
            *(
                _cell(cells[m]) if m in cells else "n/a" if cells else "absent"
                for m in grid.endpoints
            ),
        ]
        for method, cells in grid.cells.items()
        if method not in grid.twins
    ]
    title = (
        f"Verdicts on {source.dataset_label(grid.dataset)} ({source.size(grid.dataset)}), against "
        + source.baseline_name
        + (f", {RECORDINGS} only" if grid.result.distinct("scope") == ["recordings"] else "")
    )
    bands = _banded(["method", "time", *grid.endpoints.values()], rows, 1)
    yield from _framed(bands, title, _notes(source, grid))


def _notes(source: Source, grid: VerdictGrid) -> list[str]:
    doubtful = (row for row in grid.result.rows if row["verdict"] == "inconclusive")
    reasons = sorted({row["reason"] for row in doubtful if row["method"] != "placebo"})
    notes = [f"? is inconclusive: {'; '.join(reasons)}." if reasons else "? is inconclusive."]
    if any(source.metrics[metric]["quantity"] == "q_distinct" for metric in grid.endpoints):
        notes.append(DISTINCT_INLIERS)
    if grid.twins:
        notes.append(f"The page also has {count(len(grid.twins), 'as-printed method')}.")
    return notes


def _headline(table: Table) -> list[TerminalBlock]:
    header, rows = list(map(str, table.header)), [list(map(_plain, row)) for row in table.rows]
    n_names = naming_columns(table, _widths(header, rows), _WIDTH / 2)
    return _framed(_banded(header, rows, n_names), table.title, [table.caption])


def _plain(cell: Cell) -> str:
    return str(cell).replace(", ", ",") if cell.notes else cell.text
