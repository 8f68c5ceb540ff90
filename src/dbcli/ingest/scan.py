"""What reading a data set's folder yields."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Scan:
    #: `pairs`, or one of `RECORDING_KINDS`.
    kind: str
    root: Path
    layout: str
    #: What was read, and with which values of the options that change results.
    details: dict[str, Any]
    #: Rows for the warehouse's tables, without the data set's name.
    tables: dict[str, list[dict[str, Any]]]
    #: Each item's group, and a digest of its content that no path enters.
    items: dict[str, tuple[str, str]]
    #: One sentence for each item that cannot be used.
    problems: list[str]
