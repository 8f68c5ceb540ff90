"""Matches with the reference, and then pictures of each method's best and worst pair."""

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan
from dbcli.compute.measures.matches import primary
from dbcli.compute.stages.examples import picture_plan
from dbcli.compute.stages.pairs import PairStage
from dbcli.compute.stages.pictures import MatchPicture


class FeatureStage(PairStage):
    def follow_up(self, context: Context) -> Plan:
        wanted = []
        for row in context.rows("from match_examples where study = $study and dataset = $dataset"):
            item, picture = row["item_id"], MatchPicture(primary(context, row["detector"]))
            wanted += [(item, row["method"], row["seed"], picture), (item, "blur", None, picture)]
        return picture_plan(context, wanted)


PLANNER = FeatureStage()
