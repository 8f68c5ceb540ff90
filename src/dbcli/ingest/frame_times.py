"""The times of one stream's frames, as a reader gives them."""

from collections.abc import Sequence

import numpy as np

from dbcli.arrays import Array


def rising(times: Sequence[float]) -> Array:
    """Sorted times, of which any that a float cannot tell apart are set a microsecond apart."""
    apart = list(times)
    for at in range(1, len(apart)):
        if apart[at] <= apart[at - 1]:
            apart[at] = apart[at - 1] + 1e-6
    return np.array(apart, float)


def retimed(times: Array, fps: float | None, start_s: float | None) -> Array:
    """The times with the options `fps` and `start_s` applied."""
    times = np.arange(len(times)) / fps if fps else times
    return times if start_s is None else times - times[0] + start_s
