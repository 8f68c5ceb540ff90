"""Which registered files are no longer there. A method of None stands for the data set."""

from pathlib import Path
from typing import NamedTuple

from dbcli.compute.registry.state import Registry
from dbcli.warehouse.reader import Row

#: Poses and cameras are left out, since the warehouse holds what their files said.
_FILES = "from registered_files where dataset = $dataset and is_container is not null"


class Gone(NamedTuple):
    #: The methods that lack any of their files, and those that lack all.
    partly: set[str | None]
    wholly: set[str | None]


def files_gone(registry: Registry, dataset: str) -> Gone:
    roots = registry.roots()
    lacking, having = set[str | None](), set[str | None]()
    for row in registry.store.stream(f"select method, path {_FILES}", dataset=dataset):
        (having if (roots[dataset] / row["path"]).exists() else lacking).add(row["method"])
    return Gone(lacking, lacking - having)


def images_differ(registry: Registry, dataset: str, method: str | None) -> bool:
    """Whether any image, video or bag has changed or gone since it was registered."""
    imported = "from methods where dataset = $dataset and method = $method and source is null"
    if registry.store.rows(imported, dataset=dataset, method=method):
        return True  # Its files were never here.
    known = {path: row for path, row in _files(registry, dataset, method).items() if row["digest"]}
    images = [path for path, row in known.items() if not row["is_container"]]
    now: dict[Path, str | None] = {
        path: info.digest for path, info in zip(images, registry.files.inspect(images), strict=True)
    }
    now |= {path: registry.files.digest(path) for path in known.keys() - now.keys()}
    return any(now[path] != row["digest"] for path, row in known.items())


def _files(registry: Registry, dataset: str, method: str | None) -> dict[Path, Row]:
    sql = f"{_FILES} and method is not distinct from $method"
    rows, roots = registry.store.rows(sql, dataset=dataset, method=method), registry.roots()
    return {roots[dataset] / row["path"]: row for row in rows}
