"""Remembering the state before a `forget`, an import or a replacement, and going back to it.

Only what that command removed or changed is put back, so the work of later runs stays.
"""

from dbcli.compute.engine.scopes import Scope, ScopeState, Versions
from dbcli.compute.registry.removal import drop_scopes, result_tables
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import mark_changed
from dbcli.errors import UserError
from dbcli.messages import count, say
from dbcli.warehouse.catalog import table_query
from dbcli.warehouse.commits import Commit, Undo, damaged_parts
from dbcli.warehouse.migrations import SUPERSEDED_CELLS, Parts
from dbcli.warehouse.relations import table_columns
from dbcli.warehouse.store import Store

#: How an `Undo` of an import starts to say what it is.
IMPORT = "the import of"
#: The columns that say whose a row is.
_OWNERS = (
    "study",
    "dataset",
    "method",
    "baseline",
    "matcher",
    "user_measure",
    "tracker",
    "resource",
)
#: Tables whose `digest` changes when something is replaced.
_DIGESTED = ("studies", "datasets", "methods", "matchers", "user_measures", "trackers", "resources")
#: Code or weights that were named without `@`, and so are one model on every data set.
_GENERAL_MODELS = "(from methods where kind != 'folder' and pinned is not true)"
_PART_OF = {"method_files": "methods", "stage_contrasts": "studies", "tracker_files": "trackers"}


def note_replacement(registry: Registry) -> None:
    """Call between planning and the commit. Says how many results leave the views."""
    store = registry.store
    before = store.committed.parts(store.root)
    if registry.demo_retired or store.damaged:
        return
    if not before.get("plan") or before["plan"] == store.parts.get("plan"):
        return
    replaced = {
        str(row[_owners(table)[-1]])
        for table in _DIGESTED
        for row in store.rows(
            f"select {_listed(table)}, digest from {_at(before, table)} "
            f"except select {_listed(table)}, digest from {table}"
        )
    }
    [gone] = store.column(
        f"with old as (from {_at(before, 'plan')} semi join results using (key) "
        f"where not ({SUPERSEDED_CELLS})), "
        "dropped as (from old anti join plan using (key)) "
        # Later rounds are planned afresh, so they count only where their first round goes.
        "select count(distinct key) from dropped semi join (from dropped where not follow_up) "
        "using (study, stage, dataset, method)"
    )
    if gone and replaced:
        store.remember(f"the replacement of {', '.join(sorted(replaced))}")
        say(f"This replaces {count(gone, 'result')}; `dbcli undo` takes that back.")


def take_back(registry: Registry, undo: Undo) -> None:
    """Restores the registrations and results. The caller must then plan again."""
    store = registry.store
    before, after = (_whole(store, state) for state in (undo.before, undo.after))
    store.undo = None
    if undo.what.startswith(IMPORT):
        _remove_imported(registry, before, after)
        return
    _refuse_conflicts(store, before, after)
    _unbind_successors(store, before, after)
    for table in _registrations():
        old, new, owners = _at(before, table), _at(after, table), _listed(table)
        removed, added = f"from {old} except all from {new}", f"from {new} except all from {old}"
        # What the command added stays, unless it is part of something that was there before.
        whole = _PART_OF.get(table, table)
        changed = (
            f"from (({removed}) union all ({added})) "
            f"semi join {_at(before, whole)} using ({_listed(whole)})"
        )
        store.delete_where(table, f"({owners}) in (select ({owners}) from ({changed}))")
        store.insert(table, f"from {old} semi join ({changed}) using ({owners})")
    for table in sorted(result_tables(), key=lambda table: table == "results"):
        store.insert(table, f"from {_at(before, table)} anti join results using (key)")
    # A method whose earlier results return has them for the frames that it had then.
    returning = f"from {_at(before, 'plan')} anti join {_at(after, 'plan')} using (key)"
    store.insert(
        "sampled_methods",
        f"from {_at(before, 'sampled_methods')} semi join ({returning}) "
        "using (study, stage, dataset, method) except from sampled_methods",
    )
    store.insert("runs", f"from {_at(before, 'runs')} anti join runs using (run_id)")
    for row in store.rows(f"from {_at(before, 'enrolments')}"):
        versions = Versions(row["algorithm_version"], row["opencv_version"])
        registry.scopes.setdefault(Scope(*(row[n] for n in Scope._fields)), ScopeState(versions))
    drop_scopes(
        registry, [s for s in registry.scopes if s.stage not in registry.study(s.study).stages]
    )
    for study in store.column("select study from studies"):
        mark_changed(registry, study)
    store.delete("failures", {})


