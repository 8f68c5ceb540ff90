"""Video methods of three kinds, for which any other order of frames gives other outputs."""

from collections import deque

import numpy as np


def recurrent(frames):
    state = None
    for frame in frames:
        state = frame if state is None else 0.8 * frame + 0.2 * state
        yield state


def window(frames):
    """It drops the first two frames and the last two."""
    held = deque(maxlen=5)
    for frame in frames:
        held.append(frame)
        if len(held) == 5:
            yield np.average(held, axis=0, weights=[1, 2, 30, 1, 0])


def whole(frames):
    clip = np.stack(list(frames))
    yield from 0.9 * clip + 0.1 * clip.mean(axis=0)
