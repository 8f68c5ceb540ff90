"""Each method's answer to the three questions, for each data set."""

from collections.abc import Iterator
from dataclasses import dataclass

from dbcli.reports.cells import number
from dbcli.reports.content import Block, Cell, Heading, Remarks, Section, Table, file_stem
from dbcli.reports.sections.verdicts import MARKS, RECORDINGS, effect
from dbcli.reports.source import Result, Source
from dbcli.warehouse.reader import Row

QUESTIONS = ("pixels", "matches", "trajectory")
_SQL = """select answers.*, label, unit, decimals
from answers left join metrics using (metric)
where study = $study and dataset = $dataset and tracker is null
order by method, baseline, question_order(answers.question)"""
_STAGES = {"pixels": "pixels", "matches": "two_view", "trajectory": "tracking"}
_PHRASES = {"helps": "helps", "hurts": "hurts", "inconclusive": "is inconclusive"}


@dataclass(frozen=True)
class Answers:
    """One data set's."""

    dataset: str
    result: Result
    #: The rows of each method and baseline by question, in the report's order.
    rows: dict[tuple[str, str], dict[str, Row]]
    #: Each question that any method has an answer to, with its heading.
    headings: dict[str, str]

    @property
    def on_recordings(self) -> bool:
        return "scenes" not in self.result.distinct("scope")


def all_answers(source: Source) -> Iterator[Answers]:
    for dataset in source.datasets:
        result = source.query(_SQL, dataset=dataset)
        rows: dict[tuple[str, str], dict[str, Row]] = {}
        for row in sorted(result.rows, key=lambda row: _place(source, row)):
            rows.setdefault((row["method"], row["baseline"]), {})[row["question"]] = row
        given = {row["question"]: _heading(row) for row in result.rows if row["verdict"]}
        if given:
            yield Answers(dataset, result, rows, {q: given[q] for q in QUESTIONS if q in given})


def section(source: Source) -> Section:
    found = list(all_answers(source))
    blocks: list[Block] = [_table(source, each) for each in found]
    if lines := [line for each in found for line in in_short(source, each)]:
        blocks.insert(0, Remarks(lines, "Your methods in short"))
    if lacking := list(without_answers(source, found)):
        blocks.append(Remarks(lacking))
    intro = (
        "Three questions: are the pixels closer to the sharp frame, do two different frames match "
        "better, and is the camera tracked better? “Helps” means that most scenes get better, by "
        f"an exact test at {source.settings.statistics.alpha * 100:g}%. Inconclusive does not mean "
        "no effect."
    )
    return Section("answers", "Answers", blocks, intro)


def in_short(source: Source, answers: Answers) -> Iterator[str]:
    """A sentence for each of the user's methods."""
    where = source.dataset_label(answers.dataset)
    for (method, baseline), rows in answers.rows.items():
        if baseline == "blur" and source.methods[method]["own"]:
            said = [
                f"{_PHRASES[row['verdict']]} at {question} ({row['reason']})"
                for question in QUESTIONS
                if (row := rows[question])["verdict"]
            ]
            scope = f", {RECORDINGS}" * (answers.on_recordings and bool(said))
            otherwise = f"has no answer: {rows[next(iter(answers.headings))]['reason']}"
            yield f"On {where}{scope}: {source.label(method)} {'; '.join(said) or otherwise}."


def without_answers(source: Source, found: list[Answers]) -> Iterator[str]:
    """Why a data set has no answer to a question, unless it is pairs that lack a trajectory."""
    given = {(each.dataset, question) for each in found for question in each.headings}
    rows = source.query("from question_metrics where study = $study and lack is not null").rows
    lacks: dict[str, list[str]] = {}
    for row in sorted(rows, key=lambda row: (QUESTIONS.index(row["question"]), row["dataset"])):
        kind, key = source.datasets[row["dataset"]]["kind"], (row["dataset"], row["question"])
        if key not in given and (kind, row["question"]) != ("pairs", "trajectory"):
            text = f"No answer at {row['question']} on {{}}: {row['lack']}."
            lacks.setdefault(text, []).append(source.dataset_label(row["dataset"]))
    for text, datasets in lacks.items():
        yield text.replace("{}", ", ".join(datasets), 1)


def row_name(source: Source, method: str, baseline: str) -> str:
    against = "" if baseline == "blur" else f" against {source.label(baseline)}"
    return source.label(method) + against


def _place(source: Source, row: Row) -> tuple[bool, int, int]:
    method, baseline = (source.methods.get(row[side], {}) for side in ("method", "baseline"))
    return row["baseline"] != "blur", method["method_order"], baseline.get("method_order", 0)


def _heading(row: Row) -> str:
    unit = f" ({row['unit']})" if row["unit"] else ""
    return f"{row['question'].capitalize()}: Δ{row['label']}{unit}"


def _table(source: Source, answers: Answers) -> Table:
    rows = [
        [Cell(row_name(source, *contrast)), *(_cell(own.get(q)) for q in answers.headings)]
        for contrast, own in answers.rows.items()
    ]
    protocols = " ".join(
        f"{question.capitalize()}: {source.protocol(_STAGES[question], answers.dataset)}."
        for question in answers.headings
    )
    exposure = source.exposure() * (source.datasets[answers.dataset]["kind"] != "pairs")
    footnotes = [
        "Net matches are correct minus wrong matches between two different frames, by optical "
        "flow. Net anchored is that count between an output and its own sharp frame. Step accuracy "
        "is 1 for the camera's true step, and 0 for a lost one."
    ]
    for row in source.query("from question_metrics where study = $study order by all").rows:
        if row["dataset"] == answers.dataset and row["n_left_out"]:
            why = (
                "equal their reference" if row["question"] == "pixels" else "have no usable partner"
            )
            footnotes.append(f"Frames that {why}: {row['n_left_out']:,}.")
    return Table(
        file_stem("answers", answers.dataset),
        f"Answers on {source.dataset_label(answers.dataset)}",
        f"{source.size(answers.dataset)}. The median group's change from the blurred input, unless "
        f"a row names another baseline, with its interval. {protocols} {exposure}".strip(),
        answers.result.sql,
        answers.result.data,
        [Heading("Method"), *map(Heading, answers.headings.values())],
        rows,
        footnotes,
        stacked=True,
    )


def _cell(row: Row | None) -> Cell:
    if row is None or row["verdict"] is None:
        return Cell("no answer", (row["reason"],) if row else (), "missing")
    median, ends = effect(row)
    scope = f" {RECORDINGS}" * (row["scope"] == "recordings")
    notes = [" ".join([median, *ends]), row["reason"], f"worst: {row['worst_group']}"]
    if row["verdict"] == "helps" and row["recovered"] is not None and row["method"] != "sharp":
        notes.append(f"recovers {number(row['recovered'], '.0%')} of the sharp frames' gain")
    return Cell(MARKS[row["verdict"]] + scope, tuple(notes), row["verdict"])
