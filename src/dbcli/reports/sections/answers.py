"""The top of the page: a sentence for each method, and each data set's answers with their plot."""

from collections.abc import Iterator

from dbcli.messages import count
from dbcli.reports.changes import change, median, surprise, tally
from dbcli.reports.content import (
    Beside,
    Block,
    Cell,
    Figure,
    Fold,
    Heading,
    MethodSentences,
    Remarks,
    Section,
    Table,
    file_stem,
)
from dbcli.reports.conventions import defined
from dbcli.reports.drawing.charts import gain_plot
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.questions import Answers, all_answers, stated, unanswered
from dbcli.reports.sections import broken
from dbcli.reports.sentences import findings, rule, series_notes
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_STAGES = {"pixels": "pixels", "matches": "two_view", "trajectory": "tracking"}
_UNSCORED = """from unscored_stretches
where study = $study and dataset = $dataset and baseline = $baseline and question = $question
    and n_unscored > 0"""


def section(source: Source) -> Section:
    by_dataset = all_answers(source)
    sentences = list(findings(source, by_dataset))
    blocks: list[Block] = [MethodSentences(sentences)] if sentences else []
    further: list[Block] = []
    for answers in (answers for answers in by_dataset if answers.answered):
        card = Beside([_table(source, answers), *_plot(source, answers)])
        (further if answers.further else blocks).append(card)
    if further:
        blocks.append(Fold("The answers at the shorter exposures", further))
    blocks.append(
        Remarks([*unanswered(by_dataset), *series_notes(source), *rule(source, by_dataset)])
    )
    if protocols := [line for answers in by_dataset for line in _protocols(source, answers)]:
        blocks.append(Fold("What was measured", [Remarks(protocols)]))
    return Section("answers", "Answers", blocks)


def _table(source: Source, answers: Answers) -> Table:
    letters = answers.letters()
    rows = [
        [
            Cell("sharp", ("without blur",)) if method == "sharp" else Cell(source.label(method)),
            *(_cell(cells.get(key), letters) for key in answers.columns),
        ]
        for method, cells in answers.rows.items()
    ]
    reasons = " ".join(
        f"({letter}) {reason[0].upper()}{reason[1:]}." for reason, letter in letters.items()
    )
    notes = reasons, *broken.sentences(source, answers), source.exposure([answers.dataset])
    footnote = " ".join(filter(None, notes))
    return Table(
        file_stem("answers", answers.dataset),
        f"Answers on {answers.place}",
        f"{source.size(answers.dataset)}. Each arrow leads from the mean score of "
        f"{source.baseline_name} to the method's"
        + (
            f". Under it is the median of the scenes' changes, with its {answers.level} interval."
            if answers.on_scenes
            else "."
        )
        + f" {defined(source, answers.result.distinct('metric'))}".rstrip(),
        answers.result.sql,
        answers.result.data,
        [
            Heading("Method"),
            *(Heading(c.heading, meaning=c.explanation) for c in answers.columns.values()),
        ],
        rows,
        [footnote] if footnote else [],
        stacked=True,
    )


def _cell(row: Row | None, letters: dict[str, str]) -> Cell:
    if row is None:
        return Cell("n/a", tone="missing")
    letter = f" ({letters[row['reason']]})" if row["verdict"] not in ("helps", "hurts") else ""
    if row["verdict"] is None:
        return Cell(f"no answer{letter}", tone="missing")
    faults = count(row["n_broken"], "broken frame") if row["n_broken"] else ""
    notes = filter(None, (tally(row), change(row), median(row), surprise(row), faults))
    return Cell(stated(row) + letter, tuple(notes), row["verdict"])


def _plot(source: Source, answers: Answers) -> Iterator[Figure]:
    sides = ("pixels", None), ("matches", None)
    points = {
        source.label(method): [cells[side] for side in sides]
        for method, cells in answers.rows.items()
        if all(side in cells and cells[side]["effect"] is not None for side in sides)
    }
    if points:
        across, up = (f"Gain in {answers.columns[side].metric}" for side in sides)
        yield plate(
            file_stem("gains", answers.dataset),
            "Pixel gain against match gain",
            f"Against {source.baseline_name} on {answers.place}. Both are better in the blue "
            "corner." + (" Lines are the intervals." if answers.on_scenes else ""),
            answers.result.sql,
            source.caveat(answers.result),
            [Strip([gain_plot(points, across, up)])],
        )


def _protocols(source: Source, answers: Answers) -> Iterator[str]:
    sql = "from question_metrics where study = $study order by all"
    left_out = {(r["dataset"], r["question"]): r["n_left_out"] for r in source.query(sql).rows}
    for (question, tracker), column in answers.columns.items():
        if column.metric and not tracker and not answers.further:
            protocol = source.protocol(_STAGES[question], answers.dataset, answers.rows)
            line = f"{column.title} on {answers.place}: {protocol}."
            if left := left_out.get((answers.dataset, question)):
                why = "equal their reference" if question == "pixels" else "have no usable partner"
                line += f" Frames that {why}: {left:,}."
            for row in source.query(_UNSCORED, dataset=answers.dataset, question=question).rows:
                line += f" Stretches without a score, which are left out: {row['n_unscored']:,}."
            yield line
