"""Every candidate kernel of the oracles (section 3.3). SQL picks the best, in `oracle_choices`."""

from itertools import product

from dbcli.compute.engine.context import Context
from dbcli.compute.measures import PRIMARY, setting
from dbcli.compute.measures.psnr import Psnr
from dbcli.compute.methods.built_in import solver
from dbcli.compute.methods.directional import Directional
from dbcli.compute.methods.directions import Fixed
from dbcli.compute.methods.variants import Variant
from dbcli.compute.stages.cells import Cells, NamedMeasure
from dbcli.compute.stages.pairs import PairStage


class OracleStage(PairStage):
    def cells(self, context: Context) -> list[Cells]:
        context.needs_grey("the oracle")
        grid, wanted = context.study.oracle, super().cells(context)
        for length, angle in product(grid.lengths_px, range(-90, 90, grid.angle_step_deg)):
            method = Directional(Fixed(float(angle)), length, solver(context))
            variant = Variant("oracle_candidate", None, method)
            name = setting(length_px=length, angle_deg=angle)
            wanted.append(Cells(context, [variant], [NamedMeasure("psnr", PRIMARY, Psnr())], name))
        return wanted


PLANNER = OracleStage()
