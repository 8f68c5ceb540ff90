"""The follow-up that stores a few example pictures. SQL chooses them from the results."""

from collections import defaultdict
from collections.abc import Iterable

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Plan
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.measures import PRIMARY
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import Cells, NamedMeasure
from dbcli.compute.stages.pairs import frame_task, pairs_of


def picture_plan(context: Context, wanted: Iterable[tuple[str, str, int | None, Measure]]) -> Plan:
    """`wanted` holds an item, a method, a seed and a measure for each picture, in any order."""
    variants = {(each.label, each.seed): each for each in all_variants(context)}
    by_item: dict[str, list[Cells]] = defaultdict(list)
    for item, method, seed, measure in sorted(set(wanted), key=lambda each: repr(each[:3])):
        named = NamedMeasure("pictures", PRIMARY, measure)
        by_item[item].append(Cells(context, [variants[method, seed]], [named]))
    pairs = (pair for pair in pairs_of(context) if pair.item_id in by_item)
    return Plan([frame_task(pair, by_item[pair.item_id]) for pair in pairs])
