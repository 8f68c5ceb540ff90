"""What every row of the fact tables must satisfy, as Great Expectations suites."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from dbcli.messages import count
from dbcli.quality.expectations import (
    Rule,
    at_most,
    between,
    filled,
    one_of,
    out_of_range,
    validate,
    with_quantities,
)
from dbcli.quality.result import MOST_EXAMPLES, CheckResult
from dbcli.warehouse.reader import Row, Snapshot

#: Memory is bounded by this, and time grows with the number of batches.
BATCH_ROWS = 250_000


@dataclass(frozen=True)
class Suite:
    name: str
    sql: str
    rules: tuple[Rule, ...]

    def run(self, snapshot: Snapshot, quickly: bool = False) -> CheckResult:
        """`quickly` spares the engine's seconds of start-up where SQL finds no row to doubt."""
        if quickly and not snapshot.rows(f"{out_of_range(self.sql, self.rules)} limit 1"):
            detail = f"{count(len(self.rules), 'expectation')} hold on every row."
            return CheckResult(self.name, "passed", detail)
        broken: dict[str, int] = {}
        examples: list[Row] = []
        n_rows = 0
        for batch in _full_batches(snapshot, with_quantities(self.sql, self.rules)):
            n_rows += batch.num_rows
            for rule, n_broken, rows in validate(batch, self.rules):
                broken[rule.text] = broken.get(rule.text, 0) + n_broken
                examples = [*examples, *({"rule": rule.text} | row for row in rows)][:MOST_EXAMPLES]
        if not broken:
            detail = f"{count(len(self.rules), 'expectation')} hold on {count(n_rows, 'row')}."
            return CheckResult(self.name, "passed", detail)
        faults = "; ".join(f"'{text}' in {count(n, 'row')}" for text, n in broken.items())
        located = [_place(snapshot, row) | row for row in examples]
        return CheckResult(self.name, "failed", f"Broken: {faults}.", located)


def _full_batches(snapshot: Snapshot, sql: str) -> Iterator[pa.Table]:
    """DuckDB ends a batch with each part, and each batch costs the engine a fixed time."""
    held: list[pa.RecordBatch] = []
    for batch in snapshot.batches(sql, BATCH_ROWS):
        if sum(map(len, held)) + batch.num_rows > BATCH_ROWS:
            yield pa.Table.from_batches(held)
            held = []
        held.append(batch)
    if held:
        yield pa.Table.from_batches(held)


def _place(snapshot: Snapshot, row: Row) -> Row:
    """A key means nothing to a reader, so say which image and method it belongs to."""
    if "key" not in row:
        return {}
    sql = "select dataset, item_id, method from plan where key = $key order by all limit 1"
    unplanned = dict.fromkeys(("dataset", "item_id", "method"))
    return next(iter(snapshot.rows(sql, key=row["key"])), unplanned)


SUITES = (
    Suite(
        "facts_valid",
        "select key, metric, value, coalesce(lowest, -1e300) as lowest, "
        "coalesce(highest, 1e300) as highest from facts left join metric_ranges using (metric)",
        (
            *filled("key", "metric", "value"),
            at_most("lowest", "value"),
            at_most("value", "highest"),
        ),
    ),
    Suite(
        "match_facts_valid",
        "select *, if(success, matches, 0) as possible_inliers, "
        "if(detector in (select detector from metrics), detector, null) as declared_detector "
        "from match_facts",
        (
            *filled("key", "declared_detector", "model", "cap", "ratio", "threshold_px", "success"),
            *filled("keypoints", "reference_keypoints", "matches", "inliers", "distinct_inliers"),
            one_of("model", "homography", "affine"),
            between("ratio", 0, 1),
            between("distinct_inliers", 0),
            at_most("distinct_inliers", "inliers"),
            at_most("distinct_inliers", "reference_keypoints"),
            at_most("inliers", "matches"),
            at_most("inliers", "possible_inliers"),
            at_most("matches", "keypoints"),
        ),
    ),
    Suite(
        "odometry_steps_valid",
        "select *, tx_m ^ 2 + ty_m ^ 2 + tz_m ^ 2 as squared_length, "
        "qx ^ 2 + qy ^ 2 + qz ^ 2 + qw ^ 2 as squared_norm, "
        "if((matches is null) = (inliers is null), 1, null) as both_counts_or_neither "
        "from odometry_steps",
        (
            *filled("key", "detector", "step", "pnp_status", "both_counts_or_neither"),
            *filled("squared_length", "squared_norm", "earlier_fallback", "later_fallback"),
            between("step", 1),
            between("inliers", 0),
            at_most("inliers", "matches"),
            between("squared_length", 0, 1e300),
            between("squared_norm", 1 - 1e-5, 1 + 1e-5),
        ),
    ),
    Suite(
        "results_valid",
        "from results",
        (*filled("key", "run_id", "opencv_version", "elapsed_ms"), between("elapsed_ms", 0, 1e12)),
    ),
    Suite(
        "intervals_valid",
        "from intervals",
        (
            *filled("ci_low", "ci_high", "p_value", "loo_low", "loo_high"),
            between("p_value", 0, 1),
            at_most("ci_low", "ci_high"),
            at_most("loo_low", "loo_high"),
        ),
    ),
)
