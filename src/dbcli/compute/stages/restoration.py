"""Pixel scores, and then pictures of one pair's errors."""

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan
from dbcli.compute.stages.examples import picture_plan
from dbcli.compute.stages.pairs import PairStage
from dbcli.compute.stages.pictures import ErrorPicture


class RestorationStage(PairStage):
    def follow_up(self, context: Context) -> Plan:
        rows = context.rows("from error_examples where study = $study and dataset = $dataset")
        wanted = ((row["item_id"], row["method"], row["seed"], ErrorPicture()) for row in rows)
        return picture_plan(context, wanted)


PLANNER = RestorationStage()
