"""The demo's data sets."""

from pathlib import Path
from typing import Any

from dbcli.ingest import demo_pairs, demo_sequences

DEMO_PREFIX = "demo_"


def write_demo(folder: Path) -> dict[str, dict[str, Any]]:
    """Write each demo set into a subfolder of its name, and give its options."""
    for dataset in demo_pairs.SETS:
        demo_pairs.write_pairs(dataset, folder / dataset)
    demo_sequences.write_sequences(folder / demo_sequences.DATASET)
    sequences = {demo_sequences.DATASET: demo_sequences.options()}
    return {dataset: {} for dataset in demo_pairs.SETS} | sequences
