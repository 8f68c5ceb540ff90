"""Which of a recording's frames count, and what goes with each."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.recordings.footage import Footage, Shot, Stream
from dbcli.ingest.recordings.setup import Recording
from dbcli.ingest.recordings.timing import covered, pair_streams
from dbcli.messages import count, listing

#: A reference shows the very moment of its frame, but some videos round times to a millisecond.
_SAME_MOMENT_S = 0.002
#: The columns of `sequences` that count frames and gaps.
FRAME_COUNTS = (
    "listed_frames", "dropped_without_depth", "dropped_without_truth", "n_frames", "n_posed",
    "n_gaps",
)  # fmt: skip


class ChosenFrames(NamedTuple):
    #: The places of the kept frames in their stream.
    kept: list[int]
    #: For each kept frame, whether it has a true pose, and whether a gap was cut out before it.
    posed: list[bool]
    after_gap: list[bool]
    depth: list[Shot] | None
    #: By the names in `FRAME_COUNTS`.
    counts: dict[str, int]


def choose_frames(
    where: Path, footage: Footage, truth_times: Array | None, recording: Recording, split: bool
) -> ChosenFrames:
    """Frames in a gap of the ground truth stay, without a pose, unless the gaps `split` it."""
    times = footage.frames.times
    if len(times) < 2:
        raise UserError(f"{where} has fewer than two frames; add frames.")
    partners = _with_depth(where, footage, recording.max_pairing_gap_s)
    paired = np.array(list(partners))
    posed, wanted, after_gap = (np.full(len(paired), flag) for flag in (False, True, False))
    if truth_times is not None:
        posed = _with_truth(where, footage, times[paired], truth_times, recording)
        known = np.flatnonzero(posed)
        after_gap[known[1:][np.diff(known) > 1]] = True
        wanted = posed.copy()
        wanted[known[0] : known[-1]] |= not split
    kept = paired[wanted].tolist()
    counts = {
        "listed_frames": len(times),
        "dropped_without_depth": len(times) - len(paired),
        "dropped_without_truth": len(paired) - len(kept),
        "n_frames": len(kept),
        "n_posed": int(posed.sum()),
        "n_gaps": int(after_gap.sum()),
    }
    depth = [footage.depth.shots[partners[i]] for i in kept] if footage.depth else None
    return ChosenFrames(
        kept, posed[wanted].tolist(), (after_gap[wanted] & split).tolist(), depth, counts
    )


def references(where: Path, frames: Stream, sharp: Stream, kept: list[int]) -> list[Shot]:
    """Image files go by their names where those agree, and all else by its time."""
    named = {shot.name: shot for shot in sharp.shots if not shot.inside}
    if all(not frames.shots[i].inside and frames.shots[i].name in named for i in kept):
        return [named[frames.shots[i].name] for i in kept]
    lead_s = sharp.times[0] - frames.times[0] if frames.is_video or sharp.is_video else 0
    partners = pair_streams(frames.times, sharp.times - lead_s, _SAME_MOMENT_S)
    if lone := [frames.shots[i].name for i in kept if i not in partners]:
        raise UserError(
            f"In {where}, {sharp.label} has no reference at the time of {count(len(lone), 'frame')}"
            f" ({listing(lone, 5)}); give both the same frames and times."
        )
    return [sharp.shots[partners[i]] for i in kept]


def _with_depth(where: Path, footage: Footage, max_gap_s: float) -> dict[int, int]:
    frames, depth = footage.frames, footage.depth
    if depth is None:
        return dict.fromkeys(range(len(frames.times)), 0)
    partners = pair_streams(frames.times, depth.times, max_gap_s)
    if len(partners) < max(2, min(len(frames.times), len(depth.times)) / 2):
        raise UserError(
            f"In {where}, {frames.label} and {depth.label} hardly overlap: {len(partners):,} of "
            f"{count(len(frames.times), 'frame')} have depth within {max_gap_s:g} s; put both on "
            "one clock, or raise max_pairing_gap_s."
        )
    return partners


def _with_truth(
    where: Path, footage: Footage, times: Array, truth_times: Array, recording: Recording
) -> Array:
    """Whether the ground truth covers each frame's whole exposure."""
    assert footage.truth
    if 2 * (within := covered(truth_times, times, times, np.inf).sum()) < len(times):
        raise UserError(
            f"In {where}, {footage.frames.label} and {footage.truth.label} hardly overlap: "
            f"{within:,} of {count(len(times), 'frame')} lie within the ground truth's times; put "
            f"both on one clock, or trim {footage.frames.label}."
        )
    half = recording.exposure_ms / 2000
    posed = covered(truth_times, times - half, times + half, recording.max_truth_gap_s)
    if not (posed[:-1] & posed[1:]).any() or len(truth_times) < 2:
        raise UserError(
            f"{where} has fewer than two frames in a row with ground truth; add frames or, if its "
            f"poses are over {recording.max_truth_gap_s:g} s apart, raise max_truth_gap_s."
        )
    return posed
