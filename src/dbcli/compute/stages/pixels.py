"""The question `pixels`: whole RGB frames of pairs and of sequences alike."""

from collections.abc import Iterator, Sequence

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan
from dbcli.compute.measures import PRIMARY
from dbcli.compute.measures.aligned import Aligned, is_unaligned
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import (
    Cells,
    NamedMeasure,
    cells_with_runs,
    stage_measures,
    unmet_needs,
)
from dbcli.compute.stages.comparisons import comparison_plan
from dbcli.compute.stages.pairs import PairStage
from dbcli.compute.stages.sequences import holds_sequences, scored_frames, sequence_tasks
from dbcli.ingest.clips import RECORDING_KINDS, Clip, Frame


class PixelStage(PairStage):
    kinds = ("pairs", *RECORDING_KINDS)

    def first_round(self, context: Context) -> Plan:
        if not holds_sequences(context):
            return super().first_round(context)
        wanted, clips = self.cells(context), context.clips()

        def cells(clip: Clip, frames: Sequence[Frame]) -> Iterator[Cell]:
            for frame in scored_frames(clip, frames, context.study.odometry.score_every):
                for each in wanted:
                    yield from each.on(frame, frame.place)

        tasks = [task for clip in clips for task in sequence_tasks(clip, cells)]
        return Plan(tasks, unmet=unmet_needs(stage_measures(context), clips))

    def follow_up(self, context: Context) -> Plan:
        return comparison_plan(context)

    def cells(self, context: Context) -> list[Cells]:
        measures = [each for each in stage_measures(context) if each.name != "aligned"]
        if context.view.colour and is_unaligned(context):
            measures.append(NamedMeasure("aligned", PRIMARY, Aligned()))
        return cells_with_runs(context, all_variants(context), measures)


PLANNER = PixelStage()
