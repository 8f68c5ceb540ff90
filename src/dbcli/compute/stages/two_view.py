"""The question `matches`: a method's outputs of different frames, matched with each other."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan, Planner, Task
from dbcli.compute.matchers.registered import study_matchers
from dbcli.compute.measures import Measure
from dbcli.compute.measures.aligned import is_unaligned
from dbcli.compute.measures.net_anchored import NetAnchored
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import (
    Cells,
    cells_with_runs,
    motion_cells,
    stage_measures,
    unmet_needs,
)
from dbcli.compute.stages.comparisons import comparison_plan
from dbcli.compute.stages.pairs import choose_pairs
from dbcli.compute.stages.pictures import AnchoredMatches, PairMatches
from dbcli.compute.stages.sequences import holds_sequences
from dbcli.compute.stages.stretches import stretches, task_name
from dbcli.ingest.clips import RECORDING_KINDS, Frame
from dbcli.warehouse.reader import Row

#: The partners that a frame is offered, in the order of trying, as steps through its task's frames.
_OFFERS = (1, 2, 4)


class _Start(NamedTuple):
    """A frame that is scored, with the name of its task and the partners that it is offered."""

    task: str
    frame: Frame
    later: Sequence[Frame]

    @property
    def part(self) -> int | None:
        return None if self.frame.time_s is None else self.frame.place


class TwoViewStage(Planner):
    kinds = ("pairs", *RECORDING_KINDS)

    def first_round(self, context: Context) -> Plan:
        context.needs_whole_frames("two_view")
        measures = stage_measures(context)
        variants = all_variants(context)
        wanted = [*cells_with_runs(context, variants, measures), motion_cells(context, variants)]
        chosen = None if holds_sequences(context) else choose_pairs(context)
        subset_only = context.study.subset.only_methods
        tasks = [
            _task(
                start,
                wanted,
                subset_only if chosen and start.frame.item_id not in chosen.splits else (),
            )
            for start in _starts(context)
        ]
        added = {row["matcher"] for row in context.rows("from matchers where study = $study")}
        scorers = {
            each.scorer: f"{name}_{each.name}"
            for each in measures
            if added and (name := getattr(each.scorer, "name", None))
        }
        unmet = unmet_needs(measures, context.clips())
        return Plan(tasks, chosen.tables if chosen else {}, unmet, scorers)

    def follow_up(self, context: Context) -> Plan:
        name, matcher = next(iter(study_matchers(context).items()))
        anchored = AnchoredMatches(NetAnchored(name, matcher, is_unaligned(context)))
        starts = cache(lambda: {(s.frame.item_id, s.part): s for s in _starts(context)})

        def matching(row: Row) -> tuple[Measure, Sequence[Frame]]:
            if row["metric"] == f"{name}_net_anchored":
                return anchored, ()
            return PairMatches(matcher), starts()[row["item_id"], row["part"]].later

        return comparison_plan(context, matching)


def _task(start: _Start, wanted: Sequence[Cells], without: Sequence[str]) -> Task:
    frame = start.frame

    def cells() -> Iterator[Cell]:
        for each in wanted:
            yield from each.on(frame, start.part, without, start.later)

    return Task(start.task, frame.group_id, frame.item_id, frame.pixels, cells, frame.problem)


def _starts(context: Context) -> Iterator[_Start]:
    """They follow from names and times alone."""
    in_time = holds_sequences(context)
    members = None if in_time or context.stage.sample == "all" else choose_pairs(context).splits
    for clip in context.clips():
        usable = (
            [_spaced(piece, context.study.two_view.gap_s) for piece in clip.pieces]
            if in_time
            else [[f for f in clip.frames if not f.problem]]
        )
        for frame in clip.frames:
            if frame.problem and (members is None or frame.item_id in members):
                yield _Start(frame.item_id, frame, ())
        for frames in (run for own in usable for run in stretches(own)):
            timed = f"{clip.group_id}/{frames[0].place:06d}/two_view"
            name = timed if in_time else task_name(context, frames[0])
            for index, frame in enumerate(frames):
                if members is None:
                    later = [frames[index + n] for n in _OFFERS if index + n < len(frames)]
                    yield _Start(name, frame, later)
                elif frame.item_id in members:
                    yield _Start(name, frame, frames[index + 1 : index + 2])


def _spaced(frames: Sequence[Frame], gap_s: float) -> list[Frame]:
    """Frames about `gap_s` apart. A shorter sequence gives its two ends."""
    chosen = list(frames[:1])
    for frame in frames[1:]:
        if (frame.time_s or 0) - (chosen[-1].time_s or 0) >= 0.85 * gap_s:
            chosen.append(frame)
    return chosen + list(frames[1:][-1:]) if len(chosen) == 1 else chosen


PLANNER = TwoViewStage()
