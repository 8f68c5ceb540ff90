"""Absolute scores, methods by data sets. Each protocol has a table of its own."""

from collections import defaultdict
from collections.abc import Iterator

from dbcli.reports.content import Block, Fold, Section, Table
from dbcli.reports.conventions import VARIANTS, convention, defined
from dbcli.reports.score_grid import ScoreGrid
from dbcli.reports.source import QueryResult, Source
from dbcli.warehouse.reader import Row

_SQL = """from leaderboard
where study = $study and stage = $stage
order by dataset, metric_order, method"""
_SUBJECTS = {
    "restoration": "pixel scores",
    "rgb": "RGB scores",
    "pixels": "pixel scores behind the answers",
    "features": "feature scores",
    "odometry": "trajectory scores",
    "two_view": "matches between two frames",
    "tracking": "step accuracy",
}

RowsByColumn = dict[tuple[str, str], list[Row]]


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for table in _tables(source):
        blocks.append(Fold(table.title, [table]) if blocks else table)
    return Section("leaderboard", "Leaderboard", blocks)


def _tables(source: Source) -> Iterator[Table]:
    """The first is `scores`. It has the user's methods and, as is customary, whole RGB frames."""
    stages = [stage for stage in source.stages_run if stage in _SUBJECTS]
    protocols = {stage: source.settings.stage(stage) for stage in stages}
    stages.sort(
        key=lambda stage: (protocols[stage].view, protocols[stage].sample) != ("rgb", "all")
    )
    results = {
        stage: result for stage in stages if (result := source.query(_SQL, stage=stage)).rows
    }
    with_users = [s for s in results if any(map(source.is_users, results[s].distinct("method")))]
    for place, stage in enumerate(sorted(results, key=lambda stage: stage not in with_users)):
        result = results[stage]
        columns: RowsByColumn = defaultdict(list)
        for row in (row for name in source.datasets for row in result.by("dataset").get(name, ())):
            columns[row["dataset"], row["metric"]].append(row)
        name, subject = f"scores_{stage}" if place else "scores", _SUBJECTS[stage]
        shown, remarks = _customary(source, columns)
        yield _table(source, stage, result, shown, name, subject, remarks)
        if len(shown) < len(columns):
            subject += " in every convention"
            yield _table(source, stage, result, columns, f"{name}_conventions", subject, [])


def _customary(source: Source, columns: RowsByColumn) -> tuple[RowsByColumn, list[str]]:
    """Of all PSNRs and SSIMs, each data set keeps one. The remarks say whose they are."""
    conventions = {
        dataset: convention(
            source, dataset, [metric for name, metric in columns if name == dataset]
        )
        for dataset in dict.fromkeys(dataset for dataset, _ in columns)
    }
    shown = {
        (dataset, metric): rows
        for (dataset, metric), rows in columns.items()
        if metric not in VARIANTS or metric in conventions[dataset].metrics
    }
    return shown, [chosen.remark for chosen in conventions.values()]


def _table(
    source: Source,
    stage: str,
    result: QueryResult,
    columns: RowsByColumn,
    name: str,
    subject: str,
    remarks: list[str],
) -> Table:
    grid = ScoreGrid(source, source.in_order(source.shown(result.distinct("method"))), columns)
    rows, seeded = grid.rows(), any(m.startswith(("random", "placebo")) for m in grid.methods)
    datasets = result.distinct("dataset")
    kinds = {source.datasets[dataset]["kind"] == "pairs" for dataset in datasets}
    only = datasets[0] if len(kinds) == 1 else None
    caption = [
        f"Means over {source.protocol(stage, only, grid.methods)}.",
        grid.sizes(),
        source.exposure(datasets),
        f"Matching: {source.matching}." if stage == "features" else "",
        *remarks,
        defined(source, (metric for _, metric in columns)),
        "Seeds are averaged within each item." if seeded else "",
    ]
    return Table(
        name,
        f"Leaderboard: {subject}",
        " ".join(filter(None, caption)),
        result.sql,
        result.data,
        grid.header(),
        rows,
        list(grid.footnotes(rows)),
    )
