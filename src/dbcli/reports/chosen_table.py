"""`dbcli report --table`: one table of chosen methods, data sets and metrics."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from dbcli.errors import UserError
from dbcli.manifests.study import QUESTION_STAGES, STAGES
from dbcli.messages import listing, say
from dbcli.quality import run_checks
from dbcli.reports.about import About
from dbcli.reports.confirmed import Confirmed
from dbcli.reports.content import Standing, Table, file_stem, visible
from dbcli.reports.conventions import VARIANTS, convention, defined
from dbcli.reports.forms.latex import latex_table
from dbcli.reports.forms.markdown import markdown_table
from dbcli.reports.score_grid import ScoreGrid
from dbcli.reports.sealed import refuse_to_replace, write_sealed
from dbcli.reports.sections import checks
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

#: Among the metrics, it stands for each data set's own PSNR and SSIM.
CUSTOMARY = "customary"
_FORMS = {".tex": latex_table, ".md": markdown_table}
_SQL = """from compared_scores($methods)
where study = $study and list_contains($datasets, dataset) order by all"""

#: One data set's rows of `compared_scores`, by metric.
RowsByMetric = dict[str, list[Row]]


@dataclass(frozen=True)
class Choice:
    """As the user typed them, in the table's order. What is empty gets a default."""

    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    metrics: Sequence[str] = ()
    about: Path | None = None


def write_table(
    warehouse: str | Path | None,
    file: Path,
    study: str | None,
    choice: Choice,
    baseline: str | None,
) -> Standing:
    refuse_to_replace(file, "--table", _FORMS)
    with closing(Source.open(warehouse, study)) as source:
        table = chosen_table(source, choice, file_stem(file.stem), baseline)
        standing = checks.standing(source, run_checks(source, source.study))
    write_sealed(file, _FORMS[file.suffix.lower()](table, standing.caveat(table.data)).encode())
    return standing


def chosen_table(source: Source, choice: Choice, name: str, baseline: str | None = None) -> Table:
    """With a `baseline`, it marks the differences from that which the rule confirms."""
    source.set_baseline(baseline or "blur")
    about = About.read(source, choice.about)
    datasets = source.known(choice.datasets, source.datasets, "data set") or [*source.datasets]
    metrics = source.known(choice.metrics, [*source.metrics, CUSTOMARY], "metric")
    methods = source.known(choice.methods, source.methods, "method") or usual_methods(about)
    if baseline and baseline not in methods:
        methods.insert(0, baseline)
    result = source.query(_SQL, methods=methods, datasets=datasets)
    columns: dict[tuple[str, str], list[Row]] = {}
    remarks: list[str] = []
    for dataset in datasets:
        scored = _best_stage_of_each_metric(result.by("dataset").get(dataset, []))
        with_method_scores = _metrics_with_method_scores(scored)
        customary = convention(source, dataset, with_method_scores)
        wanted = [
            expanded
            for metric in metrics or [CUSTOMARY, *_usual_metrics(source, with_method_scores)]
            for expanded in (customary.metrics if metric == CUSTOMARY else [metric])
        ]
        columns |= {(dataset, metric): scored[metric] for metric in wanted if metric in scored}
        if set(customary.metrics) <= set(wanted):
            remarks.append(customary.remark)
    _refuse_empty(source, columns, datasets if choice.datasets else [], metrics)
    confirmed = Confirmed(source, columns)
    grid = ScoreGrid(source, methods, columns, about, confirmed.marks() if baseline else {})
    rows, shown = grid.rows(), list(dict.fromkeys(metric for _, metric in columns))
    notes = [
        *grid.footnotes(rows),
        *(confirmed.footnotes(about.name(baseline).text) if baseline else ()),
        defined(source, shown),
        *_meanings(source, [metric for metric in shown if metric not in VARIANTS]),
        *_protocols(source, grid),
    ]
    return Table(
        name,
        "Mean scores",
        " ".join(filter(None, [grid.sizes(), *remarks])),
        result.sql,
        result.data,
        grid.header(),
        rows,
        [" ".join(filter(None, notes))],
    )


