"""`dbcli report --table`: one LaTeX table of chosen methods, data sets and metrics."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from dbcli.errors import UserError
from dbcli.manifests.study import QUESTION_STAGES, STAGES
from dbcli.messages import listing, say, suggestion
from dbcli.quality import run_checks
from dbcli.reports.content import Standing, Table, file_stem, visible
from dbcli.reports.conventions import VARIANTS, convention, defined
from dbcli.reports.folder import replace_file
from dbcli.reports.forms.latex import latex_table
from dbcli.reports.score_grid import ScoreGrid
from dbcli.reports.sections import checks
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

#: Among the metrics, it stands for each data set's own PSNR and SSIM.
CUSTOMARY = "customary"

#: One data set's rows of `compared_scores`, by metric.
Scored = dict[str, list[Row]]


@dataclass(frozen=True)
class Choice:
    """As the user typed them, in the table's order. What is empty gets a default."""

    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    metrics: Sequence[str] = ()


def write_table(
    warehouse: str | Path | None, file: Path, study: str | None, choice: Choice
) -> Standing:
    _refuse_to_replace(file)
    with closing(Source.open(warehouse, study)) as source:
        table = chosen_table(source, choice, file_stem(file.stem))
        standing = checks.standing(source, run_checks(source, source.study))
    text = latex_table(table, standing.caveat)
    replace_file(file, f"{_seal(text)}\n{text}".encode())
    return standing


def chosen_table(source: Source, choice: Choice, name: str) -> Table:
    datasets = _known(choice.datasets, source.datasets, "data set", source) or [*source.datasets]
    metrics = _known(choice.metrics, [*source.metrics, CUSTOMARY], "metric", source)
    methods = _known(choice.methods, source.methods, "method", source) or _usual_methods(source)
    marks = {f"method_{place}": method for place, method in enumerate(methods)}
    result = source.query(
        f"from compared_scores([{', '.join(f'${mark}' for mark in marks)}])\n"
        "where study = $study order by all",
        **marks,
    )
    columns: dict[tuple[str, str], list[Row]] = {}
    remarks: list[str] = []
    for dataset in datasets:
        scored = _one_stage_each(result.by("dataset").get(dataset, []))
        telling = _telling(scored)
        own = convention(source, dataset, telling)
        wanted = [
            each
            for metric in metrics or [CUSTOMARY, *_usual_metrics(source, dataset, telling)]
            for each in (own.metrics if metric == CUSTOMARY else [metric])
        ]
        columns |= {(dataset, metric): scored[metric] for metric in wanted if metric in scored}
        remarks += [own.remark] * (set(own.metrics) <= set(wanted))
    _refuse_empty(source, columns, datasets if choice.datasets else [], metrics)
    grid = ScoreGrid(source, methods, columns)
    rows, shown = grid.rows(), list(dict.fromkeys(metric for _, metric in columns))
    notes = [
        *grid.footnotes(rows),
        defined(source, shown),
        *(_meaning(source, metric) for metric in shown if metric not in VARIANTS),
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
        list(filter(None, notes)),
    )


def _known(typed: Sequence[str], known: Collection[str], noun: str, source: Source) -> list[str]:
    """A value may list several with commas, unless it is a name itself."""
    names = [
        name.strip() for each in typed for name in ([each] if each in known else each.split(","))
    ]
    for name in (name for name in names if name and name not in known):
        raise UserError(
            f"The study {source.study} has no {noun} '{visible(name)}'; {suggestion(name, known)}"
        )
    return list(dict.fromkeys(filter(None, names)))


def _usual_methods(source: Source) -> list[str]:
    """The input and the user's methods. Without any, the built-in ones that get an answer."""
    if own := [method for method, row in source.methods.items() if row["own"]]:
        return ["blur", *own]
    stages = sorted(source.stages_run, key=lambda stage: stage not in QUESTION_STAGES)
    listed = source.settings.stage(stages[0]).methods if stages else ()
    return source.in_order({"blur", *listed} - {"placebo"}) or ["blur"]


def _usual_metrics(source: Source, dataset: str, scored: Scored) -> list[str]:
    """LPIPS, the measures of the geometric answers, and each tracker's ATE with one detector."""
    sql = "from question_metrics where study = $study and dataset = $dataset"
    answers = {row["question"]: row["metric"] for row in source.query(sql, dataset=dataset).rows}
    first, *others = source.settings.features.detectors
    ates = [
        metric
        for metric, row in source.metrics.items()
        if row["quantity"] == "ate_rmse_m" and row["detector"] not in others
    ]
    matches = answers["matches"] if answers["matches"] in scored else f"{first}_inliers"
    return [m for m in ("lpips_rgb", matches, answers["trajectory"], *sorted(ates)) if m in scored]


def _telling(scored: Scored) -> Scored:
    """Without the metrics that only `blur` and `sharp` have, unless there are no others."""
    return {
        metric: rows
        for metric, rows in scored.items()
        if any(row["method"] not in ("blur", "sharp") for row in rows)
    } or scored


def _one_stage_each(rows: Sequence[Row]) -> Scored:
    """Stages differ in their frames and views, so a column never mixes two."""
    by_stage: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        by_stage[row["metric"], row["stage"]].append(row)

    def merit(own: list[Row]) -> tuple[int, int, int]:
        return len(own), max(row["n_frames"] for row in own), -STAGES.index(own[0]["stage"])

    return {own[0]["metric"]: own for own in sorted(by_stage.values(), key=merit)}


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


def _meaning(source: Source, metric: str) -> str:
    label, description = (source.metrics[metric][key] for key in ("label", "description"))
    owner = label.partition(" ")[0] if source.metrics[metric]["detector"] else ""
    return f"{label}: {description.removeprefix(f'{label}:').removeprefix(owner).strip()}"


def _protocols(source: Source, grid: ScoreGrid) -> Iterator[str]:
    """What each column was measured on."""
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for (dataset, metric), rows in grid.columns.items():
        protocol = source.protocol(rows[0]["stage"], dataset, grid.methods)
        labels[protocol][source.metrics[metric]["label"]] = None
    for protocol, own in labels.items():
        yield f"{', '.join(own)}: on {protocol}."
    yield source.exposure({dataset for dataset, _ in grid.columns})


def _seal(text: str) -> str:
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    return f"% Written by dbcli report --table, which replaces it only while unedited ({digest})."


def _refuse_to_replace(file: Path) -> None:
    """A slip of the name must not cost the user their paper."""
    if file.suffix.lower() != ".tex" or file.is_dir():
        raise UserError(f"--table writes one LaTeX file, which {file} is not; name one in .tex.")
    if file.exists():
        first, _, rest = file.read_text(encoding="utf-8", errors="replace").partition("\n")
        if (first or rest) and first != _seal(rest):
            raise UserError(
                f"{file} was not written by dbcli, or was edited since; move it away, or give "
                "--table another file."
            )
