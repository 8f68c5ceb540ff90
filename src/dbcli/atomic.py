"""Replacing a file so that a reader, or a run after a kill, finds the old one or the new one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which then takes the place of `path`. A kill may leave `.HEX.tmp`."""
    staged = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield staged
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
