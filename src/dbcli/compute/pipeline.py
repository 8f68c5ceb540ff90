"""A run from end to end: register, plan, compute in rounds, analyse, publish."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from dbcli.compute.analyses.updating import drop_stale_statistics
from dbcli.compute.engine.array_cache import CacheFolder
from dbcli.compute.engine.cluster import ClusterWorkers
from dbcli.compute.engine.outcomes import Failure, Outcome
from dbcli.compute.engine.progress import shown_progress
from dbcli.compute.engine.restored import RestoredFolder
from dbcli.compute.engine.runner import Runner
from dbcli.compute.engine.schedule import Schedule
from dbcli.compute.engine.scopes import Scope
from dbcli.compute.engine.settled import SettledMark
from dbcli.compute.engine.summary import Summary
from dbcli.compute.engine.workers import LocalWorkers
from dbcli.compute.engine.writer import ResultWriter
from dbcli.compute.matchers.registered import matcher_places
from dbcli.compute.measures.lpips import TRUNK
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.planning import plan, replan_without_computing, settle
from dbcli.compute.registry.auditing.audits import audit
from dbcli.compute.registry.lifecycle.history import note_replacement
from dbcli.compute.registry.lifecycle.mending import mend
from dbcli.compute.registry.lifecycle.provenance import record_run
from dbcli.compute.registry.lifecycle.upgrades import upgrade
from dbcli.compute.registry.migrations.gaps import mend_gaps
from dbcli.compute.registry.migrations.readings import revise_readings
from dbcli.compute.registry.request import Request, register
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.fingerprints import FunctionSpec
from dbcli.compute.registry.user_code.matchers import Matchers, matcher_specs
from dbcli.compute.registry.user_code.methods import renew_functions
from dbcli.compute.registry.user_code.permission import require_permission
from dbcli.compute.registry.user_code.specs import Spec
from dbcli.compute.registry.user_code.trackers import (
    Named,
    Trackers,
    say_how_runs_went,
    tracker_commands,
)
from dbcli.compute.registry.user_code.trunk import register_trunk
from dbcli.compute.rehearsal import rehearsed
from dbcli.compute.timing import Timer
from dbcli.compute.usercode.trust import naming_the_warehouse
from dbcli.ingest.containers import close_containers
from dbcli.messages import doing, say
from dbcli.warehouse.commits import warehouse_path
from dbcli.warehouse.publish import publish
from dbcli.warehouse.reader import Row
from dbcli.warehouse.stale import stale
from dbcli.warehouse.store import open_store, scratch_store


def run(
    *,
    warehouse: str | Path | None = None,
    study: str | Path | None = None,
    data: Mapping[str, str | Path] | None = None,
    data_options: Mapping[str, Mapping[str, Any]] | None = None,
    methods: Mapping[str, Spec] | None = None,
    matchers: Matchers = (),
    method_options: Mapping[str, Mapping[str, Any]] | None = None,
    trackers: Trackers | None = None,
    trajectories: Mapping[str, str | Path] | None = None,
    tracker_options: Mapping[str, Mapping[str, Any]] | None = None,
    measures: Mapping[str, FunctionSpec] | None = None,
    measure_options: Mapping[str, Mapping[str, Any]] | None = None,
    retry_lost: bool = False,
    contrasts: Sequence[tuple[str, str]] = (),
    stages: Sequence[str] = (),
    replace: bool = False,
    confirm: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    lpips_weights: str | Path | None = None,
    dry_run: bool = False,
) -> Summary:
    """What `dbcli compute` does, with an argument for each of its options.

    Raises `UserError` for a mistake that stops the run. A bad image stops only its own results,
    and is listed in the summary's `failures`. A method may also be any callable or
    `torch.nn.Module`, which is run as it is now, in the calling thread.
    """
    root = warehouse_path(warehouse)
    request = Request(
        study,
        data or {},
        data_options or {},
        methods or {},
        contrasts,
        stages,
        replace,
        matcher_specs(matchers),
        method_options or {},
        confirm,
        trackers=Named(tracker_commands(trackers or {}), trajectories or {}, tracker_options or {}),
        retry_lost=retry_lost,
        measures=measures or {},
        measure_options=measure_options or {},
    )
    if dry_run:
        return _dry_run(root, request, device, lpips_weights, workers, local=not scheduler)
    with (
        naming_the_warehouse(root),
        open_store(root, mending=True) as store,
        closing(ClusterWorkers(scheduler) if scheduler else LocalWorkers(workers)) as pool,
        closing(Models(pool, device, (restored := RestoredFolder(root)).path)) as models,
        ExitStack() as cleanup,
    ):
        cleanup.callback(close_containers)
        registry, computed = Registry(store), 0
        mend(registry)
        while True:  # Once more for each model that was too slow to be registered with the rest.
            name, asked = _prepare(registry, request, models, lpips_weights)
            schedule = plan(registry, asked, device, models)
            require_permission(registry, asked)
            note_replacement(registry)
            _say_what_is_left_out(registry, name)
            if isinstance(pool, LocalWorkers):  # A cluster's owner has chosen its size.
                pool.expect(schedule.most_pixels(), *_networks(registry, asked, device))
            store.delete("failures", *({"dataset": name} for name in {s.dataset for s in asked}))
            size = None if scheduler else pool.size
            writer = ResultWriter(store, record_run(store, name, device, size, store.changed))
            _fail_unusable(registry, asked, writer)
            timer = Timer(registry, models, restored, device)
            timer.before_workers(asked)
            registry.commit()
            mark = SettledMark(store, schedule.circumstances())
            if unsettled := not mark.holds():
                runner = Runner(pool, models, restored, writer, CacheFolder(root))
                _compute(registry, schedule, runner)
            writer.commit()
            timer.after_workers()
            if not models.late:
                models.close()
                pool.close()
            if unsettled:
                settle(registry, schedule)
            registry.commit()
            if unsettled and all(registry.scopes[scope].finished for scope in asked):
                mark.leave()
            publish(root)
            computed += writer.computed
            if not models.await_latecomer():
                break
        if not stages and not writer.failures:
            restored.clear()
        say_how_runs_went(registry, name)
        outdated = _say_what_is_stale(registry)
        return Summary(
            root,
            name,
            computed,
            writer.failures,
            _progress(registry, asked),
            stale=outdated,
            methods=registry.named_methods,
            parts=store.parts,
        )


def _prepare(
    registry: Registry, request: Request, models: Models | None, lpips_weights: str | Path | None
) -> tuple[str, set[Scope]]:
    """The study and the scopes to compute, once all is registered. A dry run has no `models`."""
    with doing("Reading the data and loading the methods"):
        name, asked = register(registry, request, models)
    revise_readings(registry, name)
    mend_gaps(registry, name)
    if models:
        with doing("Checking whether the methods have changed"):
            renew_functions(registry, {scope.dataset for scope in asked}, models)
    with doing("Checking the data and the outputs for mistakes"):
        audit(registry, asked, request.confirm, models)
    register_trunk(registry, asked, lpips_weights, dry_run=not models)
    return name, asked - upgrade(registry, asked, models)


def _networks(registry: Registry, asked: set[Scope], device: str) -> tuple[bool, bool]:
    """Whether a worker loads PyTorch, and whether it runs a matcher's network itself."""
    places = matcher_places(registry.store, asked, device)
    sql = "from resources where resource = $name and problem is null"
    has_lpips = registry.store.rows(sql, name=TRUNK) and any(
        "lpips" in registry.study(scope.study).stage(scope.stage).measures for scope in asked
    )
    has_measures = registry.store.rows("from user_measures")
    return bool(places or has_lpips or has_measures), not all(place.shared for place in places)


