"""A grid of methods by endpoints for each data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters

from dbcli.reports.cells import MISSING, decimals, number
from dbcli.reports.changes import effect, surprise
from dbcli.reports.content import Block, Cell, Fold, Heading, Remarks, Section, Table, file_stem
from dbcli.reports.conventions import defined
from dbcli.reports.questions import all_answers, stated
from dbcli.reports.source import QueryResult, Source
from dbcli.warehouse.catalog import literal
from dbcli.warehouse.reader import Row

NO_LPIPS = (
    "LPIPS was not computed. It needs the extra learned, AlexNet's weights "
    "(DBCLI_LPIPS_WEIGHTS) and the measure lpips in the study."
)
_NO_VERDICT = "no verdict"
DISTINCT_INLIERS = "q_distinct is q_norm counting each reference keypoint once."
_SQL = """select verdicts.*, restore_ms, device, timed_on, unit, decimals
from verdicts join metrics using (metric) left join method_times using (study, dataset, method)
where study = $study and dataset = $dataset{only}
order by method, endpoint_order"""
_SCORED = "from scored_stages where study = $study and dataset = $dataset"
#: `verdicts` holds only the rows against the blurred input.
_SQL_AGAINST = """select endpoint_evidence.*, restore_ms, device, timed_on, unit, decimals
from endpoint_evidence semi join verdicts using (study, stage, dataset, metric)
join metrics using (metric) left join method_times using (study, dataset, method)
where study = $study and dataset = $dataset and baseline = $baseline
order by method, endpoint_order"""


@dataclass(frozen=True)
class VerdictGrid:
    """One data set's verdicts."""

    dataset: str
    result: QueryResult
    #: Each method's rows by metric, in the report's order. An absent method has none.
    cells: dict[str, dict[str, Row]]
    #: Each endpoint's heading by metric, in order.
    endpoints: dict[str, str]
    #: The as-printed methods whose corrected form is here too, and stands for them.
    twins: list[str]


def grids(source: Source) -> list[VerdictGrid]:
    with_verdicts = []
    for dataset in source.datasets:
        sql = _SQL.format(only="") if source.baseline == "blur" else _SQL_AGAINST
        result = source.query(sql, dataset=dataset)
        absent = [method for where, method in source.absent if where == dataset]
        methods = source.in_order([*result.distinct("method"), *absent])
        cells = {m: {r["metric"]: r for r in result.rows if r["method"] == m} for m in methods}
        ordered = sorted(result.rows, key=lambda row: row["endpoint_order"])
        if ordered:
            endpoints = {row["metric"]: _heading(row) for row in ordered}
            with_verdicts.append(
                VerdictGrid(dataset, result, cells, endpoints, source.twins(methods))
            )
    return with_verdicts


def section(source: Source) -> Section:
    blocks: list[Block] = []
    made, answered = grids(source), any(answers.answered for answers in all_answers(source))
    for grid in made:
        twins = grid.twins
        table = _table(source, grid, [m for m in grid.cells if m not in twins], "verdicts")
        blocks.append(Fold(table.title, [table]) if answered else table)
        if twins:
            title = f"{source.dataset_label(grid.dataset)}: the estimators as the paper prints them"
            blocks.append(Fold(title, [_table(source, grid, twins, "verdicts_printed")]))
    if lacking := [name for name in source.datasets if name not in {g.dataset for g in made}]:
        blocks.append(Remarks([_no_verdicts(source, lacking)]))
    intro = (
        f"The same rule at every measure, against {source.baseline_name}. Each cell keeps its own "
        f"{source.settings.statistics.alpha * 100:g}%, so some of many are wrong by chance."
    )
    return Section("verdicts", "Every measure", blocks, intro)


def _no_verdicts(source: Source, datasets: Sequence[str]) -> str:
    return (
        f"No verdicts yet for {', '.join(map(source.dataset_label, datasets))}. They come from the "
        "stages restoration, features, odometry, pixels, two_view and tracking."
    )


def timing(cells: dict[str, Row]) -> Cell:
    row = next(iter(cells.values()), None)
    if row is None or row["restore_ms"] is None:
        return Cell("not timed", tone="missing") if row else Cell()
    spec = ",.0f" if row["restore_ms"] >= 10 else ".1f"
    cropped = ["on a crop"] if row["timed_on"].endswith("crop") else []
    return Cell(f"{number(row['restore_ms'], spec)} ms", (row["device"], *cropped))


def _heading(row: Row) -> str:
    return f"Δ{row['endpoint']}" + (f" ({row['unit']})" if row["unit"] else "")


