"""The top of the page: a sentence for each method, and each data set's answers with their plot."""

from collections.abc import Iterator

from dbcli.reports.content import (
    Beside,
    Block,
    Cell,
    Figure,
    Findings,
    Fold,
    Heading,
    Remarks,
    Section,
    Table,
    file_stem,
)
from dbcli.reports.conventions import defined
from dbcli.reports.drawing.gains import Point, gain_plot
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.questions import FROM_RUNS, Answers, all_answers, effect, stated, unanswered
from dbcli.reports.sentences import findings, rule
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_STAGES = {"pixels": "pixels", "matches": "two_view", "trajectory": "tracking"}


def section(source: Source) -> Section:
    found = all_answers(source)
    said = list(findings(source, found))
    blocks: list[Block] = [Findings(said)] if said else []
    further: list[Block] = []
    for answers in (each for each in found if each.answered):
        card = Beside([_table(source, answers), *_plot(source, answers)])
        (further if answers.further else blocks).append(card)
    if further:
        blocks.append(Fold("The answers at the shorter exposures", further))
    blocks.append(Remarks([*unanswered(found), *rule(source, found)]))
    if protocols := [line for each in found for line in _protocols(source, each)]:
        blocks.append(Fold("What was measured", [Remarks(protocols)]))
    return Section("answers", "Answers", blocks)


def _table(source: Source, answers: Answers) -> Table:
    letters = answers.letters()
    rows = [
        [
            Cell("sharp", ("no blur",)) if method == "sharp" else Cell(source.label(method)),
            *(_cell(own.get(key), letters) for key in answers.columns),
        ]
        for method, own in answers.rows.items()
    ]
    reasons = " ".join(
        f"({letter}) {reason[0].upper()}{reason[1:]}." for reason, letter in letters.items()
    )
    from_runs = any(row["scope"] == "recordings" and not row["tracker"] for row in answers.cells)
    notes = reasons, source.exposure([answers.dataset]), FROM_RUNS * from_runs
    footnote = " ".join(filter(None, notes))
    return Table(
        file_stem("answers", answers.dataset),
        f"Answers on {answers.place}",
        f"{source.size(answers.dataset)}. The median scene's change from {source.baseline_name}"
        + (f", with its {answers.level} interval." if answers.on_scenes else ".")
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
    median, ends = effect(row)
    return Cell(stated(row) + letter, (median, *ends), row["verdict"])


def _plot(source: Source, answers: Answers) -> Iterator[Figure]:
    sides = ("pixels", None), ("matches", None)
    points = [
        Point(source.label(method), *(own[side] for side in sides))
        for method, own in answers.rows.items()
        if all(side in own and own[side]["effect"] is not None for side in sides)
    ]
    if points:
        over = f" over {source.baseline_name}" * (source.baseline != "blur")
        across, up = (f"Gain{over} in {answers.columns[side].metric}" for side in sides)
        yield plate(
            file_stem("gains", answers.dataset),
            "Pixel gain against match gain",
            f"On {answers.place}. In the blue corner both are better.",
            answers.result.sql,
            source.caveat,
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
            yield line
