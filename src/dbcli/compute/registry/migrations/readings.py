"""Files that format 1 misread. Their stored results were wrong, so they get new keys."""

from pathlib import Path

from dbcli.compute.registry.data.datasets import register_dataset
from dbcli.compute.registry.state import Registry
from dbcli.ingest.images import Reading
from dbcli.messages import count, say
from dbcli.warehouse.reader import Row

_SUFFIXES = (".tif", ".tiff", ".ppm", ".pgm")


def revise_readings(registry: Registry, study: str) -> None:
    """Looks at the files of each such data set and of its methods, until all have been there."""
    store, roots = registry.store, registry.roots()
    for name in store.column("select dataset from repairs where repair = 'readings' order by all"):
        rows = store.rows(
            "from registered_files where dataset = $name and reading is null", name=name
        )
        rows = [row for row in rows if row["digest"] and row["path"].lower().endswith(_SUFFIXES)]
        paths = [roots[name] / row["path"] for row in rows]
        pairs = zip(rows, registry.files.inspect(paths), strict=True)
        if misread := [row for row, info in pairs if info.revised and info.digest == row["digest"]]:
            _give_new_keys(registry, study, name, misread)
        if all(map(Path.exists, paths)):
            store.delete("repairs", {"dataset": name, "repair": "readings"})


def _give_new_keys(registry: Registry, study: str, dataset: str, misread: list[Row]) -> None:
    say(
        f"An earlier release misread {count(len(misread), 'file')} of {dataset} or its "
        f"methods, such as {Path(misread[0]['path']).name}, so those are scored again."
    )
    if any(row["method"] is None for row in misread):
        register_dataset(registry, study, dataset, None, {}, replace=False)
    digests, revised = {row["digest"] for row in misread}, Reading(revised=True).stored()
    files = registry.store.rows("from method_files where dataset = $name", name=dataset)
    files = [row | {"reading": revised} if row["digest"] in digests else row for row in files]
    registry.store.replace("method_files", files, dataset=dataset)
    registry.changed_datasets.add(dataset)
