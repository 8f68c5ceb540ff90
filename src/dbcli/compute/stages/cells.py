"""From a stage's methods and measures to keyed cells on any frame."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell
from dbcli.compute.engine.protocols import Measure, Method
from dbcli.compute.measures import PRIMARY, measure_modules
from dbcli.compute.methods.variants import Variant
from dbcli.digests import result_key
from dbcli.ingest.clips import Frame


class NamedMeasure(NamedTuple):
    name: str
    setting: str
    scorer: Measure


def stage_measures(context: Context) -> list[NamedMeasure]:
    return [
        NamedMeasure(name, *each)
        for name in context.stage.measures
        for each in measure_modules()[name].measures(context)
    ]


def unmet_needs(measures: Iterable[NamedMeasure], frames: Iterable[Frame]) -> dict[str, str]:
    """The measures that none of these frames allows, each with the reason."""
    has = frozenset[str]().union(*(frame.has for frame in frames))
    lacking = {each.name: " or ".join(sorted(each.scorer.needs - has)) for each in measures}
    return {name: f"the data has no {what}" for name, what in lacking.items() if what}


class Cells:
    """Every method by every measure, ready to be applied to frames."""

    def __init__(
        self,
        context: Context,
        variants: Iterable[Variant],
        measures: Sequence[NamedMeasure],
        setting: str = PRIMARY,
    ):
        """`setting` names what is special about the methods. A measure's own setting is added."""
        self._view = context.view
        self._measures = [
            each._replace(setting=_joined(setting, each.setting)) for each in measures
        ]
        self._variants = [
            (variant, [context.digest(self._view, variant.settings, m.scorer) for m in measures])
            for variant in variants
        ]

    def on(
        self, frame: Frame, part: int | None = None, without: Sequence[str] = ()
    ) -> Iterator[Cell]:
        """The cells of the measures that the frame allows. `without` are labels in lower case."""
        view, has = self._view, frame.has
        megapixels = min(frame.pixels, (view.crop_px or frame.pixels) ** 2) / 1e6
        megapixels *= 3 if view.colour else 1
        for variant, digests in self._variants:
            if variant.label.lower() in without:
                continue
            method, own = variant.on(frame)
            inputs, outputs = f"{frame.digest}:{own}", ((frame, method),)
            restoring_ms = (variant.settings or Method).cost_ms / max(len(digests), 1)
            for (name, setting, scorer), digest in zip(self._measures, digests, strict=True):
                if scorer.needs <= has and scorer.can_give(key := result_key(inputs, digest)):
                    labels = variant.label, variant.seed, setting, name, part
                    cost_ms = (scorer.cost_ms + restoring_ms) * megapixels
                    yield Cell(key, *labels, cost_ms, view, scorer, outputs)


def _joined(*settings: str) -> str:
    return ",".join(each for each in settings if each != PRIMARY) or PRIMARY
