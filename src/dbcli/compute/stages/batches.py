"""Which frames the three questions score, which they match, and which one task computes together.

All three stages use the same batches, so each frame is decoded and restored once, and its keypoints
are extracted once. No pixels are read here.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from dbcli.compute.engine.context import Context
from dbcli.ingest.clips import Clip, Frame
from dbcli.warehouse.reader import Row

#: A batch of pairs has this many frames, or fewer where its restored frames would take much memory.
_MOST_FRAMES, _LEAST_FRAMES, _BATCH_PIXELS = 16, 5, 24 * 640 * 480
#: The partners that a pair is offered, in the order of trying, as steps through its batch.
_OFFERS = (1, 2, 4)
#: A stretch is split only beyond these, since a video is then no longer decoded in one go.
_MOST_STRETCH_FRAMES, _STRETCH_PIXELS = 24, 12 * 1920 * 1080


class Scored(NamedTuple):
    """A frame that is scored."""

    frame: Frame
    #: The frames that it may be matched with, in the order of trying.
    partners: Sequence[Frame] = ()
    #: The frame that the built-in tracker steps to.
    following: Frame | None = None

    @property
    def part(self) -> int | None:
        return None if self.frame.time_s is None else self.frame.place


#: By the name of their task.
Batches = dict[str, list[Scored]]


def batches(context: Context) -> Batches:
    """Cuts the scope's data set into batches, once for all stages of a study."""

    def cut() -> Batches:
        by_name: Batches = {}
        for clip in context.clips():
            if clip.frames and clip.frames[0].time_s is not None:
                by_name |= _of_recording(clip, _stretch_rows(context, clip))
            else:
                by_name |= _of_pairs(clip)
        return by_name

    return context.shared(("batches", context.scope.study, context.scope.dataset), cut)


def task_name(context: Context, pair: Frame) -> str:
    """Where `two_view` runs on all pairs, the paper's stages work through its batches with it."""
    stage = context.study.stages.get("two_view")
    if not stage or stage.sample != "all":
        return pair.item_id
    names = context.shared(
        ("task names", context.scope.dataset),
        lambda: {s.frame.item_id: name for name, batch in batches(context).items() for s in batch},
    )
    return names[pair.item_id]


def chained(frames: Sequence[Frame]) -> Iterator[list[Scored]]:
    """Batches of about equal length, in which each frame is offered the next ones as partners."""
    if not frames:
        return
    most = min(max(_BATCH_PIXELS // frames[0].pixels, _LEAST_FRAMES), _MOST_FRAMES)
    ends = np.linspace(0, len(frames), -(-len(frames) // most) + 1).round().astype(int)
    for start, end in pairwise(ends):
        yield [
            Scored(frames[index], [frames[index + n] for n in _OFFERS if index + n < end])
            for index in range(start, end)
        ]


def following(clip: Clip, frame: Frame) -> Frame | None:
    """None where the step to the next frame has no truth."""
    for later in clip.frames[frame.place + 1 : frame.place + 2]:
        if later.pose is not None and later.piece == frame.piece:
            return later
    return None


def _of_pairs(clip: Clip) -> Batches:
    by_name = {frame.item_id: [Scored(frame)] for frame in clip.frames if frame.problem}
    for batch in chained([frame for frame in clip.frames if not (frame.problem or frame.trimmed)]):
        ends = dict.fromkeys([batch[0].frame.item_id, batch[-1].frame.item_id])
        by_name[" to ".join(ends)] = batch
    return by_name


def _stretch_rows(context: Context, clip: Clip) -> dict[int, Row]:
    rows = context.warehouse.stream(
        "select part, stretch, partner from stretches "
        "where study = $study and dataset = $dataset and item_id = $item and scored order by part",
        study=context.scope.study,
        dataset=context.scope.dataset,
        item=clip.group_id,
    )
    return {row["part"]: row for row in rows}


def _of_recording(clip: Clip, rows: Mapping[int, Row]) -> Batches:
    """Whole stretches, or where one is too large, some of its pairs at a time."""

    def scored(place: int) -> Scored:
        frame, partner = clip.frames[place], rows[place]["partner"]
        partners = () if partner is None else (clip.frames[partner],)
        return Scored(frame, partners, following(clip, frame) if place + 1 in rows else None)

    pixels = clip.frames[0].pixels
    usual = min(_BATCH_PIXELS // pixels, _MOST_STRETCH_FRAMES)
    most = min(max(_STRETCH_PIXELS // pixels, _LEAST_FRAMES), _MOST_STRETCH_FRAMES)
    places: list[list[int]] = [[]]
    for _, members in groupby(rows, lambda place: rows[place]["stretch"]):
        stretch = list(members)
        if len(places[-1]) + len(stretch) > usual:
            places.append([])
        partners = {rows[place]["partner"] for place in stretch}
        for place in (place for place in stretch if place not in partners):
            together = {place, rows[place]["partner"]} - {None}
            if len(places[-1]) + len(together) > most:
                places.append([])
            places[-1] += together
    return {
        f"{clip.group_id}/frames from {min(batch):06d}": list(map(scored, sorted(batch)))
        for batch in places
        if batch
    }
