"""A section for each of the user's methods: its gain in each scene, and then its pictures."""

from collections.abc import Iterator

from dbcli.reports.cells import decimals, number
from dbcli.reports.changes import change, median
from dbcli.reports.content import Block, Figure, Fold, Remarks, Section, file_stem
from dbcli.reports.drawing.gains import scene_bars
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Panel, Strip
from dbcli.reports.questions import Answers, all_answers, stated
from dbcli.reports.sections import broken
from dbcli.reports.sections.comparisons import comparisons
from dbcli.reports.sentences import findings
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SQL = """from scene_gains
where study = $study and dataset = $dataset and method = $method and baseline = $baseline
order by question_order(question), gain desc, group_id"""


def method_sections(source: Source) -> Iterator[Section]:
    by_dataset = all_answers(source)
    for finding in findings(source, by_dataset):
        method, blocks = finding.method, list[Block]()
        answered = [
            answers
            for answers in by_dataset
            if any(row["verdict"] for row in answers.rows.get(method, {}).values())
        ]
        answered.sort(key=lambda answers: answers.further)
        for answers in answered:
            scenes = list(_scenes(source, answers, method))
            pictures = list(comparisons(source, answers, method))
            blocks += broken.pictures(source, answers, method)
            if answers is answered[0]:
                blocks += [*scenes, *pictures]
            elif answers.further and scenes:
                blocks.append(Fold(f"On {answers.place}", [*scenes, *pictures]))
            else:
                blocks += scenes
                if pictures:
                    blocks.append(Fold(f"Worst and best frames on {answers.place}", pictures))
        yield Section(finding.section, method, blocks or [Remarks([])], str(finding))


def _scenes(source: Source, answers: Answers, method: str) -> Iterator[Figure]:
    result = source.query(_SQL, dataset=answers.dataset, method=method)
    panels = [
        _panel(source, answers, row, rows)
        for question, rows in result.by("question").items()
        if (row := answers.rows[method][question, None])["verdict"]
    ]
    if panels:
        yield plate(
            file_stem("scenes", answers.dataset, method),
            f"{source.label(method)} on {answers.place}: the gain in each scene",
            f"The mean change of each scene's frames from {source.baseline_name}. Blue is better, "
            "and orange is worse.",
            result.sql,
            source.caveat(result),
            [Strip(panels)],
        )


def _panel(source: Source, answers: Answers, row: Row, scenes: list[Row]) -> Panel:
    column = answers.columns[row["question"], None]
    figures = "; ".join(filter(None, [change(row), median(row)]))
    reason = row["reason"][0].upper() + row["reason"][1:]
    against = "" if source.baseline == "blur" else f", against {source.baseline_name}"
    note = f"{column.metric}{against}: {figures}. {reason}."
    if row["verdict"] == "helps" and row["recovered"] is not None:
        note += f" That is {number(row['recovered'], '.0%')} of what the sharp frames gain."
    spec = f"+.{decimals(row['decimals'], max(abs(scene['mean']) for scene in scenes))}f"
    return scene_bars(scenes, spec, f"{column.title}: {stated(row)}", note)
