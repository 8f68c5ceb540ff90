"""Joins the registry to the engine: which scopes are planned, and what ends a run."""

from collections.abc import Callable, Collection
from functools import cache, partial

from dbcli.compute.analyses.updating import drop_stale_statistics, update_statistics
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.samples import Memo
from dbcli.compute.engine.schedule import Schedule
from dbcli.compute.engine.scopes import Scope, Versions
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.records import without_probes
from dbcli.compute.registry.data.missing_files import files_gone, images_differ
from dbcli.compute.registry.data.stretches import store_stretches
from dbcli.compute.registry.declarations import declare_metrics
from dbcli.compute.registry.state import Registry
from dbcli.compute.stages import planners
from dbcli.compute.usercode.code import barred_code
from dbcli.messages import doing
from dbcli.warehouse.reader import Row
from dbcli.warehouse.stale import Stale


@doing("Planning the work")
def plan(
    registry: Registry, asked: Collection[Scope], device: str = "auto", models: Models | None = None
) -> Schedule:
    """Plan the asked scopes, and those whose stored plans the run may have outdated."""
    store, states = registry.store, registry.scopes
    unfinished = {scope for scope, state in states.items() if not state.finished}
    seeds = {*asked, *unfinished, *registry.touched()}
    active = sorted({other for scope in seeds for other in registry.interdependent(scope)})
    roots, shared, gone = registry.roots(), Memo(), cache(partial(files_gone, registry))
    rows = store.rows("select * exclude (probes) from methods")
    methods = {(row["dataset"], row["method"]): row for row in rows}
    changed = cache(registry.changed_methods)
    barred = cache(partial(barred_code, store))

    @cache
    def unusable(dataset: str, method: str) -> str | None:
        row = methods.get((dataset, method))
        return _unusable(registry, models, changed, row) if row else None

    def obstacle(scope: Scope, method: str) -> str | None:
        for owner in (None, method):
            if owner in gone(scope.dataset).wholly:
                return f"the files of {owner or scope.dataset} are gone"
        if reason := unusable(scope.dataset, method):
            return reason
        outdated = states[scope].versions != Versions.installed()
        return "the stage keeps its results from before an upgrade" if outdated else None

    def context(scope: Scope) -> Context:
        @cache
        def can_restore(method: str) -> bool:
            return scope in asked and not (
                obstacle(scope, method)
                or method in gone(scope.dataset).partly
                or (scope.dataset, f"method {method}") in barred()
            )

        study, versions = registry.study(scope.study), states[scope].versions
        secret = models.secret if models else b""
        return Context(store, study, scope, versions, device, roots, shared, can_restore, secret)

    contexts = {scope: context(scope) for scope in active}
    declare_metrics(store)
    store_stretches(
        registry, active, lambda name: shared(("clips", name), partial(registry.clips, name))
    )
    schedule = Schedule(store, states, planners(), contexts, asked)
    schedule.plan_first_round(obstacle)
    drop_stale_statistics(registry)
    return schedule


def _unusable(
    registry: Registry, models: Models | None, changed: Callable[[], list[Stale]], row: Row
) -> str | None:
    dataset, method = row["dataset"], row["method"]
    if row["kind"] == "folder" and row["frozen"]:
        return f"{method} is frozen" if images_differ(registry, dataset, method) else None
    if any((change.dataset, change.method) == (dataset, method) for change in changed()):
        return f"files of {method} have changed"
    if row["kind"] == "folder":
        return None
    model = without_probes(row)
    # A function that a dry run names has no digest yet.
    return models.obstacle(model) if models else model.obstacle(row["digest"] is None)


def replan_without_computing(schedule: Schedule) -> None:
    while schedule.plan_follow_ups(attempted=False):
        pass


@doing("Working out the statistics")
def settle(registry: Registry, schedule: Schedule) -> None:
    schedule.mark_finished()
    declare_metrics(registry.store)  # Only their values tell which metrics users' measures have.
    drop_stale_statistics(registry)
    update_statistics(registry)
    registry.commit()
