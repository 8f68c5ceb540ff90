"""Keeps the stored statistics and resampling draws in step with the facts."""

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from dbcli.compute.analyses import analyses
from dbcli.compute.engine.scopes import Scope
from dbcli.compute.registry.state import Registry
from dbcli.stats.bootstrap import slot_uniforms

#: The defaults of the SQL macro `cluster_interval`.
_MACRO_DRAWS = {20260711: 10_000}
#: `draws` serves as many groups as the warehouse holds, within these bounds.
LEAST_SLOTS, MOST_SLOTS = 64, 512


def drop_stale_statistics(registry: Registry) -> None:
    """Call before new facts arrive, so that no reader sees an old interval beside a new mean."""
    registry.stage_changes()
    stale = []
    for row in registry.store.rows("from progress"):
        scope = Scope(*(row[name] for name in Scope._fields))
        state = registry.scopes[scope]
        if row["done"] < row["planned"] or state.analysed_digest != row["result_digest"]:
            state.analysed_digest = None
            stale.append(scope)
    for analysis in analyses():
        registry.store.delete(analysis.table, *(where for where, _ in analysis.portions(stale)))


def update_statistics(registry: Registry) -> None:
    store = registry.store
    stale = [scope for scope, state in registry.scopes.items() if state.analysed_digest is None]
    registry.stage_changes()
    studies = {name: registry.study(name) for name in {s.study for s in registry.scopes}}
    with threadpool_limits(1):  # The same digits on any number of cores.
        for analysis in analyses():
            for where, scope in analysis.portions(stale):
                store.delete(analysis.table, where)
                store.append(analysis.table, analysis.run(store, studies[scope.study], scope))
    for row in store.rows("from progress") if stale else ():
        scope = Scope(*(row[name] for name in Scope._fields))
        registry.scopes[scope].analysed_digest = row["result_digest"]
    replicates = dict(_MACRO_DRAWS)
    for scope in registry.scopes:
        if used := studies[scope.study].stage(scope.stage).bootstrap:
            replicates[used.seed] = max(used.replicates, replicates.get(used.seed, 0))
    _update_draws(registry, replicates)


def _update_draws(registry: Registry, replicates: dict[int, int]) -> None:
    store = registry.store
    groups = sum(row["n_groups"] for row in registry.datasets().values())
    slots = min(max(groups, LEAST_SLOTS), MOST_SLOTS)
    stored = {r["seed"]: (r["replicates"], r["slots"]) for r in store.rows("from draw_sizes")}
    for seed in stored.keys() | replicates.keys():
        count = replicates.get(seed)
        if stored.get(seed) == (count, slots):
            continue
        store.delete("draws", {"seed": seed})
        for first in range(0, slots, LEAST_SLOTS) if count else ():
            assert count is not None
            batch = np.arange(first, min(first + LEAST_SLOTS, slots), dtype=np.int32)
            columns = {
                "seed": np.full(len(batch) * count, seed),
                "replicate": np.tile(np.arange(count, dtype=np.int32), len(batch)),
                "slot": np.repeat(batch, count),
                "u": np.concatenate([slot_uniforms(seed, slot, count) for slot in batch]),
            }
            store.append("draws", pa.table(columns))
