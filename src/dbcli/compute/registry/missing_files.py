"""Which registered files are no longer there. A method of None stands for the data set."""

from pathlib import Path

from dbcli.compute.registry.state import Registry


def all_gone(registry: Registry, dataset: str, method: str | None) -> bool:
    files = _files(registry, dataset, method)
    return bool(files) and not any(map(Path.exists, files))


def images_differ(registry: Registry, dataset: str, method: str | None) -> bool:
    """Whether any image has changed or gone since it was registered."""
    known = {path: digest for path, digest in _files(registry, dataset, method).items() if digest}
    return [info.digest for info in registry.files.inspect(list(known))] != list(known.values())


def _files(registry: Registry, dataset: str, method: str | None) -> dict[Path, str | None]:
    sql = "from registered_files where dataset = $dataset and method is not distinct from $method"
    rows, roots = registry.store.rows(sql, dataset=dataset, method=method), registry.roots()
    return {roots[dataset] / row["path"]: row["digest"] for row in rows}
