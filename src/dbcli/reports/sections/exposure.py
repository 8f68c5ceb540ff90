"""When does it pay? Each question against the exposure, and against how blurred the input is."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean

from dbcli.reports.cells import Column, laid_out, number
from dbcli.reports.content import Block, Cell, Section, Table, file_stem, visible
from dbcli.reports.drawing.canvas import drawn
from dbcli.reports.drawing.sweeps import Panel, Point, curves
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SETS = "from exposure_lists where study = $study order by all"
_OF_SET = "where study = $study and dataset = $dataset"
_LEAST = f"""from least_exposures
{_OF_SET} and baseline = $baseline
order by question_order(question), tracker nulls first, method = 'sharp', method"""
_CURVES = f"""select c.* exclude (effect, verdict, scope), a.effect, a.verdict, a.scope
from exposure_curves as c
left join (
    select study, stored_dataset, method, metric, effect, verdict, scope
    from answers where baseline = $baseline
) as a using (study, stored_dataset, method, metric)
{_OF_SET}
order by question_order(question), tracker nulls first, metric, method, exposure_ms"""
# All methods of a band have the same frames.
_BY_BLUR = f"""select * replace (
    value - max(value) filter (where method = $baseline) over (partition by metric, band) as change
)
from gain_by_blur
{_OF_SET} and axis = $axis
order by question_order(question), metric, method, band"""

_COLUMNS = (
    Column("Question", ["{title}"]),
    Column("Method", ["{label}"]),
    Column(
        "Least exposure",
        ["{least_exposure_ms:g} ms", "blur of {blur_px:.1f} px"],
        "The shortest exposure at which the answer is that it helps.",
        Cell("none", tone="missing"),
    ),
    Column("Finding", ["{finding}"]),
)
#: For each axis of `gain_by_blur`: the figure's subject, its label and what that means.
_AXES = {
    "input_psnr": (
        "blur",
        "PSNR of the input (dB): more blur →",
        "the input's PSNR, which falls with more blur, and also with noise and fine texture",
    ),
    "blur_px": (
        "blur length",
        "Blur length (px)",
        "how far the median pixel travels during the exposure, over all exposures",
    ),
    "motion_px": (
        "motion",
        "Motion (px per frame)",
        "how far the median pixel moves from frame to frame, by optical flow; at one exposure the "
        "blur grows with that. Frames without reliable flow, which include the most blurred, are "
        "left out",
    ),
}


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for row in source.query(_SETS).rows:
        name, exposures = row["named_as"], row["exposures"]
        if len(exposures) > 1:
            blocks += [*_least(source, name), *_sweep(source, name, exposures)]
            blocks += _by_blur(source, name, "blur_px")
        if 0 in exposures:
            blocks += _by_blur(source, name, "motion_px")
    for name in (name for name, row in source.datasets.items() if row["kind"] == "pairs"):
        blocks += _by_blur(source, name, "input_psnr")
    intro = (
        "With little blur there is little to gain, and with very much a method may no longer "
        "restore it. A longer exposure or a faster camera gives more."
    )
    return Section("exposure", "When does it pay?", blocks, intro)


def _least(source: Source, dataset: str) -> Iterator[Table]:
    result = source.query(_LEAST, dataset=dataset)
    answered = [r for r in result.rows if r["helps_ms"] + r["hurts_ms"] + r["inconclusive_ms"]]
    answered = [row for row in answered if source.shown([row["method"]])]
    if not answered:
        return
    shown = [r | {"title": _title(r), "label": source.label(r["method"])} for r in answered]
    caption = f"Each exposure has its own answer, against {source.baseline_name}{_scope(answered)}."
    title = f"The least exposure at which a method helps on {source.dataset_name(dataset)}"
    stem = file_stem("least-exposure", dataset)
    yield Table(stem, title, caption, result.sql, result.data, *laid_out(_COLUMNS, shown))


def _sweep(source: Source, dataset: str, exposures: Sequence[float]) -> Iterator[Block]:
    result = source.query(_CURVES, dataset=dataset)
    if not result.rows:
        return
    lengths = {row["exposure_ms"]: row["blur_px"] for row in result.rows}
    ticks = {ms: f"{ms:g}\n{number(lengths.get(ms), '.1f')}" for ms in exposures}
    panels = []
    for rows in result.by("metric").values():
        known = {(row["method"], row["exposure_ms"]): row for row in rows}
        points = [
            Point(method, ms, *map(known.get((method, ms), {}).get, ("value", "effect", "verdict")))
            for method in dict.fromkeys(row["method"] for row in rows)
            for ms in exposures
        ]
        panels.append(Panel(_title(rows[0]), _metric(source, rows[0]), points))
    caption = (
        "Above, each question's metric as a mean over all frames. Below, the answer's "
        f"change from {source.baseline_name}, marked with the answer"
        f"{_scope(result.rows)}. The blur length is how far the median pixel travels during the "
        "exposure, in the median frame. Sharp frames have no PSNR, and a line breaks where a "
        "result is missing or a tracker is lost."
        + " At 0 ms the frames are as recorded."
        * (0 in exposures)
    )
    draw = partial(
        curves,
        methods=_labels(source, result.distinct("method")),
        x_label="Exposure (ms), over blur length (px)",
        baseline=source.baseline,
        ticks=ticks,
    )
    title = f"Each question against the exposure on {source.dataset_name(dataset)}"
    stem, draws = file_stem("exposure", dataset), (partial(draw, panel=p) for p in panels)
    yield drawn(stem, title, caption, result.sql, source.caveat(result), *draws)


def _by_blur(source: Source, dataset: str, axis: str) -> Iterator[Block]:
    result, (subject, x_label, meaning) = (
        source.query(_BY_BLUR, dataset=dataset, axis=axis),
        _AXES[axis],
    )
    panels = [
        Panel(
            _title(rows[0]),
            _metric(source, rows[0]),
            [Point(r["method"], r["blur"], r["value"], r["change"]) for r in rows],
        )
        for rows in result.by("metric").values()
        if any(row["band"] > 1 for row in rows)
    ]
    if not panels:
        return
    sizes = [row["n_frames"] for row in result.rows]
    caption = (
        f"The frames are sorted into bands by {meaning}. Each point is the mean over a band of "
        f"about {round(fmean(sizes)):,}. Frames of one scene are alike, so this is no test."
    )
    methods = _labels(source, result.distinct("method"))
    draw = partial(curves, methods=methods, x_label=x_label, baseline=source.baseline)
    draws = (partial(draw, panel=panel, falling=axis == "input_psnr") for panel in panels)
    title = f"Each question against each frame's {subject} on {source.dataset_name(dataset)}"
    stem = file_stem(subject.replace(" ", "-"), dataset)
    yield drawn(stem, title, caption, result.sql, source.caveat(result), *draws)


def _title(row: Row) -> str:
    tracker = f" with {visible(row['tracker'])}" if row.get("tracker") else ""
    return row["question"].capitalize() + tracker


def _metric(source: Source, row: Row) -> str:
    if row.get("tracker") and row["metric"].endswith("_ate_rmse_m"):
        return "ATE (m), lower is better"
    return source.metric_label(row["metric"])


def _labels(source: Source, methods: Iterable[str]) -> dict[str, str]:
    """The yardsticks come first. Built-in methods are drawn where the user has none."""
    listed = sorted(source.shown(methods), key=source.order)
    yardsticks = [method for method in listed if method in ("blur", "sharp")]
    users = [method for method in listed if source.is_own(method)]
    return {method: source.label(method) for method in (*yardsticks, *(users or listed))}


def _scope(rows: Iterable[Row]) -> str:
    return ", on these recordings only" * any(row["scope"] == "recordings" for row in rows)
