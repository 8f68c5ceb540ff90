"""One module for each format of data set.

A module gives `read(dataset, path, options, index)`, which returns a `Scan`, or None where the
folder is not in its format. `pairs` is asked last, and says what is wrong with a folder.
"""

from pathlib import Path

from dbcli.discovery import modules
from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import DataOptions


def scan_dataset(dataset: str, path: Path, options: DataOptions, index: FileIndex) -> Scan:
    """Recognise the format from the tree, and read it."""
    if not path.is_dir():
        reason = "is a file; unpack it or name its folder" if path.exists() else "does not exist"
        raise UserError(f"{path}, given for the data set {dataset}, {reason}; check the path.")
    readers = modules(__name__, "read")
    ordered = (readers[name] for name in sorted(readers, key=lambda name: name == "pairs"))
    return next(filter(None, (reader.read(dataset, path, options, index) for reader in ordered)))
