"""Whether a method may take its baseline's place: the view `regressions`, with tolerances.

Broken frames and a budget of time add lines of their own.
"""

import math
from collections.abc import Collection, Mapping, Sequence

from dbcli.errors import UserError
from dbcli.messages import count, listing, suggestion
from dbcli.quality.result import CheckResult, Status
from dbcli.warehouse.reader import Row, Snapshot
from dbcli.warehouse.stale import Stale, stale

QUESTIONS = ("pixels", "matches", "trajectory")
_OF_METHOD = "study = $study and dataset = $dataset and method = $method"
_STATUS: dict[str, Status] = {
    "passed": "passed",
    "skipped": "skipped",
    "regression": "failed",
    "lost": "failed",
    "blind": "error",
}


def run_gate(
    warehouse: Snapshot,
    study: str,
    method: str,
    baseline: str,
    tolerances: Mapping[str, str],
    datasets: Collection[str] = (),
    max_ms: float | None = None,
) -> list[CheckResult]:
    """One result for each question on each data set. `error` is one that could not be judged."""
    if max_ms is not None and not 0 < max_ms < math.inf:
        raise UserError(f"--max-ms must be a number above 0, such as 33, not {max_ms:g}.")
    order = "order by dataset, exposure_ms, question_order(question), tracker nulls first, question"
    every = warehouse.rows(f"from regressions where study = $study {order}", study=study)
    rows = _chosen(every, study, method, baseline, datasets)
    allowed = _tolerances(tolerances, rows)
    changed = [
        change for change in stale(warehouse, study) if change.method in (None, method, baseline)
    ]
    sweeps = {row["dataset"] for row in rows if row["dataset"] != row["stored_dataset"]}
    results = [
        CheckResult(
            _name(row["question"], row, sweeps), *_judged(row, allowed.get(row["metric"]), changed)
        )
        for row in rows
    ]
    if all(result.status == "skipped" for result in results):
        results = [CheckResult(result.name, "error", result.detail) for result in results]
    judged = [row for row in rows if row["verdict"] and not row["tracker"] and method != "sharp"]
    unchecked = {row["stored_dataset"] for row in judged if row["n_broken"] is None}
    for row in {row["stored_dataset"]: row | {"tracker": None} for row in rows}.values():
        if outcome := _broken_frames(warehouse, row, row["stored_dataset"] in unchecked):
            results.append(CheckResult(_name("broken frames", row, sweeps), *outcome))
        if max_ms is not None:
            outcome = _outdated(row, changed) or _time(warehouse, row, max_ms)
            results.append(CheckResult(_name("time", row, sweeps), *outcome))
    return results


def _chosen(
    rows: list[Row], study: str, method: str, baseline: str, datasets: Collection[str]
) -> list[Row]:
    if method == baseline:
        raise UserError(f"--method and --baseline both name {method}; give two methods.")
    if method not in (known := {row["method"] for row in rows}):
        raise UserError(f"The study {study} has no method '{method}'; {suggestion(method, known)}")
    rows = [row for row in rows if row["method"] == method]
    if baseline not in (known := {row["baseline"] for row in rows}):
        raise UserError(f"{method} is not set against '{baseline}'; {suggestion(baseline, known)}")
    for name in set(datasets) - (known := {row["dataset"] for row in rows}):
        raise UserError(f"The study {study} has no data set '{name}'; {suggestion(name, known)}")
    return [r for r in rows if r["baseline"] == baseline and r["dataset"] in (datasets or known)]


