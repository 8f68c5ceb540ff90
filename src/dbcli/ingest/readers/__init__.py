"""One module for each format of data set.

A module gives `read(dataset, path, options, index)`, which returns a `Scan`, or None where the
folder is not in its format. `pairs` is asked last. `LAYOUTS` says in a few words what it reads.
"""

from collections import Counter
from pathlib import Path

from dbcli.discovery import modules
from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex, is_litter, subfolders
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import DataOptions
from dbcli.messages import count, listing


def scan_dataset(dataset: str, path: Path, options: DataOptions, index: FileIndex) -> Scan:
    """Recognise the format from the tree, and read it."""
    if not path.is_dir():
        reason = "is a file; unpack it or name its folder" if path.exists() else "does not exist"
        raise UserError(f"{path}, given for the data set {dataset}, {reason}; check the path.")
    readers = modules(__name__, "read")
    ordered = (readers[name] for name in sorted(readers, key=lambda name: name == "pairs"))
    if scan := next(filter(None, (r.read(dataset, path, options, index) for r in ordered)), None):
        return scan
    supported = "; ".join(filter(None, (getattr(r, "LAYOUTS", "") for r in readers.values())))
    raise UserError(
        f"{path} holds no pairs for {dataset} and no sequence, but {_seen(path)}; name a folder of "
        f"one of these kinds: {supported}."
    )


def _seen(root: Path) -> str:
    """Two levels of folders, and the kinds of file at the top."""
    folders = [inner for each in subfolders(root) for inner in subfolders(each)[:4] or [each]]
    names = [f"{folder.relative_to(root).as_posix()}/" for folder in folders]
    files = (file for file in root.iterdir() if file.is_file() and not is_litter(file.name))
    kinds = Counter(file.suffix.lower() or "other" for file in files)
    parts = [count(number, f"{kind} file") for kind, number in kinds.most_common(4)]
    return ", ".join([*parts, *filter(None, [listing(names, 8)])]) or "nothing"
