"""Telling several runs in one file of poses apart. Rows are a timestamp, then a pose."""

import numpy as np

from dbcli.arrays import Array

#: A smaller hop may be a motion capture system's noise.
_LEAST_HOP_M = 0.02
_LOOK_AHEAD = 8


def split_runs(rows: Array) -> list[Array]:
    """A file's rows, cut wherever the time goes back."""
    return np.split(rows, np.flatnonzero(np.diff(rows[:, 0]) < 0) + 1)


def tangled(rows: Array) -> bool:
    """Whether, in the order of time, the position keeps hopping away and straight back."""
    positions = rows[np.argsort(rows[:, 0], kind="stable"), 1:4]
    if (n := len(positions) - _LOOK_AHEAD) < 4:
        return False
    hop, *later = (
        np.linalg.norm(positions[ahead : ahead + n] - positions[:n], axis=1)
        for ahead in range(1, _LOOK_AHEAD + 1)
    )
    returns = (hop > _LEAST_HOP_M) & (np.min(later, axis=0) < hop / 4)
    return bool(returns.sum() >= max(4, n / 10))


def jump_time(rows: Array) -> float | None:
    """The time at which the position leaps and stays away, as when a second run starts."""
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    gaps, hops = np.diff(rows[:, 0]), np.linalg.norm(np.diff(rows[:, 1:4], axis=0), axis=1)
    if len(hops) < 10:
        return None
    least = max(10 * _LEAST_HOP_M, 30 * np.quantile(hops, 0.9, method="lower"))
    for at in np.flatnonzero((hops > least) & (gaps <= 3 * np.median(gaps))):
        before, after = rows[max(at - 9, 0) : at + 1, 1:4], rows[at + 1 : at + 11, 1:4]
        if np.linalg.norm(np.median(after, axis=0) - np.median(before, axis=0)) > least:
            return float(rows[at + 1, 0])
    return None
