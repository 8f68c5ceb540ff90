"""Cutting a clip into stretches of frames that are matched with each other within one task."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dbcli.compute.engine.context import Context
from dbcli.ingest.clips import Frame

#: A stretch has this many frames, or fewer where its restored frames would take much memory.
_MOST_FRAMES, _LEAST_FRAMES, _TASK_PIXELS = 16, 5, 24 * 640 * 480


def stretches(frames: Sequence[Frame]) -> list[Sequence[Frame]]:
    """Of about equal length."""
    if not frames:
        return []
    most = min(max(_TASK_PIXELS // frames[0].pixels, _LEAST_FRAMES), _MOST_FRAMES)
    ends = np.linspace(0, len(frames), -(-len(frames) // most) + 1).round().astype(int)
    return [frames[start:end] for start, end in pairwise(ends)]


def task_name(context: Context, pair: Frame) -> str:
    """Where `two_view` runs on all pairs, every stage works through its stretches with it.

    Each image is then decoded once, and its keypoints are extracted once.
    """
    stage = context.study.stages.get("two_view")
    if not stage or stage.sample != "all":
        return pair.item_id
    names = context.shared(("stretches", context.scope.dataset), lambda: _names(context))
    return names.get(pair.item_id, pair.item_id)


def _names(context: Context) -> dict[str, str]:
    return {
        frame.item_id: " to ".join(dict.fromkeys([frames[0].item_id, frames[-1].item_id]))
        for clip in context.clips()
        for frames in stretches([frame for frame in clip.frames if not frame.problem])
        for frame in frames
    }
