"""`dbcli import`."""

from contextlib import closing
from pathlib import Path

from dbcli.compute.planning import plan, replan_without_computing, settle
from dbcli.compute.registry.lifecycle import imports
from dbcli.compute.registry.lifecycle.history import IMPORT
from dbcli.compute.registry.state import Registry
from dbcli.messages import listing
from dbcli.warehouse.commits import existing_commit
from dbcli.warehouse.publish import publish
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.store import open_store


def import_methods(root: Path, file: Path, prefix: str = "") -> str:
    """Add the methods of a `warehouse.duckdb`, and say which. That is empty if none is new."""
    existing_commit(root)
    with closing(Snapshot.of(file)) as theirs, open_store(root) as store:
        registry = Registry(store)
        arrived = imports.arrivals(registry, theirs, prefix)
        before = store.rows("from warehouse_counts")
        imports.add(registry, theirs, arrived)
        schedule = plan(registry, set())
        replan_without_computing(schedule)
        imports.finish(registry, theirs, arrived)
        if store.rows("from warehouse_counts") == before:
            return ""
        added = listing({f"{arrival.method} on {arrival.dataset}" for arrival in arrived})
        store.remember(f"{IMPORT} {added}")
        settle(registry, schedule)
        publish(root)
        return added
