"""Stores how each study cuts each data set into stretches. Planners and views read that table."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dbcli.compute.engine.scopes import CALIBRATION, Scope
from dbcli.compute.measures.frame_pairs import LEAST_SHARE
from dbcli.compute.registry.state import Registry
from dbcli.errors import UserError
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.messages import count
from dbcli.stats.stretches import (
    Timing,
    count_stretches,
    cut,
    evenly_spread,
    shortened_gaps,
    spread,
    usual_gap,
)
from dbcli.vision.conversion import to_grey
from dbcli.vision.two_view import moves_little
from dbcli.warehouse.reader import Row

#: A group of pairs has no times, and is cut as if it were filmed at 30 frames a second.
_PAIR_INTERVAL_S = 1 / 30
#: So many pairs of frames, spread over a recording, tell whether little moves in most of it.
_GLANCES = 9


def store_stretches(
    registry: Registry, active: Collection[Scope], clips_of: Callable[[str], list[Clip]]
) -> None:
    """Cut the data sets of these scopes, and any that have not been cut yet."""
    store = registry.store
    done = store.rows("select distinct study, dataset from stretches")
    known = {(row["study"], row["dataset"]) for row in done}
    wanted = {
        (scope.study, scope.dataset)
        for scope in registry.scopes
        if scope.dataset != CALIBRATION
        and (scope in active or (scope.study, scope.dataset) not in known)
    }
    for study, dataset in sorted(wanted):
        rows = list(_rows(registry, study, dataset, _without_trimmed(dataset, clips_of(dataset))))
        if store.replace("stretches", rows, study=study, dataset=dataset):
            for scope, state in registry.scopes.items():
                if (scope.study, scope.dataset) == (study, dataset):
                    state.analysed_digest = None


def _without_trimmed(dataset: str, clips: Sequence[Clip]) -> list[Clip]:
    kept = [replace(clip, frames=[f for f in clip.frames if not f.trimmed]) for clip in clips]
    for clip, rest in zip(clips, kept, strict=True):
        if clip.frames and not rest.frames:
            raise UserError(
                f"The option {dataset}.trim leaves none of the {count(len(clip.frames), 'frame')} "
                f"of {clip.group_id}; lower it."
            )
    return [clip for clip in kept if clip.frames]


def _rows(registry: Registry, study: str, dataset: str, clips: Sequence[Clip]) -> Iterator[Row]:
    about, gap_s = registry.datasets()[dataset], registry.study(study).two_view.gap_s
    in_time, share = about["kind"] != "pairs", json.loads(about["options"]).get("share", 1)
    [least] = registry.store.column("select least_units()")
    timings = [_timing(clip) for clip in clips]
    gaps = [usual_gap(timing, gap_s) for timing in timings]
    # A longer gap would only be shortened again where the data holds too few stretches.
    if in_time and sum(map(count_stretches, timings, gaps)) >= least:
        gaps = _lengthened(registry, dataset, clips, gaps)
    gaps = shortened_gaps(timings, gaps, gap_s, least)
    for clip, timing, gap in zip(clips, timings, gaps, strict=True):
        chosen = evenly_spread(count_stretches(timing, gap), share)
        for frame, (stretch, partner) in zip(clip.frames, cut(timing, gap), strict=True):
            yield {
                "group_id": clip.group_id,
                "item_id": frame.item_id,
                "part": frame.place if in_time else None,
                "stretch": stretch,
                "partner": clip.frames[partner].place if in_time and partner is not None else None,
                "scored": stretch in chosen,
                "gap": gap,
            }


def _timing(clip: Clip) -> Timing:
    intervals = np.diff([frame.time_s or 0 for frame in clip.frames])
    intervals = intervals[intervals > 0]
    interval_s = float(np.median(intervals)) if len(intervals) else _PAIR_INTERVAL_S
    # Rounding keeps the last digits of the stamps from deciding a gap that lies at a half.
    return Timing([len(piece) for piece in clip.pieces], round(interval_s, 5) or interval_s)


def _lengthened(
    registry: Registry, dataset: str, clips: Sequence[Clip], gaps: Sequence[int]
) -> list[int]:
    """Doubles each gap once or twice where little moves, and caches that in `frame_gaps`."""
    store = registry.store
    items = store.rows("from items where dataset = $dataset", dataset=dataset)
    digests = {row["item_id"]: row["digest"] for row in items}
    stored = store.rows("from frame_gaps where dataset = $dataset", dataset=dataset)
    seen = {(r["digest"], r["usual_gap"]): r for r in stored if r["digest"] in digests.values()}
    chosen = []
    for clip, gap in zip(clips, gaps, strict=True):
        digest = digests[clip.group_id]
        try:
            if (digest, gap) not in seen:
                row = {"digest": digest, "usual_gap": gap, "gap": _gap_with_motion(clip, gap)}
                seen[digest, gap] = row
            chosen.append(seen[digest, gap]["gap"])
        except UserError:  # Its files have changed or gone, which the run reports.
            chosen.append(gap)
    store.replace("frame_gaps", list(seen.values()), dataset=dataset)
    return chosen


def _gap_with_motion(clip: Clip, usual: int) -> int:
    for gap in (usual, 2 * usual):
        # With under one stretch of the doubled gap, some frames would be left without a partner.
        pieces = [piece for piece in clip.pieces if len(piece) >= 4 * gap]
        pairs = [pair for piece in pieces for pair in zip(piece, piece[gap:], strict=False)]
        if not _mostly_still(spread(pairs, _GLANCES)):
            return gap
    return 4 * usual


def _mostly_still(pairs: Sequence[tuple[Frame, Frame]]) -> bool:
    """Reads no further frames once the majority is clear."""
    still = moving = 0
    for pair in pairs:
        first, second = (to_grey(Reader()(frame.reference or frame.input)) for frame in pair)
        if moves_little(first, second, LEAST_SHARE):
            still += 1
        else:
            moving += 1
        if 2 * max(still, moving) > len(pairs):
            break
    return still > moving