def _remove_imported(registry: Registry, before: Parts, after: Parts) -> None:
    """Undoes an import, except for methods that the user has since named with their files."""
    store = registry.store

    def remove_added(table: str, columns: str, condition: str) -> None:
        new, old = (f"select {columns} from {_at(parts, table)}" for parts in (after, before))
        added = f"({columns}) in (select ({columns}) from ({new} except {old}))"
        store.delete_where(table, f"{added} and {condition}")

    imported = "method not in (select method from methods where source is not null)"
    unused = (
        "key not in (select key from plan "
        "anti join (from methods where source is null) using (method, dataset))"
    )
    unbound = "(method, dataset) not in (select (method, dataset) from methods)"
    for table in result_tables():
        remove_added(table, "key", unused)
    remove_added("runs", "run_id", "run_id not in (select run_id from results)")
    remove_added("study_methods", "study, method", imported)
    remove_added("methods", "method, dataset", "source is null")
    for table in ("method_files", "audits", "sampled_methods"):
        remove_added(table, "method, dataset", unbound)
    remove_added("timings", "model", "model not in (select model from timed_models)")
    joined = f"select method from {_at(after, 'study_methods')}"
    gone = f"({joined} except select method from study_methods)"
    store.delete_where("user_contrasts", f"method in {gone} or baseline in {gone}")
    for study in store.column("select study from studies"):
        mark_changed(registry, study)


def _refuse_conflicts(store: Store, before: Parts, after: Parts) -> None:
    for table in _DIGESTED:
        owners = _listed(table)
        for row in store.rows(
            f"from {table} semi join {_at(before, table)} using ({owners}) "
            f"anti join {_at(before, table)} using ({owners}, digest) "
            f"anti join {_at(after, table)} using ({owners})"
        ):
            name = row[_owners(table)[-1]]
            raise UserError(f"Another {name} has been registered since, so undo would lose that.")
    for name in store.column(
        f"select method from {_GENERAL_MODELS} semi join {_at(before, 'methods')} using (method) "
        f"anti join {_at(before, 'methods')} using (method, digest) "
        f"anti join {_at(after, 'methods')} using (method)"
    ):
        raise UserError(f"Another {name} has been registered since, so undo would mix the two.")
    kinds = f"select simulated from datasets union select simulated from {_at(before, 'datasets')}"
    if len(store.column(kinds)) > 1:
        raise UserError("The demo and real data never share a warehouse, so nothing is undone.")


def _unbind_successors(store: Store, before: Parts, after: Parts) -> None:
    """A model that is taken back also leaves the data sets that it has reached since."""
    old, new = _at(before, "methods"), _at(after, "methods")
    for row in store.rows(
        f"select method, dataset from {_GENERAL_MODELS} semi join {old} using (method) "
        f"semi join {new} using (method, digest) anti join {old} using (method, digest) "
        f"anti join {old} using (method, dataset) order by all"
    ):
        store.delete("methods", row)
        say(f"{row['method']} on {row['dataset']} is now absent, since it was the newer model.")


def _registrations() -> list[str]:
    """The tables that say what is registered. They are found by their columns."""
    return [
        table
        for table, columns in table_columns().items()
        if _owners(table)
        and "key" not in columns
        and table != "failures"
        and ("stage" not in columns or table in ("stage_contrasts", "sampled_methods"))
    ]


def _whole(store: Store, state: Commit) -> Parts:
    for part, fault in damaged_parts(store.root, state).items():
        raise UserError(f"{part} is {fault}, so nothing can be undone.")
    return store.migrated(state.parts(store.root), state.format_version)


def _owners(table: str) -> list[str]:
    return [name for name in _OWNERS if name in table_columns()[table]]


def _listed(table: str) -> str:
    return ", ".join(_owners(table))


def _at(parts: Parts, table: str) -> str:
    return f"({table_query(table, parts.get(table, ()))})"
