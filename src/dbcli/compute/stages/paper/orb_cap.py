"""The sweep of ORB's cap, which goes on until the view `cap_rule` stops it (section 3.11)."""

from collections.abc import Iterable
from dataclasses import replace

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan
from dbcli.compute.measures import PRIMARY, setting
from dbcli.compute.measures.matches import primary
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import Cells, NamedMeasure
from dbcli.compute.stages.pairs import PairStage, choose_pairs, frame_task


class CapStage(PairStage):
    study_wide = True

    def cells(self, context: Context) -> list[Cells]:
        return _cells(context, context.study.orb_cap.caps)

    def follow_up(self, context: Context) -> Plan:
        sweep = context.study.orb_cap
        rule = context.rows("select cap, stops from cap_rule where study = $study")
        stops = {row["cap"]: row["stops"] for row in rule}
        cap, further = max(sweep.caps), []
        while stops.get(cap) is False and cap + sweep.step <= sweep.limit:
            further.append(cap := cap + sweep.step)
        wanted = _cells(context, further)
        return Plan([frame_task(pair, wanted) for pair in choose_pairs(context).pairs if further])


def _cells(context: Context, caps: Iterable[int]) -> list[Cells]:
    usual = primary(context, "orb")
    measures = [
        NamedMeasure(
            "orb_matches",
            PRIMARY if cap == usual.cap else setting(cap=cap),
            replace(usual, cap=cap, finder=replace(usual.finder, cap=cap)),
        )
        for cap in caps
    ]
    return [Cells(context, all_variants(context), measures)]


PLANNER = CapStage()
