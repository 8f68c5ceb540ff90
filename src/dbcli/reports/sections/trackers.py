"""The runs of users' trackers, on which their answers to `trajectory` rest."""

from collections.abc import Iterator, Mapping, Sized

from dbcli.reports.cells import Column, laid_out, number
from dbcli.reports.content import Block, Cell, Figure, Heading, Section, Table, file_stem, visible
from dbcli.reports.drawing.charts import run_dots
from dbcli.reports.drawing.curves import paths
from dbcli.reports.drawing.plates import plate
from dbcli.reports.marks import SERIES, Strip
from dbcli.reports.questions import TRACKER_SCORES
from dbcli.reports.source import Source
from dbcli.reports.tracker_paths import aligned_paths

_OF = "where study = $study and dataset = $dataset and tracker = $tracker"
_RUNS = f"""from tracker_runs
{_OF} and lost is not null and not repeated
order by item_id, method, run"""
_TRACKED = f"select distinct item_id from tracker_runs {_OF} and n_poses > 0 order by all"
_PATHS = f"""from tracker_paths
{_OF}
    and list_contains($items, item_id) and list_contains($methods, method)
order by item_id, list_position($methods, method)"""
_TRUTHS = "from ground_truths where dataset = $dataset and list_contains($items, item_id)"
_RECORDINGS = f"select * exclude (ranked) from tracker_recordings {_OF} order by item_id, method"
_WRITTEN = """select item_id, method, metric, label, value
from tracker_values join metrics using (metric)
where study = $study and dataset = $dataset and detector = $tracker and measure = 'tracker_run'
order by item_id, metric, method"""
_MOST_PANELS = 12
_NONE = Cell("–", tone="missing")
_COLUMNS = (
    Column("Recording", ["{item_id}"]),
    Column("Frames", ["{label}"]),
    Column("Lost runs", ["{n_lost:d} of {n_runs:d}"]),
    Column("ATE (m)", ["{ate_rmse_m:.4f}"], otherwise=_NONE),
    Column("RPE (m)", ["{rpe_translation_m:.4f}"], otherwise=_NONE),
    Column("RPE (°)", ["{rpe_rotation_deg:.3f}"], otherwise=_NONE),
    Column("Scale", ["{scale:.3f}"], otherwise=_NONE),
    Column("Flow agreement", ["{flow_agreement:.3f}"], otherwise=_NONE),
    Column("Frames with a pose", ["{posed_share:.0%}"], otherwise=_NONE),
    Column("Coverage", ["{coverage:.0%}"], otherwise=_NONE),
)


def section(source: Source) -> Section:
    sql = "select distinct tracker, dataset from tracker_plan where study = $study order by all"
    blocks = [block for row in source.query(sql).rows for block in _blocks(source, **row)]
    intro = (
        "A run is one pass of your tracker over the input or over a method's outputs. ATE is its "
        "distance from the true path after alignment, and needs a ground truth. Flow agreement "
        "needs none: it is 1 if the poses explain the motion in the input's own frames, and 0 if "
        "not. It cannot see slow drift or a missed loop. A run is lost when it gives no usable "
        "trajectory, or covers under 80% of the seconds that the best run does. It ranks last."
    )
    return Section("trackers", "Your tracker's runs", blocks, intro)


def _blocks(source: Source, tracker: str, dataset: str) -> Iterator[Block]:
    recordings = source.query(_RECORDINGS, tracker=tracker, dataset=dataset)
    methods = sorted(recordings.distinct("method"), key=lambda m: (m != "blur", source.order(m)))
    labels = {method: source.label(method) for method in methods}
    title = f"{visible(tracker)} on {source.dataset_label(dataset)}"
    alignment = ""
    if any(ate is not None for ate in recordings.distinct("ate_rmse_m")):
        scaled = any(recordings.distinct("scaled"))
        alignment = "The alignment fits a scale." if scaled else "The alignment is rigid."
    how = f"{alignment} {source.exposure([dataset])}".strip()
    yield from _run_dots(source, tracker, dataset, labels, title, how)
    yield from _paths(source, tracker, dataset, labels, title, how)
    rows = sorted(recordings.rows, key=lambda row: (row["item_id"], methods.index(row["method"])))
    rows = [row | {"label": labels[row["method"]]} for row in rows]
    causes = {(row["label"], row["why"]): None for row in rows if row["why"]}
    notes = [f"{label}: runs are lost since {why}." for label, why in causes]
    notes += [f"Mind that {misfit}." for misfit in recordings.distinct("misfit") if misfit]
    if pending := sum(row["n_pending"] for row in rows):
        notes.append(f"Runs that are still to be made or scored: {pending:,}.")
    caption = (
        "Medians of the runs that are not lost, and for the shares of all runs. Runs with the very "
        "same poses count as one. Coverage is the share of seconds with a pose. "
    )
    if alignment:
        caption += (
            "RPE is the error from one pose to the next, and scale the factor that fits the true "
            "path best. "
        )
    columns = [c for c in _COLUMNS if any(row[c.fields[0]] is not None for row in rows)]
    yield Table(
        file_stem("recordings", dataset, tracker),
        f"{title}: each recording",
        f"{caption}{how}".strip(),
        recordings.sql,
        recordings.data,
        *laid_out(columns, rows),
        notes,
    )
    yield from _written(source, tracker, dataset, labels, title)


