"""A run from end to end: register, plan, compute in rounds, analyse, publish."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbcli.compute.models import ModelSource
from dbcli.compute.models.restoration import describe
from dbcli.compute.planning.context import Scope
from dbcli.compute.planning.schedule import Schedule
from dbcli.compute.provenance import record_run
from dbcli.compute.registry.request import Request, register
from dbcli.compute.registry.specs import Spec
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.trunk import register_trunk
from dbcli.compute.running.cluster import ClusterWorkers
from dbcli.compute.running.image_cache import ImageCache
from dbcli.compute.running.processes import WorkerDiedError
from dbcli.compute.running.progress import progress
from dbcli.compute.running.runner import Runner
from dbcli.compute.running.workers import LocalWorkers, Workers
from dbcli.compute.running.writer import ResultWriter
from dbcli.compute.statistics import drop_stale_statistics, update_statistics
from dbcli.errors import UserError
from dbcli.messages import say
from dbcli.warehouse.commits import warehouse_path
from dbcli.warehouse.publish import publish
from dbcli.warehouse.reader import Row
from dbcli.warehouse.store import open_store, scratch_store


@dataclass(frozen=True)
class Summary:
    warehouse: Path
    study: str
    #: How many results this run computed.
    computed: int = 0
    #: The rows of `failures` that this run added. Their results are missing.
    failures: list[Row] = field(default_factory=list)
    #: The rows of `progress` for what the run was asked to do.
    progress: list[Row] = field(default_factory=list)
    workers: int = 1


def run(
    *,
    warehouse: str | Path | None = None,
    study: str | Path | None = None,
    data: Mapping[str, str | Path] | None = None,
    data_options: Mapping[str, Mapping[str, Any]] | None = None,
    methods: Mapping[str, Spec] | None = None,
    contrasts: Sequence[tuple[str, str]] = (),
    stages: Sequence[str] = (),
    replace: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    lpips_weights: str | Path | None = None,
    dry_run: bool = False,
) -> Summary:
    """What `dbcli compute` does, with an argument for each of its options.

    Raises `UserError` for a mistake that stops the run. A bad image stops only its own results,
    and is listed in the summary's `failures`. Workers import the calling script, so a script
    must call this under `if __name__ == "__main__":`.
    """
    root = warehouse_path(warehouse)
    request = Request(
        study, data or {}, data_options or {}, methods or {}, contrasts, stages, replace
    )
    if dry_run:
        return _dry_run(root, request, device, lpips_weights, LocalWorkers(workers).size)
    with (
        open_store(root) as store,
        closing(ClusterWorkers(scheduler) if scheduler else LocalWorkers(workers)) as pool,
    ):
        registry = Registry(store)
        name, asked = register(registry, request, lambda source: _describe(pool, source, device))
        register_trunk(registry, asked, lpips_weights, dry_run=False)
        schedule = plan(registry, asked, device)
        pool.expect(schedule.most_pixels())
        store.delete("failures", *({"dataset": name} for name in {s.dataset for s in asked}))
        size = None if scheduler else pool.size
        writer = ResultWriter(store, record_run(store, name, device, size, store.changed))
        _compute(schedule, Runner(pool, ImageCache(root), writer))
        pool.close()
        settle(schedule)
        if not stages and not writer.failures:
            ImageCache(root).clear()
        publish(root)
        return Summary(root, name, writer.computed, writer.failures, _progress(registry, asked))


def plan(registry: Registry, asked: set[Scope], device: str = "auto") -> Schedule:
    """Plan the asked scopes, and those whose stored plans the run may have outdated."""
    unfinished = {scope for scope, each in registry.enrolments.items() if not each.finished}
    seeds = asked | unfinished | registry.touched()
    active = {other for scope in seeds for other in registry.interdependent(scope)}
    schedule = Schedule(registry, active, asked, device)
    schedule.plan_first_round()
    drop_stale_statistics(registry)
    return schedule


def settle(schedule: Schedule) -> None:
    schedule.mark_finished()
    drop_stale_statistics(schedule.registry)
    update_statistics(schedule.registry)
    schedule.registry.commit()


def replan_without_computing(schedule: Schedule) -> None:
    while schedule.plan_follow_ups(attempted=False):
        pass


def _compute(schedule: Schedule, runner: Runner) -> None:
    _round(schedule, runner, follow_up=False)
    while True:
        replanned = schedule.plan_follow_ups(attempted=True)
        drop_stale_statistics(schedule.registry)
        if not _round(schedule, runner, follow_up=True) and not replanned:
            break


def _round(schedule: Schedule, runner: Runner, follow_up: bool) -> bool:
    """Says whether any result was added."""
    schedule.registry.commit()
    if (total := schedule.pending_ms(follow_up)) is None:
        return False
    title = "Following up" if follow_up else "Computing"
    say(f"{title}...")
    with progress(title, total) as advance:
        return runner.run(schedule.jobs(follow_up), advance)


def _dry_run(
    root: Path, request: Request, device: str, lpips_weights: str | Path | None, workers: int
) -> Summary:
    with scratch_store(root) as store:
        registry = Registry(store)
        name, asked = register(registry, request, lambda source: {})
        register_trunk(registry, asked, lpips_weights, dry_run=True)
        schedule = plan(registry, asked, device)
        replan_without_computing(schedule)
        registry.stage_changes()
        return Summary(root, name, progress=_progress(registry, asked), workers=max(workers, 1))


def _describe(pool: Workers, source: ModelSource, device: str) -> dict[str, Any]:
    try:
        return pool.restoring.submit(describe, source, device).result()
    except WorkerDiedError:
        raise UserError(f"Loading {source.path} ends its process; try it by itself.") from None


def _progress(registry: Registry, asked: set[Scope]) -> list[Row]:
    rows = registry.store.rows("from time_left order by study, stage_order, dataset")
    return [row for row in rows if (row["study"], row["stage"], row["dataset"]) in asked]
