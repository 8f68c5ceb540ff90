"""`dbcli forget`, `undo` and `freeze`: changes to a warehouse that compute nothing."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from pathlib import Path

from dbcli.compute.engine.array_cache import CacheFolder
from dbcli.compute.engine.restored import RestoredFolder
from dbcli.compute.measures import setting
from dbcli.compute.measures.function import PREFIX
from dbcli.compute.planning import plan, replan_without_computing, settle
from dbcli.compute.registry.data.exposures import drop_unused_twins
from dbcli.compute.registry.data.ground_truths import TRACKED
from dbcli.compute.registry.data.rigs import RIGGED
from dbcli.compute.registry.lifecycle.history import take_back
from dbcli.compute.registry.removal import drop_everything, drop_results, drop_rows
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import mark_changed
from dbcli.compute.registry.user_code import freezing
from dbcli.errors import UserError
from dbcli.messages import listing, suggestion
from dbcli.warehouse.catalog import literal, table_query
from dbcli.warehouse.commits import existing_commit
from dbcli.warehouse.publish import publish
from dbcli.warehouse.store import Store, open_store

#: A method may be known only from a tracker's runs that were made elsewhere.
_METHODS = "(select study, method from study_methods union select study, method from tracker_files)"
#: By a column of names: what such a thing is called, and the rows that give its studies.
_REGISTERED = {
    "study": ("study", "studies"),
    "dataset": ("data set", "datasets left join study_datasets using (dataset)"),
    "method": ("method", _METHODS),
    "matcher": ("added matcher", "matchers"),
    "tracker": ("tracker", "trackers"),
    "user_measure": ("measure", "user_measures"),
}


def forget(
    root: Path,
    studies: Sequence[str],
    datasets: Sequence[str],
    methods: Sequence[str],
    matchers: Sequence[str] = (),
    trackers: Sequence[str] = (),
    measures: Sequence[str] = (),
) -> int:
    """Remove these with the results that nothing else asks for, and say how many those are."""
    existing_commit(root)
    with open_store(root) as store:
        registry = Registry(store)
        sets = registry.datasets().items()
        datasets = [*datasets, *(name for name, row in sets if row["derived_from"] in datasets)]
        # The names that were given, by the column that holds such names.
        asked = {
            "study": studies,
            "dataset": datasets,
            "method": methods,
            "matcher": matchers,
            "tracker": trackers,
            "user_measure": measures,
        }
        affected = {column: _studies_with(store, column, names) for column, names in asked.items()}
        keys, stored = _keys(store, asked, affected["matcher"]), _stored(registry)
        for study in set().union(*affected.values()):
            mark_changed(registry, study)
        for column in ("study", "dataset", "tracker", "user_measure"):
            for name in asked[column]:
                drop_rows(registry, **{column: name})
        for name in methods:
            store.delete("study_methods", {"method": name})
            store.delete("tracker_files", {"method": name})
            store.delete("user_contrasts", {"method": name}, {"baseline": name})
        store.delete("matchers", *({"matcher": name} for name in matchers))
        _drop_orphans(registry)
        schedule = plan(registry, set())
        replan_without_computing(schedule)
        drop_results(registry, keys)
        if not datasets:
            _drop_errors(store)
        forgotten = listing(chain(*asked.values()))
        store.remember(f"the forgetting of {forgotten}")
        settle(registry, schedule)
        RestoredFolder(root).clear()
        CacheFolder(root).clear()
        publish(root)
        return stored - _stored(registry)


def forget_replaced(root: Path) -> int:
    """Remove the results that no plan asks for, and say how many those are."""
    existing_commit(root)
    with open_store(root) as store:
        registry = Registry(store)
        stored, results = _stored(registry), table_query("results", store.parts.get("results", ()))
        drop_results(registry, f"select key from ({results})")
        if gone := stored - _stored(registry):
            store.remember("the forgetting of replaced results")
            store.commit()
            publish(root)
        return gone


def undo(root: Path) -> str:
    """Take back the last `forget`, import or replacement, and say which it was."""
    existing_commit(root)
    with open_store(root) as store:
        if not (last := store.undo):
            raise UserError("There is nothing to undo: only the last change is kept, for a week.")
        registry = Registry(store)
        take_back(registry, last)
        schedule = plan(registry, set())
        replan_without_computing(schedule)
        settle(registry, schedule)
        publish(root)
        return last.what


def freeze(root: Path, methods: Sequence[str]) -> None:
    existing_commit(root)
    with open_store(root) as store:
        rows = store.rows("from methods")
        known = {row["method"] for row in rows}
        for name in set(methods) - known:
            raise UserError(f"No method '{name}' is registered; {suggestion(name, known)}")
        freezing.freeze(Registry(store), [row for row in rows if row["method"] in methods])
        store.commit()
        publish(root)


def _studies_with(store: Store, column: str, names: Sequence[str]) -> set[str]:
    """The studies that have any of these names. It refuses a name that is not registered."""
    noun, table = _REGISTERED[column]
    rows = store.rows(f"from {table}")
    known = {row[column] for row in rows}
    for name in set(names) - known:
        raise UserError(f"No {noun} '{name}' is registered; {suggestion(name, known)}")
    return {row["study"] for row in rows if row[column] in names and row["study"]}


def _keys(store: Store, asked: Mapping[str, Sequence[str]], matched: Collection[str]) -> str:
    """A query for the planned keys of the things to forget. No other result is removed.

    A plan does not name its matchers, so `matched` lists the studies that lose one.
    """
    columns = ("study", "dataset", "method")
    tests = [f"{column} = {literal(name)}" for column in columns for name in asked[column]]
    tests += [f"(study = {literal(name)} and stage = 'two_view')" for name in matched]
    tests += [f"setting = {literal(setting(tracker=name))}" for name in asked["tracker"]]
    tests += [f"measure = {literal(PREFIX + name)}" for name in asked["user_measure"]]
    planned = table_query("plan", store.parts.get("plan", ()))
    return f"select key from ({planned}) where {' or '.join(tests)}"


def _stored(registry: Registry) -> int:
    return registry.store.column("select n_results from warehouse_counts")[0]


def _drop_errors(store: Store) -> None:
    """Errors and replaced runs' logs may quote what was forgotten, and do not say whose they are.

    The next run tries the failed tasks again, and stores the errors of those that still fail.
    """
    store.delete("failures", {})
    unplanned = "key not in (select key from plan) and log is not null"
    if runs := store.rows(
        f"select * exclude (log, written) from tracker_outputs where {unplanned}"
    ):
        store.delete_where("tracker_outputs", unplanned)
        store.append("tracker_outputs", runs)


def _drop_orphans(registry: Registry) -> None:
    """A study without data, and a method without a study, go too."""
    store = registry.store
    for study in store.column("select study from studies anti join study_datasets using (study)"):
        drop_rows(registry, study=study)
    drop_unused_twins(registry)
    for table in ("methods", "method_files"):
        store.delete_where(table, "method not in (select method from study_methods)")
    store.delete_where("ground_truths", f"dataset not in ({TRACKED})")
    store.delete_where("rigs", f"dataset not in ({RIGGED})")
    store.delete_where("failures", "(dataset, unit) not in (select dataset, unit from pending)")
    if not registry.datasets():
        drop_everything(registry)
