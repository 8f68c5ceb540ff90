"""The way in for every data set, real or simulated."""

from pathlib import Path
from typing import Any

from dbcli.errors import UserError
from dbcli.ingest import demo_pairs
from dbcli.ingest.files import FileIndex
from dbcli.ingest.pairs import scan_pairs
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import DataOptions

DEMO_PREFIX = "demo_"


def scan_dataset(dataset: str, path: Path, options: DataOptions, index: FileIndex) -> Scan:
    """Recognise the layout from the tree, and read it."""
    if not path.is_dir():
        reason = "is a file; unpack it or name its folder" if path.exists() else "does not exist"
        raise UserError(f"{path}, given for the data set {dataset}, {reason}; check the path.")
    return scan_pairs(dataset, path, options, index)


def write_demo(folder: Path) -> dict[str, dict[str, Any]]:
    """Write each demo set into a subfolder of its name, and give its options."""
    for dataset in demo_pairs.SETS:
        demo_pairs.write_pairs(dataset, folder / dataset)
    return {dataset: {} for dataset in demo_pairs.SETS}