def usual_methods(about: About) -> list[str]:
    """The input and the user's methods, in the file's order. Else the built-in ones that answer."""
    source = about.source
    if users := [method for method, row in source.methods.items() if row["own"]]:
        described = [method for method in about.rows if method in users]
        return list(dict.fromkeys(["blur", *described, *source.shown(users)]))
    stages = sorted(source.stages_run, key=lambda stage: stage not in QUESTION_STAGES)
    listed = source.settings.stage(stages[0]).methods if stages else ()
    return source.in_order({"blur", *listed} - {"placebo"}) or ["blur"]


def _usual_metrics(source: Source, scored: RowsByMetric) -> list[str]:
    """Beside PSNR and SSIM, all that was run and that a leaderboard lists, and each ATE."""
    return [
        metric
        for metric, row in source.metrics.items()
        if metric in scored
        and metric not in VARIANTS
        and (row["leaderboard_place"] is not None or row["quantity"] == "ate_rmse_m")
    ]


def _metrics_with_method_scores(scored: RowsByMetric) -> RowsByMetric:
    """Without the metrics that only `blur` and `sharp` have, unless there are no others."""
    return {
        metric: rows
        for metric, rows in scored.items()
        if any(row["method"] not in ("blur", "sharp") for row in rows)
    } or scored


def _best_stage_of_each_metric(rows: Sequence[Row]) -> RowsByMetric:
    """Stages differ in their frames and views, so a column never mixes two."""
    by_stage: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        by_stage[row["metric"], row["stage"]].append(row)

    def merit(of_stage: list[Row]) -> tuple[int, int, bool, int]:
        stage, n_frames = of_stage[0]["stage"], max(row["n_frames"] for row in of_stage)
        return len(of_stage), n_frames, stage in QUESTION_STAGES, -STAGES.index(stage)

    return {of_stage[0]["metric"]: of_stage for of_stage in sorted(by_stage.values(), key=merit)}


def _refuse_empty(
    source: Source,
    columns: Collection[tuple[str, str]],
    datasets: Sequence[str],
    metrics: Sequence[str],
) -> None:
    """A metric may be lacking on some data sets, as ATE is on pairs, but not on all."""
    remedy = "`dbcli sql 'from scores'` lists the scores that there are."
    if lacking := set(metrics) - {CUSTOMARY, *(metric for _, metric in columns)}:
        raise UserError(f"The chosen methods and data sets have no {listing(lacking)}; {remedy}")
    if lacking := set(datasets) - {dataset for dataset, _ in columns}:
        raise UserError(f"The chosen methods have no such score on {listing(lacking)}; {remedy}")
    if not columns:
        raise UserError(f"The study {source.study} has no scores for this table yet; {remedy}")
    for dataset in dict.fromkeys(dataset for dataset, _ in columns):
        if lacking := {m for m in metrics if m != CUSTOMARY and (dataset, m) not in columns}:
            say(f"{visible(dataset)} has no {listing(lacking)}, and so no such column.")


def _meanings(source: Source, metrics: Sequence[str]) -> Iterator[str]:
    """A quantity that several matchers give is defined once."""
    labels: dict[str, list[str]] = defaultdict(list)
    for metric in metrics:
        label, description = (source.metrics[metric][key] or "" for key in ("label", "description"))
        owner = label.partition(" ")[0] if source.metrics[metric]["detector"] else ""
        labels[description.removeprefix(f"{label}:").removeprefix(owner).strip()].append(label)
    return (f"{', '.join(names)}: {meaning}" for meaning, names in labels.items() if meaning)


def _protocols(source: Source, grid: ScoreGrid) -> Iterator[str]:
    """What each column was measured on."""
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for (dataset, metric), rows in grid.columns.items():
        protocol = source.protocol(rows[0]["stage"], dataset, grid.methods)
        labels[protocol][source.metrics[metric]["label"]] = None
    for protocol, names in labels.items():
        yield f"{', '.join(names) if len(labels) > 1 else 'All scores'}: on {protocol}."
    yield source.exposure({dataset for dataset, _ in grid.columns})
