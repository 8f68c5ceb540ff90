"""λ and τ: tried on the calibration groups, locked, then used on the others (section 3.14)."""

from itertools import product

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan, Planner, Task
from dbcli.compute.measures import setting
from dbcli.compute.methods.built_in import solver
from dbcli.compute.methods.controls import Unchanged
from dbcli.compute.methods.directions import RadonDirection
from dbcli.compute.methods.paper import Stopped
from dbcli.compute.methods.variants import Variant
from dbcli.compute.stages.cells import Cells, stage_measures
from dbcli.compute.stages.pairs import choose_pairs, frame_task
from dbcli.errors import UserError
from dbcli.manifests.labels import parse_label

_BASELINE = Variant("blur", None, Unchanged())


class StoppingStage(Planner):
    study_wide = True
    follow_up_tables = ("locks",)

    def first_round(self, context: Context) -> Plan:
        context.needs_grey("the stopping rule")
        grid, measures, wanted = context.study.stopping, stage_measures(context), []
        for weight, tau in product((0.0, *grid.tv_weights), grid.multipliers):
            labels = _labels(context, "tv" if weight else "discrepancy")
            variants = [_variant(context, label, weight, tau, grid.multipliers) for label in labels]
            if variants:
                name = setting(tv_weight=weight, multiplier=tau)
                wanted.append(Cells(context, [_BASELINE, *variants], measures, name))
        return Plan(_tasks(context, "calibration", wanted), choose_pairs(context).tables)

    def follow_up(self, context: Context) -> Plan:
        locks = context.rows(
            "select method, tv_weight, multiplier, q_norm_change, psnr_change, n_items "
            "from stopping_candidates where study = $study and place = 1 order by method"
        )
        variants = [_variant(context, k["method"], k["tv_weight"], k["multiplier"]) for k in locks]
        wanted = [Cells(context, [_BASELINE, *variants], stage_measures(context))]
        return Plan(_tasks(context, "validation", wanted) if locks else (), {"locks": locks})


def _tasks(context: Context, side: str, wanted: list[Cells]) -> list[Task]:
    chosen = choose_pairs(context)
    return [frame_task(p, wanted) for p in chosen.pairs if chosen.splits.get(p.item_id) == side]


def _labels(context: Context, family: str) -> list[str]:
    families = {label: parse_label(label, "stopping").family for label in context.stage.methods}
    if set(families.values()) - {"blur", "discrepancy", "tv"}:
        raise UserError("stages.stopping.methods takes only blur, discrepancy_ and tv_ methods.")
    return [label for label in families if families[label] == family]


def _variant(
    context: Context, text: str, weight: float, tau: float, alongside: tuple[float, ...] = ()
) -> Variant:
    label, limits = parse_label(text, "stopping"), context.study.stopping
    method = Stopped(
        RadonDirection(context.study.radon, label.printed),
        label.length_px or 0,
        solver(context, limits.max_iterations),
        limits.min_iterations,
        weight,
        tau,
        alongside,
    )
    return Variant(text, None, method)


PLANNER = StoppingStage()