def _table(source: Source, grid: VerdictGrid, methods: Sequence[str], prefix: str) -> Table:
    shown = [row for method in methods for row in grid.cells[method].values()]
    reasons = dict.fromkeys(row["reason"] for row in shown if row["verdict"] == "inconclusive")
    letters = dict(zip(sorted(reasons), ascii_letters, strict=False))
    scored = source.query(_SCORED, dataset=grid.dataset).rows
    elsewhere = {
        (row["method"], row["metric"]): Cell(
            _NO_VERDICT, (f"scored in {row['stages']}",), "missing"
        )
        for row in scored
    }
    by_metric, rows = grid.result.by("metric"), []
    sizes = {metric: max(row["n_items"] for row in by_metric[metric]) for metric in by_metric}
    for method in methods:
        verdicts = grid.cells[method]
        blank = MISSING if verdicts else Cell("absent", tone="missing")
        cells = [
            _cell(verdicts[m], letters, sizes[m])
            if m in verdicts
            else elsewhere.get((method, m), blank)
            for m in grid.endpoints
        ]
        name, *settings = source.label_parts(method)
        rows.append([Cell(name, tuple(settings)), timing(verdicts), *cells])
    label, names = source.dataset_label(grid.dataset), ", ".join(map(literal, grid.twins))
    only = f"\n    and method {'in' if methods == grid.twins else 'not in'} ({names})"
    result = source.query(_SQL.format(only=only), dataset=grid.dataset) if names else grid.result
    return Table(
        file_stem(prefix, grid.dataset),
        f"Verdicts on {label}"
        + (", with the estimators as printed" if methods == grid.twins else ""),
        _caption(source, grid.dataset, shown),
        result.sql,
        result.data,
        [Heading("Method"), Heading("Time"), *map(Heading, grid.endpoints.values())],
        rows,
        _footnotes(source, grid, shown, letters, {cell.text for row in rows for cell in row}),
        stacked=True,
    )


def _fewer_items(source: Source, grid: VerdictGrid) -> str:
    """Names the endpoints that no method was scored at on all of the data set's items."""
    total, by_size = source.datasets[grid.dataset]["n_items"], dict[int, list[str]]()
    for rows in grid.result.by("metric").values():
        if (size := max(row["n_items"] for row in rows)) < total:
            by_size.setdefault(size, []).append(rows[0]["endpoint"])
    return " ".join(
        f"On {size:,} of the {total:,} items: {', '.join(names)}."
        for size, names in by_size.items()
    )


def _cell(row: Row, letters: dict[str, str], most_items: int) -> Cell:
    mean, ends = effect(row)
    if row["verdict"] == "inconclusive":
        mean += f" ({letters[row['reason']]})"
    limits = []
    if row["mde"] is not None and not row.get("significant"):
        limits.append("MDE " + number(row["mde"], f".{decimals(row['decimals'], row['mde'])}f"))
    if row["groups_needed"] is not None and not row.get("significant"):
        limits.append(f"n ≈ {number(row['groups_needed'], ',.0f')}")
    fewer = f"on {row['n_items']:,} of {most_items:,} items" if row["n_items"] < most_items else ""
    notes = (mean, *ends, *filter(None, [surprise(row), ", ".join(limits), fewer]))
    return Cell(stated(row), notes, row["verdict"])


def _caption(source: Source, dataset: str, shown: Sequence[Row]) -> str:
    stages = [stage for stage in source.stages_run if any(r["stage"] == stage for r in shown)]
    protocols, methods = "", {row["method"] for row in shown}
    for stage in stages:
        endpoints = ", ".join(
            dict.fromkeys(row["endpoint"] for row in shown if row["stage"] == stage)
        )
        matching = f" ({source.matching})" if stage == "features" else ""
        protocols += f" {endpoints}{matching}: {source.protocol(stage, dataset, methods)}."
    figure = f"The mean change from {source.baseline_name}"
    if any(row["scope"] == "scenes" for row in shown):
        figure = f"The median group's change from {source.baseline_name}, with its interval"
    return (
        f"{source.size(dataset)}. {figure}."
        f"{protocols} {defined(source, (row['metric'] for row in shown))} "
        + source.exposure([dataset])
    ).strip()


def _footnotes(
    source: Source,
    grid: VerdictGrid,
    shown: Sequence[Row],
    letters: dict[str, str],
    texts: set[str],
) -> list[str]:
    power = f"{source.settings.statistics.power * 100:g}%"
    timed = ", ".join(sorted({row["timed_on"] for row in shown if row["timed_on"]}))
    reasons = "; ".join(f"({letter}) {reason}" for reason, letter in letters.items())
    fewer, metrics = _fewer_items(source, grid), [source.metrics[m] for m in grid.endpoints]
    lower = ", ".join(metric["label"] for metric in metrics if metric["direction"] == -1)
    notes = {
        f"Inconclusive because: {reasons}.": letters,
        fewer: fewer,
        "MDE: the least shift of the groups' changes that would get a verdict.": any(
            row["mde"] for row in shown
        ),
        f"n: the groups that would find the observed share with {power} power.": any(
            row["groups_needed"] for row in shown
        ),
        DISTINCT_INLIERS: any(metric["quantity"] == "q_distinct" for metric in metrics),
        f"Lower is better for {lower}.": lower,
        "n/a: not measured for that method.": MISSING.text in texts,
        f"{_NO_VERDICT}: measured, but only in another stage than its column's. The view scores "
        "has the mean.": _NO_VERDICT in texts,
        "An absent method has no outputs for this data set.": not all(grid.cells.values()),
        NO_LPIPS: "psnr" in grid.endpoints and "lpips" not in grid.endpoints,
        f"Times are medians for a {timed.replace(', ', ' or a ')}.": timed,
    }
    lines = [note for note, applies in notes.items() if applies]
    paragraphs = [lines[:1], lines[1:]] if letters else [lines]
    return [" ".join(paragraph) for paragraph in paragraphs if paragraph]
