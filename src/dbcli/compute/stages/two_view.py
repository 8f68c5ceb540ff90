"""The question `matches`: a method's outputs of different frames, matched with each other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan, Planner
from dbcli.compute.matchers.registered import study_matchers
from dbcli.compute.measures import Measure
from dbcli.compute.measures.aligned import is_unaligned
from dbcli.compute.measures.net_anchored import NetAnchored
from dbcli.compute.stages.batches import Scored, batches
from dbcli.compute.stages.cells import stage_measures
from dbcli.compute.stages.comparisons import comparison_plan
from dbcli.compute.stages.pictures import AnchoredMatches, PairMatches
from dbcli.compute.stages.questions import question_plan, scored_pairs
from dbcli.compute.stages.sampled import sampled_batches, sampled_methods
from dbcli.compute.stages.sequences import holds_sequences
from dbcli.ingest.clips import RECORDING_KINDS, Frame
from dbcli.warehouse.reader import Row


class TwoViewStage(Planner):
    kinds = ("pairs", *RECORDING_KINDS)
    follows_up_once = True

    def first_round(self, context: Context) -> Plan:
        context.needs_whole_frames("two_view")
        measures = stage_measures(context)
        added = context.rows("from matchers where study = $study")
        scorers = {
            named.scorer: f"{name}_{named.name}"
            for named in measures
            if added and (name := getattr(named.scorer, "name", None))
        }
        plan = question_plan(context, measures, lambda scored: scored.partners)
        return replace(plan, scorers=scorers)

    def follow_up(self, context: Context) -> Plan:
        name, matcher = next(iter(study_matchers(context).items()))
        anchored = AnchoredMatches(NetAnchored(name, matcher, is_unaligned(context)))
        sampled = sampled_methods(context)

        @cache
        def partners(of_sample: bool) -> dict[tuple, Sequence[Frame]]:
            return {(s.frame.item_id, s.part): s.partners for s in _scored(context, of_sample)}

        def matching(row: Row) -> tuple[Measure, Sequence[Frame]]:
            if row["metric"] == f"{name}_net_anchored":
                return anchored, ()
            of_sample = row["method"] in sampled or row["baseline"] in sampled
            return PairMatches(matcher), partners(of_sample)[row["item_id"], row["part"]]

        return comparison_plan(context, matching)


def _scored(context: Context, of_sample: bool) -> list[Scored]:
    if not holds_sequences(context):
        return [scored for _, scored in scored_pairs(context)]
    named = sampled_batches(context) if of_sample else batches(context)
    return [scored for batch in named.values() for scored in batch]


PLANNER = TwoViewStage()
