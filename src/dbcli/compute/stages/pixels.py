"""The question `pixels`: whole RGB frames of pairs and of recordings alike."""

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan, Planner
from dbcli.compute.measures import PRIMARY
from dbcli.compute.measures.aligned import aligned_for, is_unaligned
from dbcli.compute.stages.cells import NamedMeasure, stage_measures
from dbcli.compute.stages.comparisons import comparison_plan
from dbcli.compute.stages.questions import question_plan
from dbcli.ingest.clips import RECORDING_KINDS


class PixelStage(Planner):
    kinds = ("pairs", *RECORDING_KINDS)
    follows_up_once = True

    def first_round(self, context: Context) -> Plan:
        # The views take the name `aligned` to mean that the answer rests on it.
        measures = [
            named._replace(name="also_aligned") if named.name == "aligned" else named
            for named in stage_measures(context)
        ]
        if context.view.colour and is_unaligned(context):
            measures = [named for named in measures if named.name != "also_aligned"]
            measures.append(NamedMeasure("aligned", PRIMARY, aligned_for(context)))
        return question_plan(context, measures)

    def follow_up(self, context: Context) -> Plan:
        return comparison_plan(context)


PLANNER = PixelStage()
