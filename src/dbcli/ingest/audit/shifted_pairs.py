"""Pairs whose two sides are shifted against each other, and would be judged without alignment."""

import numpy as np

from dbcli.ingest.audit.evidence import Data, Finding, overlap, tally
from dbcli.ingest.realblur import TEST_SCENES
from dbcli.vision.likeness import best_shift, is_picture, smooth

_MOST_SHIFT_PX = 16
#: A pair is shifted if aligning it leaves under this share of the mismatch. Blur alone leaves more.
_MOST_LEFT = 0.8


def check_data(data: Data) -> Finding | None:
    if data.options.unaligned is not None:
        return None
    patches = [
        overlap(smooth(blurred.patch, 2), smooth(sharp.patch, 2))
        for frame, blurred, sharp in data.recorded
        if sharp and frame.time_s is None and is_picture(sharp.patch)
    ]
    large = [both for both in patches if min(both[0].shape) >= 8 * _MOST_SHIFT_PX]
    shifts = [best_shift(blurred, sharp, _MOST_SHIFT_PX) for blurred, sharp in large]
    votes = [left < _MOST_LEFT for _, left in shifts]
    groups = {clip.group_id for clip in data.clips}
    if sum(votes) >= max(4, len(votes) / 2):
        usual_px = np.median([length for length, _ in shifts])
        cause = f"the blurred image lies about {usual_px:.0f} px off its reference {tally(votes)}"
    elif len(groups) >= 6 and groups <= TEST_SCENES:
        cause = "the groups are RealBlur's test scenes, whose two sides are not quite aligned"
    else:
        return None
    return Finding(cause, {"unaligned": "true"})
