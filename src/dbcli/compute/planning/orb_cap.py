"""The sweep of ORB's cap, which goes on until the view `cap_rule` stops it (section 3.11)."""

from collections.abc import Iterable
from dataclasses import replace

from dbcli.compute.planning.context import Context
from dbcli.compute.planning.pairs import PairStage, all_streams, sample
from dbcli.compute.planning.plan import Plan
from dbcli.compute.planning.recipes import Recipes, recipes
from dbcli.compute.probes import PRIMARY, setting
from dbcli.compute.probes.matches import primary


class CapStage(PairStage):
    study_wide = True

    def recipes(self, context: Context) -> list[Recipes]:
        return _recipes(context, context.study.orb_cap.caps)

    def follow_up(self, context: Context) -> Plan:
        sweep = context.study.orb_cap
        rule = context.rows("select cap, stops from cap_rule where study = $study")
        stops = {row["cap"]: row["stops"] for row in rule}
        cap, further = max(sweep.caps), []
        while stops.get(cap) is False and cap + sweep.step <= sweep.limit:
            further.append(cap := cap + sweep.step)
        wanted = _recipes(context, further)
        return Plan([pair.work(wanted) for pair in sample(context).pairs if further])


def _recipes(context: Context, caps: Iterable[int]) -> list[Recipes]:
    probe = primary(context, "orb")
    measures = [
        ("orb_matches", PRIMARY if cap == probe.cap else setting(cap=cap), replace(probe, cap=cap))
        for cap in caps
    ]
    return recipes(context, all_streams(context), measures)
