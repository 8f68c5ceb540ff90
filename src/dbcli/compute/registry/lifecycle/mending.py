"""After damage to stored parts: drop what depended on them, so that it is computed again."""

from dbcli.compute.engine.scopes import CALIBRATION, Scope, ScopeState, Versions
from dbcli.compute.registry.data.datasets import register_dataset, register_demo
from dbcli.compute.registry.data.exposures import user_names
from dbcli.compute.registry.removal import drop_rows, result_tables
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import contrast_rows, mark_changed
from dbcli.errors import UserError
from dbcli.messages import count, listing, say
from dbcli.warehouse.relations import table_columns

_LOST_TRACKERS = """
select substr(setting, len('tracker=') + 1) from plan anti join tracker_plan using (study, key)
where measure in ('tracker_run', 'tracker_errors')
union
select tracker from tracker_plan
anti join tracker_files using (study, tracker, item_id, method, run) where kind = 'files'
"""


def mend(registry: Registry) -> None:
    """Nothing is committed here, so a run that is refused leaves the warehouse as it was."""
    store = registry.store
    if not store.damaged:
        return
    if not any(store.parts.get(table) for table in ("results", "plan", "datasets")):
        raise UserError(f"The parts of {store.root} are missing; restore them from a copy.")
    tables = {part.name.rpartition("-")[0] for part in store.damaged}
    say(
        f"{count(len(store.damaged), 'stored part')} of {listing(tables)} cannot be read; what "
        "was in there is computed again."
    )
    if "enrolments" in tables:
        _enrol_again(registry)
    _mend_registrations(registry, tables)
    _mend_results(registry, tables)
    for table in tables & {"plan", "draws"}:
        store.delete(table, {})
    for scope, state in registry.scopes.items():
        if tables & {"plan", "enrolments"}:
            store.delete("plan", scope._asdict())
            state.plan_digest = state.follow_up_digest = None
        state.finished = False
    for study in store.column("select study from studies"):
        mark_changed(registry, study)


def _enrol_again(registry: Registry) -> None:
    for row in registry.store.rows("from planned_versions"):
        now = Versions.installed()
        versions = now._replace(opencv=row.pop("opencv_version") or now.opencv)
        registry.scopes.setdefault(Scope(**row), ScopeState(versions))


def _mend_registrations(registry: Registry, tables: set[str]) -> None:
    """Rebuilds or drops lost registrations. Their results return once they are named again."""
    store, studies = registry.store, registry.store.column("select study from studies")
    datasets, lost = registry.datasets(), set()
    for column, known in {"study": studies, "dataset": [*datasets, CALIBRATION]}.items():
        for name in {getattr(scope, column) for scope in registry.scopes} - set(known):
            drop_rows(registry, **{column: name})
            lost.add(name)
    for study, _, dataset in registry.scopes if "study_datasets" in tables else ():
        if dataset in datasets:
            store.replace("study_datasets", [{}], study=study, dataset=dataset)
    if "study_methods" in tables:
        planned = "select distinct study, method from plan semi join methods using (method)"
        missing = f"from ({planned}) anti join study_methods using (study, method)"
        store.append("study_methods", store.rows(missing))
    if "stage_contrasts" in tables:
        for name in studies:
            store.replace("stage_contrasts", contrast_rows(registry.study(name)), study=name)
    if "method_files" in tables:
        store.delete_where(
            "methods",
            "kind = 'folder' and (method, dataset) not in "
            "(select (method, dataset) from method_files)",
        )
    if tables & {"methods", "method_files"}:
        sql = "select method from plan semi join study_methods using (method) anti join methods "
        lost |= set(store.column(f"{sql} using (method, dataset)"))
    if tables & {"trackers", "tracker_files"}:
        lost |= set(store.column(_LOST_TRACKERS))
    if any(_describes_data(table) for table in tables):
        _scan_again(registry)
    if lost:
        say(
            f"The record of {listing(lost)} is lost; name that again, with any methods, and the "
            "stored results return."
        )


def _describes_data(table: str) -> bool:
    columns = table_columns()[table].keys()
    return (
        "dataset" in columns
        and table not in ("datasets", "failures")
        and not (columns & {"study", "method"})
    )


def _scan_again(registry: Registry) -> None:
    if any(row["simulated"] for row in registry.datasets().values()):
        register_demo(registry)
        return
    for name in user_names(registry, registry.datasets()):
        register_dataset(registry, "", name, None, {}, replace=True)


def _mend_results(registry: Registry, tables: set[str]) -> None:
    store, values = registry.store, [table for table in result_tables() if table != "results"]
    if not tables.isdisjoint(values):
        kept = [f"select key from {table}" for table in values]
        # The input and a folder report nothing of their work, so these never had values.
        kept.append(
            "select key from plan left join methods using (method, dataset) "
            "where measure = 'estimates' and (kind = 'folder' or method in ('blur', 'sharp'))"
        )
        store.delete_where("results", f"key not in ({' union all '.join(kept)})")
    if "results" in tables:
        for table in values:
            store.delete_where(table, "key not in (select key from results)")
