"""Stages on pairs: a sample of them, by the stage's methods and measures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from dbcli.compute.planning.context import Context
from dbcli.compute.planning.plan import Plan, Planned, Planner, Work
from dbcli.compute.planning.recipes import (
    Recipes,
    Stream,
    built_in_streams,
    recipes,
    stage_measures,
)
from dbcli.compute.planning.user_methods import user_methods
from dbcli.compute.probes import setting
from dbcli.compute.running.tasks import Restored
from dbcli.compute.scene import Frames
from dbcli.compute.scoring import ImageTask
from dbcli.errors import UserError
from dbcli.ingest.images import ImageFile
from dbcli.manifests.subsets import choose_subset
from dbcli.warehouse.reader import Row


@dataclass(frozen=True, slots=True)
class Pair:
    dataset: str
    group_id: str
    item_id: str
    blur: ImageFile
    sharp: ImageFile
    pixels: int
    problem: str | None

    @property
    def name(self) -> str:
        return f"{self.dataset}/{self.item_id}"

    def load(self, restored: Restored) -> Frames:
        if self.problem:
            raise UserError(self.problem)
        return Frames(self.name, self.blur.read_rgb(), self.sharp.read_rgb(), restored)

    def work(self, wanted: Sequence[Recipes]) -> Work:
        planned, task = partial(self._planned, wanted), partial(ImageTask, self)
        return Work(self.item_id, self.group_id, self.item_id, self.pixels, planned, task)

    def _planned(self, wanted: Sequence[Recipes]) -> Iterator[Planned]:
        inputs = self.name if self.problem else f"{self.blur.digest}:{self.sharp.digest}"
        for each in wanted:
            yield from each.on(self.name, self.blur, inputs, self.pixels)


@dataclass(frozen=True)
class Sample:
    #: The pairs that the stage runs on.
    pairs: list[Pair]
    #: The side of each member of the subset.
    splits: dict[str, str]
    tables: dict[str, list[Row]]


def read_pairs(context: Context, dataset: str) -> list[Pair]:
    root = context.roots[dataset]
    rows = context.warehouse.stream(
        "select * from pairs where dataset = $dataset order by item_id", dataset=dataset
    )
    return [
        Pair(
            dataset,
            row["group_id"],
            row["item_id"],
            ImageFile(root / row["blur_path"], row["blur_digest"]),
            ImageFile(root / row["sharp_path"], row["sharp_digest"]),
            (row["width"] or 0) * (row["height"] or 0),
            row["problem"],
        )
        for row in rows
    ]


def sample(context: Context) -> Sample:
    dataset = context.scope.dataset
    pairs = context.shared(("pairs", dataset), lambda: read_pairs(context, dataset))
    group_of = {pair.item_id: pair.group_id for pair in pairs}
    splits = choose_subset(context.study.subset, dataset, group_of)
    members = [{"group_id": group_of[i], "item_id": i, "split": side} for i, side in splits.items()]
    if context.stage.sample == "subset":
        pairs = [pair for pair in pairs if pair.item_id in splits]
    return Sample(pairs, splits, {"subset_members": members})


def all_streams(context: Context) -> list[Stream]:
    own = [Stream(label, None, method) for label, method in user_methods(context).items()]
    return built_in_streams(context) + own


class PairStage(Planner):
    def first_round(self, context: Context) -> Plan:
        chosen, wanted = sample(context), self.recipes(context)
        subset_only = context.study.subset.only_methods
        elsewhere = [each for each in wanted if each.stream.method.lower() not in subset_only]
        works = [p.work(wanted if p.item_id in chosen.splits else elsewhere) for p in chosen.pairs]
        return Plan(works, chosen.tables)

    def recipes(self, context: Context) -> list[Recipes]:
        stage, measures = context.stage, stage_measures(context)
        wanted = recipes(context, all_streams(context), measures)
        for boundary in sorted(set(stage.also_boundaries) - {stage.boundary}):
            streams = built_in_streams(context, boundary=boundary)
            wanted += recipes(context, streams, measures, setting(boundary=boundary))
        for balance in sorted(set(stage.also_balances)):
            streams = built_in_streams(context, balance=balance)
            wanted += recipes(context, streams, measures, setting(balance=balance))
        return wanted
