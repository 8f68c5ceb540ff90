"""Files that release 0.1.0 misread. Their stored results were wrong, so they get new keys."""

from pathlib import Path

from dbcli.compute.registry.datasets import register_dataset
from dbcli.compute.registry.state import Registry
from dbcli.ingest.images import Reading
from dbcli.messages import count, say

_SUFFIXES = (".tif", ".tiff", ".ppm", ".pgm")


def revise_readings(registry: Registry, study: str) -> None:
    """Looks at each data set that no audit has seen, and at its methods' folders."""
    store, roots = registry.store, registry.roots()
    sql = "select dataset from datasets anti join audits using (dataset) where derived_from is null"
    for dataset in store.column(sql):
        rows = store.rows(
            "from registered_files where dataset = $name and reading is null",
            name=dataset,
        )
        rows = [row for row in rows if row["digest"] and row["path"].lower().endswith(_SUFFIXES)]
        infos = registry.files.inspect([roots[dataset] / row["path"] for row in rows])
        pairs = zip(rows, infos, strict=True)
        if not (misread := [r for r, info in pairs if info.revised and info.digest == r["digest"]]):
            continue
        say(
            f"An earlier release misread {count(len(misread), 'file')} of {dataset} or its "
            f"methods, such as {Path(misread[0]['path']).name}, so those are scored again."
        )
        if any(row["method"] is None for row in misread):
            register_dataset(registry, study, dataset, None, {}, replace=False)
        digests, revised = {row["digest"] for row in misread}, Reading(revised=True).stored()
        files = store.rows("from method_files where dataset = $name", name=dataset)
        files = [row | {"reading": revised} if row["digest"] in digests else row for row in files]
        store.replace("method_files", files, dataset=dataset)
        registry.changed_datasets.add(dataset)
