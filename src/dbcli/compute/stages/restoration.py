"""Pixel scores, and then the pictures of the paper's Figure 6: one pair's errors."""

from collections import defaultdict

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan
from dbcli.compute.measures import PRIMARY
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import Cells, NamedMeasure, stored_keys
from dbcli.compute.stages.pairs import PairStage, frame_task, pairs_of
from dbcli.compute.stages.pictures import ErrorPicture
from dbcli.ingest.clips import Frame


class RestorationStage(PairStage):
    def follow_up(self, context: Context) -> Plan:
        variants = {(variant.label, variant.seed): variant for variant in all_variants(context)}
        picture = NamedMeasure("pictures", PRIMARY, ErrorPicture())
        pairs = {pair.item_id: pair for pair in pairs_of(context)}
        sql = "from error_examples where study = $study and dataset = $dataset order by method"
        shown = []
        for row in context.rows(sql):
            cells = Cells(context, [variants[row["method"], row["seed"]]], [picture])
            pair = pairs[row["item_id"]]
            shown += [(pair, cells, cell) for cell in cells.on(pair)]
        stored = stored_keys(context, [cell.key for _, _, cell in shown])
        by_pair: dict[Frame, list[Cells]] = defaultdict(list)
        for pair, cells, cell in shown:
            # A picture never leaves a study unfinished because its method is no longer at hand.
            if cell.key in stored or context.can_restore(cell.method):
                by_pair[pair].append(cells)
        return Plan([frame_task(pair, cells) for pair, cells in by_pair.items()])


PLANNER = RestorationStage()
