"""Ground truth that holds more than one run."""

from dbcli.errors import UserError
from dbcli.ingest.audit.evidence import Data, Finding
from dbcli.ingest.clips import Clip
from dbcli.ingest.pose_runs import jump_time, split_runs, tangled

_MOST_RUNS = 9


def check_data(data: Data) -> Finding | None:
    return next(filter(None, map(in_clip, data.clips)), None)


def in_clip(clip: Clip) -> Finding | None:
    """Only the poses around the clip's own frames count."""
    if not clip.pose_rows or not (times := [f.time_s for f in clip.frames if f.time_s is not None]):
        return None
    try:
        rows = clip.pose_rows()
    except UserError:
        return None
    near = rows[(rows[:, 0] > min(times) - 0.1) & (rows[:, 0] < max(times) + 0.1)]
    subject, advice = f"the ground truth of {clip.group_id}", "keep only the run of these frames"
    if tangled(near):
        cause = f"{subject} hops to and fro between paths, as several runs in one file do"
        if not 1 < (runs := len(split_runs(rows))) <= _MOST_RUNS:
            return Finding(cause, advice=advice)
        return Finding(cause, {"truth_run": 1}, f"give that option another of its {runs} runs")
    if (at := jump_time(near)) is not None and min(times) < at <= max(times):
        return Finding(
            f"{subject} leaps at {at:.3f} s, as where a second run starts", advice=advice
        )
    return None
