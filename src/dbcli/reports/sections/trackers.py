"""The runs of users' trackers, on which their answers to `trajectory` rest."""

from collections.abc import Iterator
from functools import partial

from dbcli.reports.cells import Column, laid_out
from dbcli.reports.content import Block, Cell, Section, Table, file_stem, visible
from dbcli.reports.drawing.canvas import drawn, split
from dbcli.reports.drawing.runs import run_dots
from dbcli.reports.source import Source

_OF = "where study = $study and dataset = $dataset and tracker = $tracker"
_RUNS = (
    f"from tracker_runs {_OF} and lost is not null and not repeated order by item_id, method, run"
)
_RECORDINGS = f"select * exclude (ranked) from tracker_recordings {_OF} order by item_id, method"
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
    Column("Coverage", ["{coverage:.0%}"], otherwise=_NONE),
)


def section(source: Source) -> Section:
    sql = "select distinct tracker, dataset from tracker_plan where study = $study order by all"
    blocks = [each for row in source.query(sql).rows for each in _blocks(source, **row)]
    intro = (
        "A run is one pass of your tracker over the input or over a method's outputs. ATE is its "
        "distance from the true path, after alignment. A run is lost when it gives no usable "
        "trajectory, or covers under 80% of the seconds that the best run does. It then ranks last."
    )
    return Section("trackers", "Your tracker's runs", blocks, intro)


def _blocks(source: Source, tracker: str, dataset: str) -> Iterator[Block]:
    runs, recordings = (
        source.query(s, tracker=tracker, dataset=dataset) for s in (_RUNS, _RECORDINGS)
    )
    methods = sorted(recordings.distinct("method"), key=lambda m: (m != "blur", source.order(m)))
    labels = {method: source.label(method) for method in methods}
    title = f"{visible(tracker)} on {source.dataset_label(dataset)}"
    scaled = any(recordings.distinct("scaled"))
    how = f"The alignment {'fits a scale' if scaled else 'is rigid'}. {source.exposure([dataset])}"
    how = how.strip()
    if by_recording := runs.by("item_id"):
        shown = {visible(name): own for name, own in list(by_recording.items())[:_MOST_PANELS]}
        more = f"The first {_MOST_PANELS} recordings. " * (len(by_recording) > _MOST_PANELS)
        yield drawn(
            file_stem("runs", dataset, tracker),
            f"{title}: each run's ATE",
            f"{more}A dot is a run, and further left is better. {how}",
            runs.sql,
            source.caveat(runs),
            *(partial(run_dots, by_recording=some, labels=labels) for some in split(shown, 3)),
        )
    rows = sorted(recordings.rows, key=lambda row: (row["item_id"], methods.index(row["method"])))
    rows = [row | {"label": labels[row["method"]]} for row in rows]
    causes = {(row["label"], row["why"]): None for row in rows if row["why"]}
    notes = [f"{label}: runs are lost since {why}." for label, why in causes]
    notes += [f"Mind that {each}." for each in recordings.distinct("misfit") if each]
    if pending := sum(row["n_pending"] for row in rows):
        notes.append(f"Runs that are still to be made or scored: {pending:,}.")
    yield Table(
        file_stem("recordings", dataset, tracker),
        f"{title}: each recording",
        "Medians of the runs that are not lost, and for coverage of all runs. Runs with the very "
        "same poses count as one. RPE is the error from one pose to the next. Scale is the factor "
        f"that fits the true path best, and coverage the share of seconds with a pose. {how}",
        recordings.sql,
        recordings.data,
        *laid_out(_COLUMNS, rows),
        notes,
    )
