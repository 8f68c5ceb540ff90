"""The question `trajectory`: each step of a sequence against the true one.

Its tasks are those of `odometry`, so the two stages share their keypoints and poses. Users'
trackers add tasks of their own.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan, Planner
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import cells_with_runs, motion_cells, stage_measures, unmet_needs
from dbcli.compute.stages.comparisons import comparison_plan
from dbcli.compute.stages.sequences import sequence_tasks
from dbcli.compute.stages.user_trackers import first_tasks, further_tasks
from dbcli.ingest.clips import RGBD, Clip, Frame


class TrackingStage(Planner):
    kinds = (RGBD,)

    def first_round(self, context: Context) -> Plan:
        context.needs_whole_frames("tracking")
        measures, clips = stage_measures(context), context.clips()
        variants = all_variants(context)
        wanted = [*cells_with_runs(context, variants, measures), motion_cells(context, variants)]

        def cells(clip: Clip, frames: Sequence[Frame]) -> Iterator[Cell]:
            for earlier, later in pairwise(frames):
                if later.pose is not None and later.piece == earlier.piece:
                    for each in wanted:
                        yield from each.on(earlier, earlier.place, later=[later])

        tasks = [task for clip in clips for task in sequence_tasks(clip, cells)]
        return Plan([*tasks, *first_tasks(context)], unmet=unmet_needs(measures, clips))

    def follow_up(self, context: Context) -> Plan:
        return Plan([*further_tasks(context), *comparison_plan(context).tasks])


PLANNER = TrackingStage()
