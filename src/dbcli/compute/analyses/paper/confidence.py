"""How well the confidence ranks the images that the adaptive branch improves (section 3.6)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.study import Bootstrap, Study
from dbcli.stats.ranking import discrimination
from dbcli.stats.replicates import defined_interval, group_counts, replicate
from dbcli.warehouse.reader import Row, Snapshot

_STATISTICS = ("roc_auc", "average_precision", "prevalence")


@dataclass(frozen=True)
class Images:
    scores: Array
    gains: Array
    #: Each image's row in `counts`, whose columns are the sample and its replicates.
    group_of: Array
    counts: Array

    def replicated(self) -> Array:
        statistic = partial(discrimination, self.scores, self.gains)
        return replicate(statistic, self.group_of, self.counts)


def confidence_rankings(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    settings = study.statistics
    bootstrap = settings.feature_confidence if scope.stage == "features" else settings.confidence
    images = warehouse.rows(
        "select method, metric, dataset, group_id, confidence, gain from confidence_scores "
        "where study = $study and stage = $stage order by method, metric, dataset, item_id",
        study=scope.study,
        stage=scope.stage,
    )
    for (method, metric), alike in groupby(images, itemgetter("method", "metric")):
        sets = {name: list(rows) for name, rows in groupby(alike, itemgetter("dataset"))}
        key = {"study": scope.study, "stage": scope.stage, "method": method, "metric": metric}
        yield from (key | row for row in rank_confidence(sets, bootstrap))


def rank_confidence(sets: dict[str, list[Row]], bootstrap: Bootstrap) -> Iterator[Row]:
    """A row for each data set and, where there are several, their macro and pooled rows."""
    alone = {name: _resampled(rows, bootstrap.seed, bootstrap) for name, rows in sets.items()}
    replicated = {name: images.replicated() for name, images in alone.items()}
    for name, images in alone.items():
        yield {"pooling": "dataset", "dataset": name} | _summary(replicated[name], [images])
    if len(sets) < 2:
        return
    # Sets with the same groups, such as RealBlur-J and -R, show the same scenes and share their
    # draws. Each further list of groups takes the next seed, so that its draws are independent.
    seeds: dict[frozenset[str], int] = {}
    parts = []
    for name, rows in sets.items():
        groups = frozenset(row["group_id"] for row in rows)
        seed = seeds.setdefault(groups, bootstrap.seed + len(seeds))
        parts.append(alone[name] if seed == bootstrap.seed else _resampled(rows, seed, bootstrap))
        if seed != bootstrap.seed:
            replicated[name] = parts[-1].replicated()
    yield {"pooling": "macro"} | _summary(np.mean(list(replicated.values()), axis=0), parts)
    yield {"pooling": "pooled"} | _summary(_pooled(parts).replicated(), parts)


def _resampled(rows: Sequence[Row], seed: int, bootstrap: Bootstrap) -> Images:
    scores, gains, ids = (
        np.array([r[n] for r in rows]) for n in ("confidence", "gain", "group_id")
    )
    groups, group_of = np.unique(ids, return_inverse=True)
    counts = group_counts(len(groups), seed=seed, replicates=bootstrap.replicates)
    return Images(scores, gains, group_of, counts)


def _pooled(parts: Sequence[Images]) -> Images:
    firsts = np.cumsum([0, *(len(part.counts) for part in parts[:-1])])
    return Images(
        np.concatenate([part.scores for part in parts]),
        np.concatenate([part.gains for part in parts]),
        np.concatenate([part.group_of + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.counts for part in parts]),
    )


def _summary(values: Array, parts: Sequence[Images]) -> Row:
    row: Row = {
        "n_items": sum(len(part.gains) for part in parts),
        "n_groups": sum(len(part.counts) for part in parts),
        "n_gains": sum(int(part.gains.sum()) for part in parts),
    }
    sample, replicates = values[:, 0], values[:, 1:]
    row |= {n: v for n, v in zip(_STATISTICS, sample.tolist(), strict=True) if not np.isnan(v)}
    if "roc_auc" not in row:
        return row | {"note": "one class: a data set's images all gain, or none does"}
    if min(len(part.counts) for part in parts) < 2:
        return row | {"note": "one group: an interval needs at least two in a data set"}
    valid = ~np.isnan(replicates[0])
    for name, resampled in zip(_STATISTICS, replicates[:, valid], strict=True):
        row[f"{name}_low"], row[f"{name}_high"] = defined_interval(resampled)
    return row | {"valid_replicates": int(valid.sum()), "excluded_replicates": int((~valid).sum())}


ANALYSIS = Analysis(
    "confidence_rankings", confidence_rankings, ("restoration", "features"), ("study", "stage")
)
