"""From a stage's labels and measures to recipes: all of a cell but the item."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dbcli.compute.directions import (
    Direction,
    Fixed,
    RadonDirection,
    RandomDirection,
    TensorDirection,
)
from dbcli.compute.models.restoration import BlurredFrame
from dbcli.compute.planning.context import Context
from dbcli.compute.planning.plan import Planned
from dbcli.compute.planning.user_methods import UserMethod
from dbcli.compute.probes import PRIMARY, Probe, probes_of
from dbcli.compute.restorers import (
    Adaptive,
    Directional,
    Local,
    Placebo,
    Reference,
    Restorer,
    Solver,
    Unchanged,
    Wiener,
)
from dbcli.compute.scene import View
from dbcli.compute.scoring import Cell
from dbcli.digests import work_key
from dbcli.manifests.labels import parse_label

#: A measure's name, a setting and a probe.
Measures = Sequence[tuple[str, str, Probe]]


@dataclass(frozen=True)
class Stream:
    """One method with one seed."""

    method: str
    seed: int | None
    restorer: Restorer | UserMethod

    @property
    def settings(self) -> Restorer | None:
        """What identifies it for every frame. A user's method is identified frame by frame."""
        return self.restorer if isinstance(self.restorer, Restorer) else None

    def on(self, name: str, frame: BlurredFrame) -> tuple[Restorer, str]:
        """The restorer for the frame `dataset/group/frame`, and what it adds to the inputs."""
        if isinstance(self.restorer, Restorer):
            return self.restorer, "" if self.seed is None else name
        supplied = self.restorer.on(name, frame)
        return supplied, supplied.digest


@dataclass(frozen=True)
class Recipes:
    """A stream's cells, ready to be applied to any frame."""

    stream: Stream
    view: View
    #: A measure's name, a setting, a probe, the recipe's digest and its cost for a megapixel.
    entries: Sequence[tuple[str, str, Probe, str, float]]

    def on(
        self, name: str, frame: BlurredFrame, inputs: str, pixels: int, part: int | None = None
    ) -> Iterator[Planned]:
        """`inputs` is a digest of the blurred frame and its reference."""
        restorer, more = self.stream.on(name, frame)
        method, seed = self.stream.method, self.stream.seed
        size = min(pixels, (self.view.crop_px or pixels) ** 2) * (3 if self.view.colour else 1)
        for measure, setting, probe, recipe, cost_ms in self.entries:
            key = work_key(f"{inputs}:{more}", recipe)
            if not probe.can_give(key):
                continue
            cell = Cell(key, self.view, restorer, probe)
            yield Planned(key, method, seed, setting, measure, part, cost_ms * size / 1e6, cell)


def stage_measures(context: Context) -> Measures:
    return [(name, *each) for name in context.stage.measures for each in probes_of(name, context)]


def recipes(
    context: Context, streams: Iterable[Stream], measures: Measures, setting: str = PRIMARY
) -> list[Recipes]:
    """`setting` names what is special about the streams. A measure's own setting is added."""
    made = []
    for stream in streams:
        restoring_ms = (stream.settings or Restorer).cost_ms / max(len(measures), 1)
        entries = [
            (
                name,
                ",".join(part for part in (setting, own) if part != PRIMARY) or PRIMARY,
                probe,
                context.recipe_digest(context.view, stream.settings, probe),
                probe.cost_ms + restoring_ms,
            )
            for name, own, probe in measures
        ]
        made.append(Recipes(stream, context.view, entries))
    return made


def solver(context: Context, iterations: int | None = None, boundary: str | None = None) -> Solver:
    settings = context.study.deconvolution
    return Solver(
        settings.support_px,
        iterations or settings.iterations,
        boundary or context.stage.boundary,
        settings.start,
    )


def built_in_streams(
    context: Context, *, boundary: str | None = None, balance: float | None = None
) -> list[Stream]:
    return [
        Stream(label, seed, restorer)
        for label in context.stage.methods
        for seed, restorer in _restorers(context, label, boundary, balance)
    ]


def _restorers(
    context: Context, text: str, boundary: str | None, balance: float | None
) -> Sequence[tuple[int | None, Restorer]]:
    study, settings = context.study, context.study.deconvolution
    label = parse_label(text, context.scope.stage)
    solving, length = solver(context, label.iterations, boundary), label.length_px or 0
    if label.family == "placebo":
        return [(seed, Placebo(seed)) for seed in study.seeds.placebo]
    if label.family == "random":
        return [(s, Directional(RandomDirection(s), length, solving)) for s in study.seeds.random]
    fixed, tensor = Fixed(settings.fixed_angle_deg), TensorDirection(study.tensor, label.printed)
    directions: dict[str, Direction] = {
        "fixed": fixed,
        "tensor": tensor,
        "radon": RadonDirection(study.radon, label.printed),
    }
    families: dict[str, Restorer] = {
        "blur": Unchanged(),
        "sharp": Reference(),
        "adaptive": Adaptive(tensor, solving),
        "fallback": Adaptive(tensor, solving, settings.confidence_threshold),
        "local": Local(tensor, solving, settings.tile_overlap_px),
        "wiener": Wiener(fixed, length, settings.support_px, balance or settings.wiener_balance),
        **{name: Directional(source, length, solving) for name, source in directions.items()},
    }
    return [(None, families[label.family])]
