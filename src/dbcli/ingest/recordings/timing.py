"""Which frames of a sequence count, and where the camera was during each (section 3.15)."""

import numpy as np
import scipy

from dbcli.arrays import Array

#: Timestamps are written to the microsecond, and a float holds today's to a quarter of that.
_TOLERANCE_S = 5e-7
_NEIGHBOURS = 8


def pair_streams(rgb_times: Array, depth_times: Array, max_gap_s: float) -> dict[int, int]:
    """The depth frame of each RGB frame that gets one: one to one, closest first."""
    offsets = np.arange(-_NEIGHBOURS, _NEIGHBOURS)
    near = (np.searchsorted(depth_times, rgb_times)[:, None] + offsets).clip(
        0, len(depth_times) - 1
    )
    gaps = np.abs(depth_times[near] - rgb_times[:, None])
    frames, places = np.nonzero(gaps <= max_gap_s + _TOLERANCE_S)
    order = np.argsort(gaps[frames, places].round(6), kind="stable")
    pairs: dict[int, int] = {}
    taken = set()
    for frame, depth in zip(
        frames[order].tolist(), near[frames, places][order].tolist(), strict=True
    ):
        if frame not in pairs and depth not in taken:
            pairs[frame] = depth
            taken.add(depth)
    return dict(sorted(pairs.items()))


def covered(truth_times: Array, starts: Array, ends: Array, max_gap_s: float) -> Array:
    """Whether each span lies within the ground truth, and reaches into none of its dropouts."""
    breaks = np.flatnonzero(np.diff(truth_times) > max_gap_s + _TOLERANCE_S)
    firsts, lasts = truth_times[np.r_[0, breaks + 1]], truth_times[np.r_[breaks, -1]]
    run = np.searchsorted(firsts, starts + _TOLERANCE_S, side="right") - 1
    return (run >= 0) & (ends - _TOLERANCE_S <= lasts[run])


def interpolate(truth_times: Array, truth: Array, times: Array, offsets_s: Array) -> Array:
    """(times, offsets, 7) poses: positions along straight lines, and rotations by slerp."""
    known = truth_times - truth_times[0]
    wanted = ((times - truth_times[0])[:, None] + offsets_s).ravel().clip(0, known[-1])
    known, distinct = np.unique(known, return_index=True)
    positions = [np.interp(wanted, known, axis) for axis in truth[distinct, :3].T]
    rotations = scipy.spatial.transform.Slerp(
        known, scipy.spatial.transform.Rotation.from_quat(truth[distinct, 3:])
    )(wanted).as_quat()
    return np.column_stack([*positions, rotations]).reshape(len(times), len(offsets_s), 7)
