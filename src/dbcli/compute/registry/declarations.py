"""Stores each metric's declaration, so that a warehouse explains its own values."""

from collections.abc import Iterator, Mapping, Sequence

from dbcli.compute.matchers import matcher_labels
from dbcli.compute.matchers.learned import LABELS
from dbcli.compute.measures import Metric
from dbcli.compute.trackers import tracker_labels
from dbcli.discovery import modules
from dbcli.warehouse.reader import Row
from dbcli.warehouse.store import Store


def declare_metrics(store: Store) -> None:
    """A metric that the code no longer declares keeps its row, since it may still have values."""
    added = {name: LABELS.get(name, name) for name in store.column("select matcher from matchers")}
    trackers = store.column("select tracker from trackers")
    rows = {row["metric"]: row for row in store.rows("from metric_declarations")}
    rows |= {row["metric"]: row for row in declarations(added, trackers)}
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
