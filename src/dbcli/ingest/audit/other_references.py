"""A recording whose reference runs some frames ahead of it, or behind."""

from collections.abc import Sequence

from dbcli.ingest.audit.evidence import Data, Finding, as_recorded, gap, tally
from dbcli.ingest.clips import Frame
from dbcli.messages import count
from dbcli.stats.stretches import spread

_MOST_CLIPS, _FRAMES = 12, 5
_OFFSETS = (1, -1, 2, -2, 4, -4)
#: A reference is another frame's if that leaves at most this share of the mismatch.
_MOST_LEFT = 0.7


def check_data(data: Data) -> Finding | None:
    for clip in spread(data.clips, _MOST_CLIPS):
        frames = [f for f in map(as_recorded, clip.frames) if {"reference", "time_s"} <= f.has]
        offsets = [_offset(data, frames, at) for at in spread(range(len(frames)), _FRAMES)]
        for side, sign in (("later", 1), ("earlier", -1)):
            votes = [sign * offset > 0 for offset in offsets]
            if sum(votes) >= 3:
                usual = sorted(abs(offset) for offset in offsets if sign * offset > 0)[1]
                return Finding(
                    f"the frames of {clip.group_id} fit the reference of about "
                    f"{count(usual, 'frame')} {side} better than their own {tally(votes)}",
                    advice="cut both to start at the same moment",
                )
    return None


def _offset(data: Data, frames: Sequence[Frame], at: int) -> int:
    """The offset to the frame whose reference clearly fits this input best, or zero."""
    if not (seen := data.see(frames[at])) or seen.input.flat:
        return 0

    def mismatch(offset: int) -> float:
        other = data.see(frames[at + offset]) if 0 <= at + offset < len(frames) else None
        return gap(seen.input, other.reference) + 1e-4 if other and other.reference else 1

    # Where neither neighbour is nearer, nothing further is read.
    if min(mismatch(1), mismatch(-1)) >= mismatch(0):
        return 0
    best = min(_OFFSETS, key=mismatch)
    return best if mismatch(best) < _MOST_LEFT * mismatch(0) else 0
