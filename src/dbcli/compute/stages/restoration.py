"""Pixel scores, and then the pictures of the paper's Figure 6: one pair's errors."""

from collections import defaultdict

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan
from dbcli.compute.measures import PRIMARY
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import Cells, NamedMeasure
from dbcli.compute.stages.pairs import PairStage, frame_task, pairs_of
from dbcli.compute.stages.pictures import ErrorPicture


class RestorationStage(PairStage):
    def follow_up(self, context: Context) -> Plan:
        variants = {(each.label, each.seed): each for each in all_variants(context)}
        picture = NamedMeasure("pictures", PRIMARY, ErrorPicture())
        by_item: dict[str, list[Cells]] = defaultdict(list)
        sql = (  # An imported method has no outputs to draw.
            "from error_examples anti join (from methods where source is null) "
            "using (method, dataset) where study = $study and dataset = $dataset order by method"
        )
        for row in context.rows(sql):
            shown = variants[row["method"], row["seed"]]
            by_item[row["item_id"]].append(Cells(context, [shown], [picture]))
        pairs = (pair for pair in pairs_of(context) if pair.item_id in by_item)
        return Plan([frame_task(pair, by_item[pair.item_id]) for pair in pairs])


PLANNER = RestorationStage()
