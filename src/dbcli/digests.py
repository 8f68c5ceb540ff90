"""Content digests: what identifies a file, a configuration or a piece of work."""

import dataclasses
import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    """SHA-256 of plain values, dataclasses and settings, whatever the order of their fields."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_fields).encode()).hexdigest()


def work_key(inputs: str, recipe: str) -> str:
    """The 128-bit key of one result, from the digests of what it reads and of what it does."""
    return hashlib.sha256(f"{inputs}:{recipe}".encode()).hexdigest()[:32]


def _fields(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value) if field.compare)
        return [type(value).__name__, {name: getattr(value, name) for name in fields}]
    return value.model_dump(mode="json")
