"""A frozen method keeps its results, whatever becomes of its files."""

from collections.abc import Collection

from dbcli.compute.registry.state import Registry
from dbcli.messages import say
from dbcli.warehouse.reader import Row


def freeze(registry: Registry, rows: Collection[Row]) -> None:
    """`rows` are of the table `methods`. Naming a method again thaws it."""
    for row in rows:
        where = {"method": row["method"], "dataset": row["dataset"]}
        registry.store.replace("methods", [row | {"frozen": True}], **where)


def freeze_predecessors(registry: Registry, labels: Collection[str]) -> None:
    """These labels were just named. Freeze the others whose folder or changed file they took."""
    if not labels:
        return
    rows = registry.store.rows("from methods where frozen is not true order by method, dataset")
    heirs = {(row["source"], row["dataset"]): row for row in rows if row["method"] in labels}
    others = [r for r in rows if r["method"] not in labels and r["source"] in dict(heirs.keys())]
    changed = registry.changed_methods() if others else ()
    outdated = {(change.method, change.dataset) for change in changed}
    taken = [
        row
        for row in others
        if (row["method"], row["dataset"]) in outdated
        or (row["kind"] == "folder" and (row["source"], row["dataset"]) in heirs)
    ]
    freeze(registry, taken)
    for label, source in sorted({(row["method"], row["source"]) for row in taken}):
        say(f"{label} is frozen and keeps its results, since another label now has {source}.")
