"""The rank test of a user's tracker's runs on each method against those on a baseline."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Study
from dbcli.stats.runs import stratified_rank_test
from dbcli.warehouse.reader import Row, Snapshot

_CONTRAST = ("study", "dataset", "tracker", "method", "baseline")


def tracker_tests(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    if warehouse.rows("from trackers where study = $study", study=scope.study):
        sql = "from tracker_contrasts where study = $study and dataset = $dataset order by item_id"
        yield from rank_tests(warehouse.rows(sql, study=scope.study, dataset=scope.dataset))


def rank_tests(contrasts: Iterable[Row]) -> Iterator[Row]:
    """From rows of `tracker_contrasts` to those of `tracker_tests`."""
    recordings = defaultdict(list)
    for row in contrasts:
        runs = [row[side] and row[side]["ranked"] for side in ("own", "other")]
        if all(runs):
            recordings[tuple(row[name] for name in _CONTRAST)].append(tuple(map(np.array, runs)))
    for contrast, strata in sorted(recordings.items()):
        p_value, _ = stratified_rank_test(strata)  # type: ignore[arg-type]
        yield dict(zip(_CONTRAST, contrast, strict=True), stage="tracking", p_value=p_value)


ANALYSIS = Analysis("tracker_tests", tracker_tests, stages=("tracking",))
