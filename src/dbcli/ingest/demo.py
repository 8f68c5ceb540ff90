"""The demo's data sets."""

from pathlib import Path
from typing import Any

from dbcli.ingest import demo_pairs, demo_sequences

DEMO_PREFIX = "demo_"
#: At the paper's 20 ms, not even the sharp frames would be tracked better than the blurred ones.
EXPOSURE_MS = 50.0
#: The sign test needs six sequences, and these are shots whose blur harms tracking. Each has
#: two pairs of frames to match.
_SEQUENCES, _FRAMES = ("drift", "lift", "pan", "slide", "swerve", "walk"), 7


def write_demo(folder: Path) -> dict[str, dict[str, Any]]:
    """Write each demo set into a subfolder of its name, and give its options."""
    for dataset in demo_pairs.SETS:
        demo_pairs.write_pairs(dataset, folder / dataset)
    demo_sequences.write_sequences(folder / demo_sequences.DATASET, _SEQUENCES, _FRAMES)
    sequences = {demo_sequences.DATASET: demo_sequences.options() | {"exposure_ms": EXPOSURE_MS}}
    return {dataset: {} for dataset in demo_pairs.SETS} | sequences
