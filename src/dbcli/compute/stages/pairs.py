"""Stages on pairs: a sample of them, by the stage's methods and measures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan, Planner, Task
from dbcli.compute.measures import setting
from dbcli.compute.methods.built_in import built_in_variants
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.batches import task_name
from dbcli.compute.stages.cells import Cells, stage_measures, unmet_needs
from dbcli.ingest.clips import Frame
from dbcli.manifests.subsets import choose_subset
from dbcli.warehouse.reader import Row


def pairs_of(context: Context, dataset: str | None = None) -> list[Frame]:
    frames = (
        frame for clip in context.clips(dataset) for frame in clip.frames if not frame.trimmed
    )
    return sorted(frames, key=lambda frame: frame.item_id)


def frame_task(frame: Frame, wanted: Sequence[Cells], without: Sequence[str] = ()) -> Task:
    """The task of a frame that is an item of its own."""
    return Task(
        frame.item_id,
        frame.group_id,
        frame.item_id,
        frame.pixels,
        lambda: (cell for cells in wanted for cell in cells.on(frame, without=without)),
        frame.problem,
    )


@dataclass(frozen=True)
class ChosenPairs:
    #: Those that the stage runs on.
    pairs: list[Frame]
    #: The side of each member of the subset.
    splits: dict[str, str]
    tables: dict[str, list[Row]]


def choose_pairs(context: Context) -> ChosenPairs:
    pairs = pairs_of(context)
    group_of = {pair.item_id: pair.group_id for pair in pairs}
    splits = choose_subset(context.study.subset, context.scope.dataset, group_of)
    members = [{"group_id": group_of[i], "item_id": i, "split": side} for i, side in splits.items()]
    if context.stage.sample == "subset":
        pairs = [pair for pair in pairs if pair.item_id in splits]
    return ChosenPairs(pairs, splits, {"subset_members": members})


class PairStage(Planner):
    def first_round(self, context: Context) -> Plan:
        chosen, wanted = choose_pairs(context), self.cells(context)
        subset_only = context.study.subset.only_methods
        tasks = [
            replace(
                frame_task(pair, wanted, () if pair.item_id in chosen.splits else subset_only),
                name=task_name(context, pair),
            )
            for pair in chosen.pairs
        ]
        return Plan(tasks, chosen.tables, unmet_needs(stage_measures(context), context.clips()))

    def cells(self, context: Context) -> list[Cells]:
        stage, measures = context.stage, stage_measures(context)
        wanted = [Cells(context, all_variants(context), measures)]
        for boundary in sorted(set(stage.also_boundaries) - {stage.boundary}):
            variants = built_in_variants(context, boundary=boundary)
            wanted.append(Cells(context, variants, measures, setting(boundary=boundary)))
        for balance in sorted(set(stage.also_balances)):
            variants = built_in_variants(context, balance=balance)
            wanted.append(Cells(context, variants, measures, setting(balance=balance)))
        return wanted
