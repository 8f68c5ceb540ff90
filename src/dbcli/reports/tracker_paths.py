"""The stored poses of a user's tracker as paths in one frame of reference, ready to draw."""

from collections.abc import Sequence

import numpy as np

from dbcli.arrays import Array
from dbcli.ingest.pose_conventions import Convention
from dbcli.manifests.trackers import TrackerOptions
from dbcli.reports.drawing.curves import Paths
from dbcli.vision.stamped_poses import best_scale
from dbcli.vision.trajectory_errors import align
from dbcli.warehouse.reader import Row

#: A line breaks at a pause of over a second that is this many times the run's usual one.
_LONG_PAUSE = 10


def aligned_paths(runs: Sequence[Row], true_poses: Sequence[float] | None) -> Paths:
    """From one recording's rows of `tracker_paths`. Without a truth, all are laid on the first."""
    tracks = {run["method"]: _positions(run) for run in runs}
    if true_poses is None:
        first = tracks[runs[0]["method"]]
        return Paths(None, {method: _on_run(track, first) for method, track in tracks.items()})
    truth = np.reshape(true_poses, (-1, 8))[:, :4]
    start, end = min(run["time_s"][0] for run in runs), max(run["time_s"][-1] for run in runs)
    first_pose, last_pose = (abs(truth[:, 0] - time).argmin() for time in (start, end))
    span = truth[first_pose : last_pose + 1]
    estimates = {run["method"]: _on_truth(run, tracks[run["method"]], truth) for run in runs}
    return Paths(_with_breaks(span[:, 0], span[:, 1:]), estimates)


def _positions(run: Row) -> Array:
    """Rows of a time and the camera's x, y and z."""
    options = TrackerOptions.model_validate_json(run["options"])
    convention = Convention.of(options, (run["declared"] or "").split())
    return convention.to_camera_rows(np.reshape(run["poses"], (-1, 8)))[:, :4]


def _on_truth(run: Row, track: Array, truth: Array) -> Array:
    """The matched poses, aligned as they were for the run's ATE."""
    track = track[np.isin(track[:, 0], run["time_s"])]
    positions = track[:, 1:] * (run["scale"] if run["scaled"] and run["scale"] else 1)
    return _with_breaks(track[:, 0], align(positions, _at(track[:, 0], truth)))


def _on_run(track: Array, reference: Array) -> Array:
    """The whole track, fitted with a scale where the two overlap. Empty if they hardly do."""
    times, positions = track[:, 0], track[:, 1:]
    shared = (times >= reference[0, 0]) & (times <= reference[-1, 0])
    targets = _at(times[shared], reference)
    if shared.sum() < 3 or not (scale := best_scale(positions[shared], targets)):
        return np.empty((0, 3))
    return _with_breaks(times, align(scale * positions, targets, shared))


def _at(times: Array, track: Array) -> Array:
    """Positions between the track's own, since two runs need not have the same keyframes."""
    return np.column_stack([np.interp(times, track[:, 0], axis) for axis in track[:, 1:].T])


def _with_breaks(times: Array, positions: Array) -> Array:
    pauses = np.diff(times)
    longest = max(1, _LONG_PAUSE * np.median(pauses)) if len(pauses) else 1
    return np.insert(positions, np.flatnonzero(pauses > longest) + 1, np.nan, axis=0)
