"""Absolute scores, methods by data sets. Each protocol has a table of its own."""

from dbcli.reports.cells import MISSING, number
from dbcli.reports.content import Block, Cell, Fold, Heading, Section, Table
from dbcli.reports.source import Result, Source
from dbcli.warehouse.reader import Row

_SQL = """from leaderboard
where study = $study and stage = $stage
order by dataset, metric_order, method"""
_SUBJECTS = {
    "restoration": "pixel scores",
    "rgb": "RGB scores",
    "features": "feature scores",
    "odometry": "trajectory scores",
    "two_view": "matches between two frames",
    "tracking": "step accuracy",
}


def section(source: Source) -> Section:
    """The first table is `scores`: whole RGB frames where all pairs have them, as is customary."""
    stages = [stage for stage in source.stages_run if stage in _SUBJECTS]
    stages.sort(key=lambda stage: (stage, source.settings.stage(stage).sample) != ("rgb", "all"))
    blocks: list[Block] = []
    for stage in stages:
        if (result := source.query(_SQL, stage=stage)).rows:
            table = _table(source, stage, result, f"scores_{stage}" if blocks else "scores")
            blocks.append(Fold(table.title, [table]) if blocks else table)
    return Section("leaderboard", "Leaderboard", blocks)


def _table(source: Source, stage: str, result: Result, name: str) -> Table:
    cells = {(row["method"], row["dataset"], row["metric"]): row for row in result.rows}
    columns = {(row["dataset"], row["metric"]): _heading(source, row) for row in result.rows}
    lossy = source.query("from note_lossy_outputs where study = $study").distinct("method")
    rows = [
        [
            Cell(label, ("(lossy files)",) if method in lossy else ()),
            *(
                Cell("absent", tone="missing")
                if (dataset, method) in source.absent
                else _cell(source, cells.get((method, dataset, metric)))
                for dataset, metric in columns
            ),
        ]
        for method, label in source.labels(result.distinct("method")).items()
    ]
    sizes = {row["dataset"]: row["n_items"] for row in result.rows if row["all_items"]}
    counts = ", ".join(f"{size:,} in {source.dataset_label(name)}" for name, size in sizes.items())
    matching = f" Matching: {source.matching}." if stage == "features" else ""
    aligned = any(source.metrics[metric]["measure"] == "aligned" for _, metric in columns)
    alignment = "Only the aligned columns align" if aligned else "Nothing aligns"
    caption = (
        f"Means over {source.protocol(stage)}. Items scored: {counts}.{matching} "
        + (
            ""
            if stage not in ("restoration", "rgb")
            else f"{alignment} an output to its reference. "
        )
        + "Seeds are averaged within each item."
    )
    footnotes = ["Bold marks the best mean, and is no test."]
    if not all(result.distinct("all_items")):
        footnotes.append("A score with an n is from fewer items, and does not compete.")
    return Table(
        name,
        f"Leaderboard: {_SUBJECTS[stage]}",
        caption,
        result.sql,
        result.data,
        [Heading("Method"), *columns.values()],
        rows,
        footnotes,
    )


def _heading(source: Source, row: Row) -> Heading:
    arrow = "↑" if row["direction"] > 0 else "↓"
    return Heading(f"{row['heading']} {arrow}", True, source.dataset_label(row["dataset"]))


def _cell(source: Source, row: Row | None) -> Cell:
    if row is None:
        return MISSING
    places = source.metrics[row["metric"]]["decimals"]
    notes = () if row["all_items"] else (f"(n = {row['n_items']:,})",)
    return Cell(number(row["mean"], f".{places}f"), notes, "best" if row["best"] else "")
