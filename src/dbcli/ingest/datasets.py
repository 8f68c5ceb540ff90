"""The way in for every data set, real or simulated."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from dbcli.errors import UserError
from dbcli.ingest import demo_pairs, demo_sequences
from dbcli.ingest.files import FileIndex
from dbcli.ingest.pairs import scan_pairs
from dbcli.ingest.scan import Scan
from dbcli.ingest.tum import Recording, find_sequences, scan_sequences
from dbcli.manifests.data import DataOptions

DEMO_PREFIX = "demo_"
_PAIRED_SETS = ("gopro", "realblur_j", "realblur_r")


def scan_dataset(dataset: str, path: Path, options: DataOptions, index: FileIndex) -> Scan:
    """Recognise the layout from the tree, and read it."""
    if not path.is_dir():
        reason = "is a file; unpack it or name its folder" if path.exists() else "does not exist"
        raise UserError(f"{path}, given for the data set {dataset}, {reason}; check the path.")
    sequences = [] if dataset in _PAIRED_SETS else find_sequences(path)
    of_sequences = {field.name for field in fields(Recording)}
    for key in options.model_dump(exclude_none=True):
        if (key in of_sequences) != bool(sequences):
            found = "RGB-D sequences" if sequences else "no RGB-D sequence (a folder with rgb.txt)"
            raise UserError(
                f"{path} holds {found}, so the option {dataset}.{key} does not apply; check the "
                "path, or remove the option."
            )
    if sequences:
        return scan_sequences(dataset, path, sequences, options, index)
    return scan_pairs(dataset, path, options, index)


def write_demo(folder: Path) -> dict[str, dict[str, Any]]:
    """Write each demo set into a subfolder of its name, and give its options."""
    for dataset in demo_pairs.SETS:
        demo_pairs.write_pairs(dataset, folder / dataset)
    demo_sequences.write_sequences(folder / demo_sequences.DATASET)
    sequences = {demo_sequences.DATASET: demo_sequences.options()}
    return {dataset: {} for dataset in demo_pairs.SETS} | sequences