def _tolerances(given: Mapping[str, str], rows: Sequence[Row]) -> dict[str, float]:
    """By metric. One that names a metric wins over its question's."""
    metrics = {row["metric"]: row for row in rows if row["metric"]}
    allowed: dict[str, float] = {}
    for name, text in sorted(given.items(), key=lambda item: item[0] in metrics):
        if name not in (known := [*QUESTIONS, *metrics]):
            raise UserError(f"--tolerance names no question '{name}'; {suggestion(name, known)}")
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise UserError(
                f"--tolerance {name} must be a number from 0 up, such as 0.1, not '{text}'."
            )
        named = [metric for metric, row in metrics.items() if name in (metric, row["question"])]
        if (
            len(
                {
                    metrics[metric]["unit"]
                    for metric in named
                    if metric == name or metric not in given
                }
            )
            > 1
        ):
            raise UserError(
                f"{name} has metrics in different units here, {listing(named)}; give --tolerance a "
                "metric's name in place of the question."
            )
        allowed |= dict.fromkeys(named, value)
    return allowed


def _name(subject: str, row: Row, sweeps: Collection[str]) -> str:
    exposure = f" at {row['exposure_ms']:g} ms" if row["dataset"] in sweeps else ""
    tracker = f" with {row['tracker']}" if row["tracker"] else ""
    return f"{subject} on {row['dataset']}{exposure}{tracker}"


def _judged(row: Row, tolerance: float | None, changed: Sequence[Stale]) -> tuple[Status, str]:
    status, reason = _STATUS[row["outcome"]], row["reason"]
    if status == "skipped":
        return status, reason
    if outdated := _outdated(row, changed):
        return outdated
    if status == "error":
        return status, reason
    verdict = row["verdict"] + (" on these recordings" if row["scope"] == "recordings" else "")
    if row["effect"] is not None:
        effect, mean = (_change(row[name], row) for name in ("effect", "mean"))
        verdict += f", {row['label']} {effect}" + (f" (mean {mean})" if mean != effect else "")
    excused = tolerance is not None and row["loss"] is not None and row["loss"] <= tolerance
    if row["outcome"] == "regression" and excused:
        return "passed", f"{verdict}; within the tolerance of {tolerance:g}"
    return status, f"{verdict}; {reason}"


def _outdated(row: Row, changed: Sequence[Stale]) -> tuple[Status, str] | None:
    for change in changed:
        of_measure = row["question"] == row["metric"]
        bears_on_it = (row["tracker"] or not change.tracker) and (of_measure or not change.measure)
        if bears_on_it and change.dataset in (None, row["dataset"], row["stored_dataset"]):
            return "error", change.without_folders
    return None


def _broken_frames(warehouse: Snapshot, row: Row, unchecked: bool) -> tuple[Status, str] | None:
    """None where the method has no broken frame that its baseline has not."""
    subject = {"study": row["study"], "dataset": row["stored_dataset"], "method": row["method"]}
    sql = f"select frame_ids from newly_broken where {_OF_METHOD} and baseline = $baseline"
    for frames in warehouse.column(sql, **subject, baseline=row["baseline"]):
        return "failed", f"{count(len(frames), 'frame')}: {listing(frames, 5, as_given=True)}"
    if unchecked:
        return "skipped", f"those of {row['method']} have not been checked; compute it again"
    return None


def _time(warehouse: Snapshot, row: Row, max_ms: float) -> tuple[Status, str]:
    sql = f"from method_times where {_OF_METHOD} and restore_p95_ms is not null"
    subject = {"study": row["study"], "dataset": row["stored_dataset"], "method": row["method"]}
    for timed in warehouse.rows(sql, **subject):
        over = timed["restore_p95_ms"] > max_ms
        return "failed" if over else "passed", (
            f"{timed['restore_p95_ms']:,.1f} ms at the 95th percentile of "
            f"{count(timed['n_frames'], 'frame')} (device: {timed['device']}), "
            f"{'over' if over else 'within'} the budget of {max_ms:g} ms"
        )
    return "error", (
        f"no time is known for {row['method']}; give it to --method as a function or a model"
    )


def _change(value: float, row: Row) -> str:
    return f"{value:+z.{row['decimals']}f} {row['unit'] or ''}".rstrip()
