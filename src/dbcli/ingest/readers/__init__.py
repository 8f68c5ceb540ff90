"""One module for each format of data set. `LAYOUTS` says in a few words what it reads.

A module for recordings has a `NAME`. It gives `find(path, query)`, which returns a `Place` for each
of them, and `describe(place, query)`, which returns that one's `Footage`. `OPTIONS` are the data
options that only it takes, and `HOMES` says where it looks for each part. A format that can hold a
second camera or an IMU gives `sensors_of(place, footage, query)`. Any other module gives
`read(dataset, path, options, index)`, which returns a `Scan` or None. Modules are asked by their
`ORDER`, so that the surest signs count first.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

from dbcli.discovery import modules
from dbcli.errors import UserError
from dbcli.ingest.containers import close_containers
from dbcli.ingest.files import FileIndex, is_litter, subfolders
from dbcli.ingest.recordings.footage import Query
from dbcli.ingest.recordings.rigs import rig_row
from dbcli.ingest.recordings.sets import Others, scan_recordings
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import DataOptions
from dbcli.manifests.study import PAPER
from dbcli.messages import count, listing
from dbcli.warehouse.reader import Row

_PAIRED_SETS = ("gopro", "realblur_j", "realblur_r")


def scan_dataset(
    dataset: str, path: Path, options: DataOptions, index: FileIndex, rendering: str = PAPER
) -> Scan:
    """Recognise the format from the tree, and read it. `rendering` is for an exposure."""
    if not path.exists():
        raise UserError(
            f"{path}, given for the data set {dataset}, does not exist; check the path."
        )
    query = Query(dataset, options, index, rendering=options.rendering or rendering)
    paired = dataset in _PAIRED_SETS or options.pairs or options.blur_folder or options.sharp_folder
    try:
        for reader in _readers():
            if hasattr(reader, "read"):
                if scan := reader.read(dataset, path, options, index):
                    return scan
            elif not paired and (places := reader.find(path, query)):
                return scan_recordings(reader, places, path, query, _references(query))
    finally:
        close_containers()
    if not path.is_dir():
        raise UserError(
            f"{path}, given for the data set {dataset}, is a file but no video or bag; unpack it "
            "or name its folder."
        )
    supported = "; ".join(reader.LAYOUTS for reader in modules(__name__, "LAYOUTS").values())
    raise UserError(
        f"{path} holds no pairs for {dataset} and no sequence, but {_seen(path)}; name a folder of "
        f"one of these kinds: {supported}."
    )


def scan_rigs(path: Path, names: Collection[str], query: Query) -> list[Row]:
    """The rows of `rigs` for these recordings of a data set."""
    try:
        for reader in _readers():
            if hasattr(reader, "find") and (places := reader.find(path, query)):
                return [rig_row(reader, place, query) for place in places if place.name in names]
    finally:
        close_containers()
    return []


def _readers() -> list[ModuleType]:
    by_name = modules(__name__, "read") | modules(__name__, "find")
    return sorted(by_name.values(), key=lambda reader: getattr(reader, "ORDER", 0))


def _references(query: Query) -> Others:
    """The sharp recordings that the option `reference` names, in any format."""
    if not query.options.reference:
        return {}
    path = Path(query.options.reference)
    query = replace(query, sharp=True)
    for reader in _readers() if path.exists() else ():
        if hasattr(reader, "find") and (places := reader.find(path, query)):
            return {place.name: partial(reader.describe, place, query) for place in places}
    raise UserError(f"{path} holds no recording; correct the option {query.dataset}.reference.")


def _seen(root: Path) -> str:
    """Two levels of folders, and the kinds of file at the top."""
    folders = [inner for outer in subfolders(root) for inner in subfolders(outer)[:4] or [outer]]
    names = [f"{folder.relative_to(root).as_posix()}/" for folder in folders]
    files = (file for file in root.iterdir() if file.is_file() and not is_litter(file.name))
    kinds = Counter(file.suffix.lower() or "other" for file in files)
    parts = [count(number, f"{kind} file") for kind, number in kinds.most_common(4)]
    return ", ".join([*parts, *filter(None, [listing(names, 8)])]) or "nothing"
