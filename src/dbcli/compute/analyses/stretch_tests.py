"""The sign-flip test of each contrast's stretches, where the data has under six groups."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Statistics, Study
from dbcli.stats.signflip import sign_flip_p
from dbcli.warehouse.reader import Row, Snapshot

#: Those that `judged_values` reads.
_STAGES = ("pixels", "two_view", "tracking", "restoration", "features", "odometry")
#: The signs that are drawn at a time, so that memory does not grow with a recording's length.
_SIGNS_AT_ONCE = 2**21


def stretch_tests(warehouse: Snapshot, study: Study, scope: Scope) -> list[Row]:
    sql = "from stretch_lists where study = $study and dataset = $dataset order by all"
    rows = warehouse.rows(sql, study=scope.study, dataset=scope.dataset)
    return list(sign_flip_tests(rows, study.statistics))


def sign_flip_tests(contrasts: list[Row], settings: Statistics) -> Iterator[Row]:
    """From rows of `stretch_lists` to those of `stretch_tests`."""

    def size(row: Row) -> int:
        return len(row["totals"])

    for n_stretches, alike in groupby(sorted(contrasts, key=size), size):
        rows = list(alike)
        p_values = sign_flip_p(
            np.array([row.pop("totals") for row in rows]),
            seed=settings.sign_flip_seed,
            resamples=settings.sign_flips,
            draws_at_once=max(_SIGNS_AT_ONCE // max(n_stretches, 512), 1),
        )
        for row, p_value in zip(rows, p_values.tolist(), strict=True):
            yield row | {"p_value": p_value}


ANALYSIS = Analysis("stretch_tests", stretch_tests, _STAGES, per=("study", "dataset"))
