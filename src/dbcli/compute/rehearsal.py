"""A dry run's estimate: it times a sample of the pending tasks here, and stores nothing of them."""

from collections.abc import Iterator
from concurrent.futures import wait

from dbcli.compute.engine.array_cache import ArrayCache, CacheFolder
from dbcli.compute.engine.plan import Cell
from dbcli.compute.engine.protocols import Method
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.schedule import Schedule
from dbcli.compute.engine.scoring import compute_cells
from dbcli.compute.engine.workers import Workers
from dbcli.compute.methods.controls import Placebo
from dbcli.messages import say
from dbcli.warehouse.reader import Row
from dbcli.warehouse.store import Store

#: Less work than this, by its prior cost, is sooner done than estimated.
LEAST_SECONDS = 30.0
#: The sample is this share of the work, but no more than so many seconds for each worker.
_SHARE, _MOST_SECONDS = 0.1, 30.0


def rehearsed(store: Store, schedule: Schedule, workers: Workers, rows: list[Row]) -> list[Row]:
    """These rows of `time_left`, with `core_seconds` as the sample predicts them."""
    if (prior_s := sum(row["core_seconds"] for row in rows)) < LEAST_SECONDS:
        return rows
    say("Timing a sample of the work...")
    scopes = [_scope(row) for row in rows]
    budget_ms = 1000 * min(_SHARE * prior_s, _MOST_SECONDS * max(workers.size, 1))
    sample = store.rows("from rehearsal_units($scopes, $ms)", scopes=scopes, ms=budget_ms)
    pending = schedule.pending_tasks(False, only={(row["dataset"], row["unit"]) for row in sample})
    tasks = [list(_without_users_code(task.cells)) for task in pending if not task.problem]
    cache = CacheFolder(store.root).for_reading()
    # A worker's first call of each kind loads code and takes memory, which no later one repeats.
    _timings(workers, [_one_of_each(max(tasks, key=len, default=[]))] * max(workers.size, 1), cache)
    if not (timed := _timings(workers, tasks, cache)):
        return rows
    predicted = store.rows("from rehearsed_time($scopes, $timed)", scopes=scopes, timed=timed)
    seconds = {tuple(_scope(row)): row["core_seconds"] for row in predicted}
    # A stage without a row shares all of its results with an earlier one.
    return [row | {"core_seconds": seconds.get(tuple(_scope(row)), 0.0)} for row in rows]


def _scope(row: Row) -> list[str]:
    return [row["study"], row["stage"], row["dataset"]]


def _without_users_code(cells: list[Cell]) -> Iterator[Cell]:
    """A noisy copy of the input stands in for each output of a model."""
    seeds: dict[Method, int] = {}

    def stand_in(method: Method) -> Method:
        return Placebo(seeds.setdefault(method, len(seeds))) if method.restorations() else method

    for cell in cells:
        if cell.scorer.can_be_rehearsed:
            yield cell._replace(
                outputs=[(frame, stand_in(method)) for frame, method in cell.outputs]
            )


def _one_of_each(cells: list[Cell]) -> list[Cell]:
    """Each measure once, and each type of method once."""
    by_measure = {cell.scorer: cell for cell in reversed(cells)}
    by_method = {type(method): cell for cell in reversed(cells) for _, method in cell.outputs}
    return list({cell.key: cell for cell in (*by_measure.values(), *by_method.values())}.values())


def _timings(workers: Workers, tasks: list[list[Cell]], cache: ArrayCache) -> list[Row]:
    """A task that fails is left for the run to report."""
    futures = [
        workers.measuring.submit(compute_cells, cells, Restored(), cache)
        for cells in tasks
        if cells
    ]
    while wait(futures, 0.5).not_done:  # Windows lets Ctrl-C through only between waits.
        pass
    done = (future.result().rows["results"] for future in futures if not future.exception())
    return [{"key": row["key"], "elapsed_ms": row["elapsed_ms"]} for rows in done for row in rows]
