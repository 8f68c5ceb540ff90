"""The built-in method that each label stands for, with a study's settings."""

from collections.abc import Sequence

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.protocols import Method
from dbcli.compute.methods.controls import Placebo, Reference, Sharpen, Unchanged
from dbcli.compute.methods.directional import Directional, Solver
from dbcli.compute.methods.directions import (
    Direction,
    Fixed,
    RadonDirection,
    RandomDirection,
    TensorDirection,
)
from dbcli.compute.methods.paper import Adaptive, Local, Wiener
from dbcli.compute.methods.variants import Variant
from dbcli.manifests.labels import parse_label


def solver(context: Context, iterations: int | None = None, boundary: str | None = None) -> Solver:
    settings = context.study.deconvolution
    return Solver(
        settings.support_px,
        iterations or settings.iterations,
        boundary or context.stage.boundary,
        settings.start,
    )


def built_in_variants(
    context: Context, *, boundary: str | None = None, balance: float | None = None
) -> list[Variant]:
    taken = [row["method"] for row in context.rows("from taken_labels where study = $study")]
    return [
        Variant(label, seed, method)
        for label in context.stage.methods
        if label not in taken
        for seed, method in _methods(context, label, boundary, balance)
    ]


def _placebo_seeds(context: Context) -> Sequence[int]:
    """One seed is enough where the noise floor is taken over many scenes or stretches."""
    seeds = context.study.seeds.placebo
    sql = "from datasets where dataset = $dataset and all_placebo_seeds is null"
    return seeds[:1] if context.stage.repeat and context.rows(sql) else seeds


def _methods(
    context: Context, text: str, boundary: str | None, balance: float | None
) -> Sequence[tuple[int | None, Method]]:
    study, settings = context.study, context.study.deconvolution
    label = parse_label(text, context.scope.stage)
    solving, length = solver(context, label.iterations, boundary), label.length_px or 0
    if label.family == "placebo":
        return [(seed, Placebo(seed)) for seed in _placebo_seeds(context)]
    if label.family == "random":
        return [(s, Directional(RandomDirection(s), length, solving)) for s in study.seeds.random]
    fixed, tensor = Fixed(settings.fixed_angle_deg), TensorDirection(study.tensor, label.printed)
    directions: dict[str, Direction] = {
        "fixed": fixed,
        "tensor": tensor,
        "radon": RadonDirection(study.radon, label.printed),
    }
    families: dict[str, Method] = {
        "blur": Unchanged(),
        "sharp": Reference(),
        "sharpen": Sharpen(),
        "adaptive": Adaptive(tensor, solving),
        "fallback": Adaptive(tensor, solving, settings.confidence_threshold),
        "local": Local(tensor, solving, settings.tile_overlap_px),
        "wiener": Wiener(fixed, length, settings.support_px, balance or settings.wiener_balance),
        **{name: Directional(source, length, solving) for name, source in directions.items()},
    }
    return [(None, families[label.family])]
