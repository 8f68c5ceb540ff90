"""`dbcli forget`: the only way that results leave a warehouse."""

from collections.abc import Sequence
from pathlib import Path

from dbcli.compute.engine.image_cache import ImageCache
from dbcli.compute.planning import plan, replan_without_computing, settle
from dbcli.compute.registry.removal import drop_everything, drop_rows, drop_unplanned_results
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import mark_changed
from dbcli.errors import UserError
from dbcli.messages import suggestion
from dbcli.warehouse.commits import existing_commit
from dbcli.warehouse.publish import publish
from dbcli.warehouse.store import open_store


def forget(
    root: Path, studies: Sequence[str], datasets: Sequence[str], methods: Sequence[str]
) -> None:
    """Remove these, and every result that nothing else asks for. Users' files are not touched."""
    existing_commit(root)
    with open_store(root) as store:
        registry = Registry(store)
        asked = {
            "study": (studies, "study", "studies"),
            "dataset": (datasets, "data set", "datasets"),
            "method": (methods, "method", "study_methods"),
        }
        for column, (names, noun, table) in asked.items():
            known = store.column(f"select distinct {column} from {table}")
            for name in set(names) - set(known):
                raise UserError(f"No {noun} '{name}' is registered; {suggestion(name, known)}")
        for study in _affected(registry, datasets, methods):
            mark_changed(registry, study)
        for column in ("study", "dataset"):
            for name in asked[column][0]:
                drop_rows(registry, **{column: name})
        for name in methods:
            store.delete("study_methods", {"method": name})
            store.delete("user_contrasts", {"method": name}, {"baseline": name})
        _drop_orphans(registry)
        schedule = plan(registry, set())
        replan_without_computing(schedule)
        drop_unplanned_results(registry)
        settle(registry, schedule)
        ImageCache(root).clear()
        publish(root)


def _affected(registry: Registry, datasets: Sequence[str], methods: Sequence[str]) -> set[str]:
    store = registry.store
    return {
        *(row["study"] for row in store.rows("from study_datasets") if row["dataset"] in datasets),
        *(row["study"] for row in store.rows("from study_methods") if row["method"] in methods),
    }


def _drop_orphans(registry: Registry) -> None:
    """A study without data, and a method without a study, go too."""
    store = registry.store
    for study in store.column("select study from studies anti join study_datasets using (study)"):
        drop_rows(registry, study=study)
    for table in ("methods", "method_files"):
        store.delete_where(table, "method not in (select method from study_methods)")
    store.delete_where("failures", "(dataset, unit) not in (select dataset, unit from pending)")
    if not registry.datasets():
        drop_everything(registry)
