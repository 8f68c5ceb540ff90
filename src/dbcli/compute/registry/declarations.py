"""Stores each metric's declaration, so that a warehouse explains its own values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dbcli.compute.matchers import matcher_labels
from dbcli.compute.matchers.learned import LABELS
from dbcli.compute.measures import HIGHER, LOWER, Metric
from dbcli.compute.measures.function import PREFIX
from dbcli.compute.trackers import tracker_labels
from dbcli.compute.trackers.colmap import is_colmap
from dbcli.discovery import modules
from dbcli.warehouse.reader import Row
from dbcli.warehouse.store import Store

#: The place of users' metrics among verdicts and in leaderboards.
_AFTER_OURS = 1000
#: The measure of the figures that trackers write to `{metrics}`.
_WRITTEN = "tracker_run"
_WRITTEN_KEYS = """select distinct tracker, quantity, details
from tracker_metrics join trackers using (study, tracker) order by all"""
_OF_COLMAP = (
    Metric("registered", "registered frames", HIGHER,
           "share of the frames in the largest model: median run.", (0, 1)),
    Metric("track_length", "track length", HIGHER,
           "mean number of frames that see a point: median run.", (0, None), decimals=2),
    Metric("reprojection_px", "reprojection error", LOWER,
           "mean reprojection error: median run.", (0, None), "px", 2),
    Metric("pieces", "pieces", None,
           "number of models that the frames fall into: median run.", (0, None), decimals=0),
)  # fmt: skip


def declare_metrics(store: Store) -> None:
    """Fills `metric_declarations`. A removed built-in metric stays, since it may have values."""
    added = {name: LABELS.get(name, name) for name in store.column("select matcher from matchers")}
    trackers = store.column("select tracker from trackers")
    stored = store.rows("from metric_declarations")
    rows = {r["metric"]: r for r in stored if not r["measure"].startswith((PREFIX, _WRITTEN))}
    rows |= {row["metric"]: row for row in declarations(added, trackers)}
    if store.parts.get("user_measures"):
        rows |= {row["metric"]: _of_user(row) for row in store.rows("from user_metrics")}
    if store.parts.get("tracker_outputs"):
        for row in store.rows(_WRITTEN_KEYS):
            declared = _of_tracker(row)
            rows.setdefault(declared["metric"], declared)
    store.replace("metric_declarations", list(rows.values()))


def declarations(
    added_matchers: Mapping[str, str] = {}, trackers: Sequence[str] = ()
) -> Iterator[Row]:
    givers = {
        "detector": matcher_labels(),
        "matcher": matcher_labels() | dict(added_matchers),
        "tracker": tracker_labels(),
        "user_tracker": {label: label for label in trackers},
    }
    for measure, module in modules("dbcli.compute.measures", "METRICS").items():
        shared = {"measure": measure, "least_values": getattr(module, "LEAST_VALUES", 1)}
        for metric in module.METRICS:
            if metric.per is None:
                yield _row(metric) | shared
            for name, label in givers.get(metric.per, {}).items():
                parts = {"detector": name, "quantity": metric.name}
                yield _row(metric.of(name, label)) | shared | parts


def _of_user(row: Row) -> Row:
    """`row` is of the view `user_metrics`. Its quantity is one that no rule singles out."""
    direction = {"higher": HIGHER, "lower": LOWER}.get(row["better"])
    place = _AFTER_OURS if direction else None
    metric = Metric(
        row["metric"],
        row["metric"],
        direction,
        f"A value of your measure {row['user_measure']}.",
        decimals=4,
        question="pixels" if row["stage"] == "pixels" else "matches",
        verdict=place,
        leaderboard=place,
    )
    named = {"measure": PREFIX + row["user_measure"], "quantity": PREFIX + row["metric"]}
    return _row(metric) | named | {"least_values": 0}


def _of_tracker(row: Row) -> Row:
    tracker, key = row["tracker"], row["quantity"]
    known = {metric.name: metric for metric in _OF_COLMAP if is_colmap(row)}
    metric = known.get(key) or Metric(key, key, None, f"wrote this as {key}: median run.")
    parts = {"measure": _WRITTEN, "least_values": 1, "detector": tracker, "quantity": key}
    return _row(replace(metric.of(tracker, tracker), question="trajectory")) | parts


def _row(metric: Metric) -> Row:
    same = ("label", "description", "unit", "decimals", "direction", "question", "truth_checked")
    lowest, highest = (None if end is None else float(end) for end in metric.bounds)
    return {name: getattr(metric, name) for name in same} | {
        "metric": metric.name,
        "quantity": metric.name,
        "lowest": lowest,
        "highest": highest,
        "verdict_place": metric.verdict,
        "leaderboard_place": metric.leaderboard,
    }
