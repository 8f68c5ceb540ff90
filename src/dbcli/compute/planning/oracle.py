"""Every candidate kernel of the oracles (section 3.3). SQL picks the best, in `oracle_choices`."""

from itertools import product

from dbcli.compute.directions import Fixed
from dbcli.compute.planning.context import Context
from dbcli.compute.planning.pairs import PairStage
from dbcli.compute.planning.recipes import Recipes, Stream, recipes, solver
from dbcli.compute.probes import PRIMARY, setting
from dbcli.compute.probes.psnr import Psnr
from dbcli.compute.restorers import Directional


class OracleStage(PairStage):
    def recipes(self, context: Context) -> list[Recipes]:
        context.needs_grey("the oracle")
        grid, wanted = context.study.oracle, super().recipes(context)
        for length, angle in product(grid.lengths_px, range(-90, 90, grid.angle_step_deg)):
            restorer = Directional(Fixed(float(angle)), length, solver(context))
            stream = Stream("oracle_candidate", None, restorer)
            name = setting(length_px=length, angle_deg=angle)
            wanted += recipes(context, [stream], [("psnr", PRIMARY, Psnr())], name)
        return wanted
