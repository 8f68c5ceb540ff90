"""Stages that end by storing a few example pictures. SQL chooses them from the results."""

from collections import defaultdict
from collections.abc import Iterable

from dbcli.compute.pictures import ErrorPicture, MatchPicture
from dbcli.compute.planning.context import Context
from dbcli.compute.planning.pairs import PairStage, all_streams, sample
from dbcli.compute.planning.plan import Plan
from dbcli.compute.planning.recipes import Recipes, recipes
from dbcli.compute.probes import PRIMARY, Probe
from dbcli.compute.probes.matches import primary

_SCOPE = "where study = $study and dataset = $dataset"


class RestorationStage(PairStage):
    def follow_up(self, context: Context) -> Plan:
        rows, probe = context.rows(f"from error_examples {_SCOPE}"), ErrorPicture()
        return _pictures(context, ((r["item_id"], r["method"], r["seed"], probe) for r in rows))


class FeatureStage(PairStage):
    def follow_up(self, context: Context) -> Plan:
        wanted = []
        for row in context.rows(f"from match_examples {_SCOPE}"):
            item, probe = row["item_id"], MatchPicture(primary(context, row["detector"]))
            wanted += [(item, row["method"], row["seed"], probe), (item, "blur", None, probe)]
        return _pictures(context, wanted)


def _pictures(context: Context, wanted: Iterable[tuple[str, str, int | None, Probe]]) -> Plan:
    """`wanted` holds an item, a method, a seed and a probe for each picture, in any order."""
    streams = {(stream.method, stream.seed): stream for stream in all_streams(context)}
    by_item: dict[str, list[Recipes]] = defaultdict(list)
    for item, method, seed, probe in sorted(set(wanted), key=repr):
        by_item[item] += recipes(context, [streams[method, seed]], [("pictures", PRIMARY, probe)])
    return Plan([p.work(by_item[p.item_id]) for p in sample(context).pairs if p.item_id in by_item])
