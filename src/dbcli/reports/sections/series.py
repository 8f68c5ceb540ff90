"""Labels that count up, such as a training run's epochs, as a curve at each question."""

from dbcli.reports.content import Block, Section, file_stem, visible
from dbcli.reports.drawing.curves import series_curves
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import Strip
from dbcli.reports.source import Source

_SQL = """select answers.*, step
from answers join method_series using (study, method)
where study = $study and stored_dataset = $dataset and baseline = $baseline and series = $series
    and value is not null
order by question_order(question), tracker nulls first, step"""


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for series, members in source.series.items():
        name = f"{source.label(members[0]['method'])} to {source.label(members[-1]['method'])}"
        baseline = source.label(source.baseline)
        for dataset in source.datasets:
            result = source.query(_SQL, dataset=dataset, series=series)
            if not result.rows:
                continue
            by_metric = {source.metric_label(m): rows for m, rows in result.by("metric").items()}
            figure = plate(
                file_stem("series", dataset, series),
                f"{name} on {source.dataset_label(dataset)}",
                f"Each one's mean score, marked with its answer against {source.baseline_name}. "
                "The best of many is partly luck: to report it, score it on other data.",
                result.sql,
                source.caveat(result),
                [Strip([series_curves(by_metric, visible(series), baseline)])],
            )
            blocks.append(figure)
    return Section("series", "Series", blocks)