def _fail_unusable(registry: Registry, asked: set[Scope], writer: ResultWriter) -> None:
    for row in registry.store.rows("from unusable_recordings order by all"):
        if any(scope.dataset == row["dataset"] for scope in asked):
            outcome = Outcome()
            outcome.failures.add(Failure(row["problem"], in_input=True))
            writer.add(row["dataset"], row["item_id"], outcome)


def _compute(registry: Registry, schedule: Schedule, runner: Runner) -> None:
    say_once = cache(say)  # Further scores may take several rounds.

    def one_round(title: str, follow_up: bool) -> bool:
        """Says whether any result was added."""
        registry.commit()
        if (total := schedule.pending_ms(follow_up)) is None:
            return False
        say_once(f"{title}...")
        with shown_progress(title, total) as progress:
            return runner.run(partial(schedule.pending_tasks, follow_up), progress)

    one_round("Computing", follow_up=False)
    while True:
        with doing("Choosing pictures and further scores"):
            replanned = schedule.plan_follow_ups(attempted=True)
            drop_stale_statistics(registry)
        if not one_round("Computing pictures and further scores", follow_up=True) and not replanned:
            break


def _dry_run(
    root: Path,
    request: Request,
    device: str,
    lpips_weights: str | Path | None,
    workers: int | None,
    local: bool,
) -> Summary:
    with (
        naming_the_warehouse(root),
        scratch_store(root) as store,
        closing(LocalWorkers(workers)) as pool,
        ExitStack() as cleanup,
    ):
        cleanup.callback(close_containers)
        registry = Registry(store)
        name, asked = _prepare(registry, request, None, lpips_weights)
        schedule = plan(registry, asked, device)
        replan_without_computing(schedule)
        registry.stage_changes()
        _say_what_is_stale(registry)
        rows = _progress(registry, asked)
        if local:  # This machine says nothing of a cluster's.
            # The run's device may be one that this machine lacks.
            pool.expect(schedule.most_pixels(), *_networks(registry, asked, "cpu"))
            rows = rehearsed(store, schedule, pool, rows)
        return Summary(root, name, progress=rows, workers=max(pool.size, 1))


def _say_what_is_left_out(registry: Registry, study: str) -> None:
    sql = "from note_left_out where study = $study and methods is not null order by all"
    for row in registry.store.rows(sql, study=study):
        say(
            f"Left out of {row['stage']} on {row['dataset']}, since {row['reason']}: "
            f"{row['measures']} of {row['methods']}."
        )


def _say_what_is_stale(registry: Registry) -> list[str]:
    notices = list(map(str, stale(registry.store)))
    for notice in notices:
        say(notice)
    return notices


def _progress(registry: Registry, asked: set[Scope]) -> list[Row]:
    rows = registry.store.rows("from time_left order by study, stage_order, dataset")
    return [row for row in rows if (row["study"], row["stage"], row["dataset"]) in asked]
