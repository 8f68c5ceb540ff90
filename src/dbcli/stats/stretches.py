"""Cutting recordings into stretches, which are the units of a verdict under six groups.

A recording has one gap g. A stretch is 2g consecutive frames, and frame i of its first half is
matched with frame i + g. So each frame is in one pair, and no two stretches share a frame.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Timing(NamedTuple):
    #: The frames in each piece between gaps of the ground truth. No pair joins two pieces.
    pieces: Sequence[int]
    #: The usual time from one frame to the next.
    interval_s: float


def usual_gap(timing: Timing, gap_s: float) -> int:
    return max(round(gap_s / timing.interval_s), _least_gap(timing, gap_s))


def shortened_gaps(
    timings: Sequence[Timing], gaps: Sequence[int], gap_s: float, wanted: int
) -> list[int]:
    """Shortens the longest gap until there are `wanted` stretches, or each lasts only `gap_s`."""
    gaps = list(gaps)
    while sum(map(count_stretches, timings, gaps)) < wanted:
        free = [i for i, timing in enumerate(timings) if gaps[i] > _least_gap(timing, gap_s)]
        if not free:
            break
        gaps[max(free, key=lambda i: gaps[i] * timings[i].interval_s)] -= 1
    return gaps


def count_stretches(timing: Timing, gap: int) -> int:
    return max(sum(length // (2 * gap) for length in timing.pieces), 1)


def cut(timing: Timing, gap: int) -> Iterator[tuple[int, int | None]]:
    """For each frame, its stretch from 1, and the later frame that it is matched with, if any.

    Frames that are left over join the stretch before them. A piece that is too short for the gap
    has its two ends matched.
    """
    stretch, first = 0, 0
    for length in timing.pieces:
        reach = min(gap, length - 1)
        for index in range(length):
            if index % (2 * gap) == 0 and index + 2 * gap <= length:
                stretch += 1
            has_partner = reach and index % (2 * gap) < gap and index + reach < length
            yield max(stretch, 1), first + index + reach if has_partner else None
        first += length


def evenly_spread(n_stretches: int, share: float) -> set[int]:
    """That share of the stretches from 1 to `n_stretches`."""
    return set(spread(range(1, n_stretches + 1), max(round(share * n_stretches), 1)))


def spread(items: Sequence[T], size: int) -> list[T]:
    """The middle item of each of `size` equal parts."""
    size = min(size, len(items))
    return [items[(2 * part + 1) * len(items) // (2 * size)] for part in range(size)]


def _least_gap(timing: Timing, gap_s: float) -> int:
    """The 5% allow for a camera whose stamps come a little faster than its nominal rate."""
    return math.ceil(0.95 * gap_s / 2 / timing.interval_s)
