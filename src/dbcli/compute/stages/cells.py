"""From a stage's methods and measures to keyed cells on any frame."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell
from dbcli.compute.engine.protocols import Measure, Method
from dbcli.compute.engine.samples import View
from dbcli.compute.measures import PRIMARY, measure_modules
from dbcli.compute.methods.variants import Variant
from dbcli.digests import result_key
from dbcli.ingest.clips import Clip, Frame


class NamedMeasure(NamedTuple):
    name: str
    setting: str
    scorer: Measure


def stage_measures(context: Context) -> list[NamedMeasure]:
    return [
        NamedMeasure(name, *measure)
        for name in context.stage.measures
        for measure in measure_modules()[name].measures(context)
    ]


def unmet_needs(measures: Iterable[NamedMeasure], clips: Iterable[Clip]) -> dict[str, str]:
    """The measures that none of these clips allows, each with the reason."""
    has = frozenset[str]().union(*(frame.has for clip in clips for frame in clip.frames[:1]))
    lacking = {named.name: " or ".join(sorted(named.scorer.needs - has)) for named in measures}
    return {name: f"the data has no {what}" for name, what in lacking.items() if what}


def stored_keys(context: Context, keys: list[str]) -> set[str]:
    """Those of the keys that have a result."""
    sql = "select key::varchar from results where key in (select unnest($keys::uuid[]))"
    return {key.replace("-", "") for key in context.warehouse.column(sql, keys=keys)}


class Cells:
    """Every method by every measure, ready to be applied to frames."""

    def __init__(
        self,
        context: Context,
        variants: Iterable[Variant],
        measures: Sequence[NamedMeasure],
        special: str = PRIMARY,
        view: View | None = None,
    ):
        """`special` names how the methods differ. Each measure's setting is appended to it."""
        view = view or context.view
        grey = replace(view, colour=False)
        self._views = [view if measure.scorer.sees_colour else grey for measure in measures]
        self._measures = [
            measure._replace(setting=_joined(special, measure.setting)) for measure in measures
        ]
        self._variants = [
            (
                variant,
                [
                    context.digest(view, variant.settings, measure.scorer)
                    for view, measure in zip(self._views, measures, strict=True)
                ],
            )
            for variant in variants
        ]

    def on(
        self,
        frame: Frame,
        part: int | None = None,
        without: Sequence[str] = (),
        later: Sequence[Frame] = (),
    ) -> Iterator[Cell]:
        """The cells of the measures that the frame allows. `without` are labels in lower case.

        `later` are the frames that a measure across frames is given after this one.
        """
        if not self._variants:
            return
        has = frame.has
        sizes = [_megapixels(frame, view) for view in self._views]
        # The digests of the frames that each measure reads, or None where it cannot run.
        read = [
            _inputs(measure.scorer, frame, later) if measure.scorer.needs <= has else None
            for measure in self._measures
        ]
        for variant, digests in self._variants:
            if variant.label.lower() in without:
                continue
            methods, output_digests = zip(*map(variant.on, (frame, *later)), strict=True)
            outputs = tuple(zip((frame, *later), methods, strict=True))
            restoring_ms = (variant.settings or Method).cost_ms / max(len(digests), 1)
            per_measure = zip(self._measures, self._views, sizes, digests, read, strict=True)
            for named, view, megapixels, digest, inputs in per_measure:
                if inputs is None:
                    continue
                scorer = named.scorer
                if frame.shares_reference and scorer.ignores_input and variant.label == "sharp":
                    read_alone = [variant.keyed(one) for one in (frame, *later)[: len(inputs)]]
                    inputs = [one.digest_with(scorer.needs) for one in read_alone]
                key = result_key(":".join([*inputs, *output_digests[: len(inputs)]]), digest)
                if scorer.can_give(key):
                    labels = variant.label, variant.seed, named.setting, named.name, part
                    cost_ms = (scorer.cost_ms + restoring_ms) * megapixels
                    yield Cell(key, *labels, cost_ms, view, scorer, outputs[: len(inputs)])


def _megapixels(frame: Frame, view: View) -> float:
    pixels = min(frame.pixels, (view.crop_px or frame.pixels) ** 2)
    return pixels * (3 if view.colour else 1) / 1e6


def _inputs(scorer: Measure, frame: Frame, later: Sequence[Frame]) -> list[str] | None:
    if not scorer.across_frames:
        return [frame.digest_with(scorer.needs)]
    return [one.digest_with(scorer.needs) for one in (frame, *later)] if later else None


def _joined(*settings: str) -> str:
    return ",".join(setting for setting in settings if setting != PRIMARY) or PRIMARY
