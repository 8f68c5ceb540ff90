"""Each contrast's bootstrap interval, sign-flip test and leave-one-out range (section 3.6)."""

from collections.abc import Iterator
from itertools import accumulate, groupby, islice

import numpy as np

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Study
from dbcli.stats.bootstrap import cluster_intervals
from dbcli.stats.signflip import is_exact, leave_one_out_range, sign_flip_p
from dbcli.warehouse.reader import Row, Snapshot

_CONTRASTS_AT_ONCE = 1024
_CELLS_AT_ONCE = 100_000


def intervals(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    bootstrap, settings = study.stage(scope.stage).bootstrap, study.statistics
    if bootstrap is None:
        return
    contrasts = _contrasts(warehouse, scope)
    for groups, alike in groupby(contrasts, key=lambda row: len(row["totals"])):
        while rows := list(islice(alike, _CONTRASTS_AT_ONCE)):
            totals, sizes = (np.array([r.pop(n) for r in rows], float) for n in ("totals", "sizes"))
            ends = cluster_intervals(totals, sizes, **bootstrap.model_dump())
            means = totals / sizes
            p = sign_flip_p(means, seed=settings.sign_flip_seed, resamples=settings.sign_flips)
            values = np.column_stack([ends, p, leave_one_out_range(means)]).tolist()
            names = ("ci_low", "ci_high", "p_value", "loo_low", "loo_high")
            exact = {"p_exact": is_exact(groups, settings.sign_flips)}
            for row, figures in zip(rows, values, strict=True):
                yield row | exact | dict(zip(names, figures, strict=True))


def _contrasts(warehouse: Snapshot, scope: Scope) -> Iterator[Row]:
    """Yields the contrasts with two groups or more. A large stage is read in parts, for memory."""
    if warehouse.rows("from datasets where dataset = $name and n_items = 1", name=scope.dataset):
        return  # One recording has no second group, however long it is.
    where = "study = $study and stage = $stage and dataset = $dataset"
    sql = f"from group_effect_lists where {where} and len(totals) > 1"
    order = "order by len(totals), method, baseline, setting, metric"
    sizes = warehouse.rows(f"from setting_sizes where {where} order by setting", **scope._asdict())
    if sum(row["planned"] for row in sizes) <= _CELLS_AT_ONCE:
        yield from warehouse.rows(f"{sql} {order}", **scope._asdict())
        return
    # Every query reads all of the warehouse's facts, so there should be few.
    ends = accumulate(row["planned"] for row in sizes)
    for _, run in groupby(zip(sizes, ends, strict=True), lambda pair: pair[1] // _CELLS_AT_ONCE):
        settings = [row["setting"] for row, _ in run]
        some = f"{sql} and setting between $first and $last {order}"
        yield from warehouse.rows(some, first=settings[0], last=settings[-1], **scope._asdict())


ANALYSIS = Analysis("intervals", intervals)
