"""λ and τ: tried on the calibration groups, locked, then used on the others (section 3.14)."""

from itertools import product

from dbcli.compute.directions import RadonDirection
from dbcli.compute.planning.context import Context
from dbcli.compute.planning.pairs import sample
from dbcli.compute.planning.plan import Plan, Planner, Work
from dbcli.compute.planning.recipes import Recipes, Stream, recipes, solver, stage_measures
from dbcli.compute.probes import setting
from dbcli.compute.restorers import Stopped, Unchanged
from dbcli.errors import UserError
from dbcli.manifests.labels import parse_label

_BASELINE = Stream("blur", None, Unchanged())


class StoppingStage(Planner):
    study_wide = True
    follow_up_tables = ("locks",)

    def first_round(self, context: Context) -> Plan:
        context.needs_grey("the stopping rule")
        grid, measures, wanted = context.study.stopping, stage_measures(context), []
        for weight, tau in product((0.0, *grid.tv_weights), grid.multipliers):
            labels = _labels(context, "tv" if weight else "discrepancy")
            streams = [_stream(context, label, weight, tau, grid.multipliers) for label in labels]
            if streams:
                name = setting(tv_weight=weight, multiplier=tau)
                wanted += recipes(context, [_BASELINE, *streams], measures, name)
        return Plan(_works(context, "calibration", wanted), sample(context).tables)

    def follow_up(self, context: Context) -> Plan:
        locks = context.rows(
            "select method, tv_weight, multiplier, q_norm_change, psnr_change, n_items "
            "from stopping_candidates where study = $study and place = 1 order by method"
        )
        streams = [_stream(context, k["method"], k["tv_weight"], k["multiplier"]) for k in locks]
        wanted = recipes(context, [_BASELINE, *streams], stage_measures(context))
        return Plan(_works(context, "validation", wanted) if locks else (), {"locks": locks})


def _works(context: Context, side: str, wanted: list[Recipes]) -> list[Work]:
    chosen = sample(context)
    return [pair.work(wanted) for pair in chosen.pairs if chosen.splits.get(pair.item_id) == side]


def _labels(context: Context, family: str) -> list[str]:
    families = {label: parse_label(label, "stopping").family for label in context.stage.methods}
    if set(families.values()) - {"blur", "discrepancy", "tv"}:
        raise UserError("stages.stopping.methods takes only blur, discrepancy_ and tv_ methods.")
    return [label for label in families if families[label] == family]


def _stream(
    context: Context, text: str, weight: float, tau: float, alongside: tuple[float, ...] = ()
) -> Stream:
    label, limits = parse_label(text, "stopping"), context.study.stopping
    restorer = Stopped(
        RadonDirection(context.study.radon, label.printed),
        label.length_px or 0,
        solver(context, limits.max_iterations),
        limits.min_iterations,
        weight,
        tau,
        alongside,
    )
    return Stream(text, None, restorer)
