"""When does it pay? Each question against the exposure, and against how blurred the input is."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from dbcli.reports.cells import Column, laid_out, number
from dbcli.reports.content import Block, Cell, Figure, Section, Table, file_stem, visible
from dbcli.reports.drawing.plates import plate
from dbcli.reports.drawing.plots import Axis
from dbcli.reports.drawing.sweeps import Point, Sweep, curves
from dbcli.reports.marks import Strip
from dbcli.reports.source import QueryResult, Source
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
    sweeps = []
    for rows in result.by("metric").values():
        known = {(row["method"], row["exposure_ms"]): row for row in rows}
        points = [
            Point(method, ms, *map(known.get((method, ms), {}).get, ("value", "effect", "verdict")))
            for method in dict.fromkeys(row["method"] for row in rows)
            for ms in exposures
        ]
        sweeps.append(Sweep(_title(rows[0]), _metric(source, rows[0]), points))
    caption = (
        "Above, each question's metric as a mean over all frames. Below, the answer's "
        f"change from {source.baseline_name}, marked with the answer"
        f"{_scope(result.rows)}. The blur length is how far the median pixel travels during the "
        "exposure, in the median frame. Sharp frames have no PSNR, and a line breaks where a "
        "result is missing or a tracker is lost."
    )
    if 0 in exposures:
        caption += " At 0 ms the frames are as recorded."
    title = f"Each question against the exposure on {source.dataset_name(dataset)}"
    x = Axis("Exposure (ms), over blur length (px)", ticks)
    yield _figure(source, result, file_stem("exposure", dataset), title, caption, sweeps, x)


def _by_blur(source: Source, dataset: str, axis: str) -> Iterator[Block]:
    result = source.query(_BY_BLUR, dataset=dataset, axis=axis)
    subject, x_label, meaning = _AXES[axis]
    sweeps = [
        Sweep(
            _title(rows[0]),
            _metric(source, rows[0]),
            [Point(r["method"], r["blur"], r["value"], r["change"]) for r in rows],
        )
        for rows in result.by("metric").values()
        if any(row["band"] > 1 for row in rows)
    ]
    if not sweeps:
        return
    sizes = [row["n_frames"] for row in result.rows]
    caption = (
        f"The frames are sorted into bands by {meaning}. Each point is the mean over a band of "
        f"about {round(fmean(sizes)):,}. Frames of one scene are alike, so this is no test."
    )
    title = f"Each question against each frame's {subject} on {source.dataset_name(dataset)}"
    stem = file_stem(subject.replace(" ", "-"), dataset)
    x = Axis(x_label, falling=axis == "input_psnr")
    yield _figure(source, result, stem, title, caption, sweeps, x)


def _figure(
    source: Source,
    result: QueryResult,
    stem: str,
    title: str,
    caption: str,
    sweeps: list[Sweep],
    x: Axis,
) -> Figure:
    labels = _labels(source, result.distinct("method"))
    strip = Strip([curves(sweep, labels, x, source.baseline) for sweep in sweeps], separate=True)
    return plate(stem, title, caption, result.sql, source.caveat(result), [strip])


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
    users = [method for method in listed if source.is_users(method)]
    return {method: source.label(method) for method in (*yardsticks, *(users or listed))}


def _scope(rows: Iterable[Row]) -> str:
    return ", on these recordings only" if any(r["scope"] == "recordings" for r in rows) else ""
