"""The question `trajectory`: each step of a recording against the true one.

Users' trackers add tasks of their own.
"""

from dataclasses import replace

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan, Planner
from dbcli.compute.stages.batches import Scored
from dbcli.compute.stages.cells import stage_measures
from dbcli.compute.stages.comparisons import comparison_plan
from dbcli.compute.stages.questions import question_plan
from dbcli.compute.stages.user_trackers import first_tasks, further_tasks
from dbcli.ingest.clips import RGBD, Frame


class TrackingStage(Planner):
    kinds = (RGBD,)

    def first_round(self, context: Context) -> Plan:
        context.needs_whole_frames("tracking")
        plan = question_plan(context, stage_measures(context), _step)
        return replace(plan, tasks=[*plan.tasks, *first_tasks(context)])

    def follow_up(self, context: Context) -> Plan:
        return Plan([*further_tasks(context), *comparison_plan(context).tasks])


def _step(scored: Scored) -> list[Frame]:
    return [scored.following] if scored.following else []


PLANNER = TrackingStage()