def _written(
    source: Source, tracker: str, dataset: str, labels: Mapping[str, str], title: str
) -> Iterator[Table]:
    """What the command wrote to `{metrics}`, with a column for each method."""
    result = source.query(_WRITTEN, tracker=tracker, dataset=dataset)
    values: dict[tuple[str, str], dict[str, float]] = {}
    for row in result.rows:
        values.setdefault((row["item_id"], row["label"]), {})[row["method"]] = row["value"]
    rows = [
        [
            *(Cell(visible(name)) for name in names),
            *(Cell(number(by_method[m], ".4g")) if m in by_method else _NONE for m in labels),
        ]
        for names, by_method in values.items()
    ]
    if rows:
        yield Table(
            file_stem("figures", dataset, tracker),
            f"{title}: its own figures",
            "Medians of the runs that gave the figure. Nothing checks these against a truth.",
            result.sql,
            result.data,
            [Heading(name) for name in ("Recording", "Figure", *labels.values())],
            rows,
        )


def _run_dots(
    source: Source, tracker: str, dataset: str, labels: Mapping[str, str], title: str, how: str
) -> Iterator[Figure]:
    runs = source.query(_RUNS, tracker=tracker, dataset=dataset)
    by_recording = runs.by("item_id")
    if shown := {visible(item): by_recording[item] for item in list(by_recording)[:_MOST_PANELS]}:
        [column] = runs.distinct("judged_by")
        score, side = ("ATE", "left") if column == "ate_rmse_m" else ("flow agreement", "right")
        panels = [run_dots(i, shown[i], labels, column, TRACKER_SCORES[column]) for i in shown]
        yield plate(
            file_stem("runs", dataset, tracker),
            f"{title}: each run's {score}",
            f"{_first_of(by_recording)}A dot is a run, and further {side} is better. {how}".strip(),
            runs.sql,
            source.caveat(runs),
            [Strip(panels)],
        )


def _paths(
    source: Source, tracker: str, dataset: str, labels: Mapping[str, str], title: str, how: str
) -> Iterator[Figure]:
    tracked = source.query(_TRACKED, tracker=tracker, dataset=dataset).distinct("item_id")
    if not (items := tracked[:_MOST_PANELS]):
        return
    # The input comes first, and built-in methods only where the user's leave a colour over.
    wanted = sorted(source.shown(labels), key=lambda m: (m != "blur", not source.is_users(m)))
    methods = wanted[: len(SERIES)]
    result = source.query(_PATHS, tracker=tracker, dataset=dataset, items=items, methods=methods)
    truths = source.query(_TRUTHS, dataset=dataset, items=items).rows
    true_poses = {row["item_id"]: row["poses"] for row in truths}
    by_title = {
        visible(item): aligned_paths(runs, true_poses.get(item) if runs[0]["time_s"] else None)
        for item, runs in result.by("item_id").items()
    }
    if not by_title:
        return
    caption = (
        f"{_first_of(tracked)}One run of each, and a lost one only where all are. A dot marks the "
        "start, and a line breaks where the poses pause. "
    )
    if any(recording.truth is not None for recording in by_title.values()):
        caption += "With a ground truth it is the run of median ATE, aligned to that. "
    if any(recording.truth is None for recording in by_title.values()):
        caption += (
            "Without a ground truth the paths have no unit, and show only where the runs differ: "
            "each is turned, moved and scaled onto the input's, or onto the first if that has "
            "none. One that hardly overlaps it in time is left out. "
        )
    shown = {method: labels[method] for method in methods if method in result.distinct("method")}
    yield plate(
        file_stem("paths", dataset, tracker),
        f"{title}: the paths",
        f"{caption}{how}".strip(),
        result.sql,
        source.caveat(result),
        [Strip([paths(item, recording, shown) for item, recording in by_title.items()])],
    )


def _first_of(recordings: Sized) -> str:
    return f"The first {_MOST_PANELS} recordings. " if len(recordings) > _MOST_PANELS else ""
