"""Content digests: what identifies a file, a configuration or a result."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T", bound=type)

#: Each keyed class's name in keys, and the attribute behind each setting's name.
_SPELLINGS: dict[type, tuple[str, dict[str, str]]] = {}


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def keyed(name: str, settings: str = "", /, **renamed: str) -> Callable[[T], T]:
    """Make a frozen dataclass that can be part of a key, under a name that never changes.

    `settings` lists the fields that it was released with, and `renamed` maps such a name to the
    field that now holds it. A field that is added later enters the key only where it differs from
    its default, so stored results stay valid. A field with `compare=False` never enters it.
    """

    def declare(cls: T) -> T:
        _SPELLINGS[cls] = name, {setting: setting for setting in settings.split()} | renamed
        return dataclasses.dataclass(frozen=True)(cls)  # type: ignore[return-value]

    return declare


def digest(*parts: Any) -> str:
    """SHA-256 of plain values, keyed classes and a study's sections, in any order of fields."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_spelt).encode()).hexdigest()


def result_key(inputs: str, computation: str) -> str:
    """The 128-bit key of one result, from the digests of what it reads and of what it does."""
    return hashlib.sha256(f"{inputs}:{computation}".encode()).hexdigest()[:32]


def weights_identity(weights: str, options: Mapping[str, Any]) -> str:
    """Identifies a checkpoint or an ONNX file and its options, except `device` and `tlc=true`."""
    counted = {k: v for k, v in options.items() if k != "device" and (k, v) != ("tlc", "true")}
    return digest(weights, counted) if counted else weights


def _spelt(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_defaults=True)
    if type(value) not in _SPELLINGS:
        raise TypeError(f"{type(value).__name__} is part of a key, so it needs @keyed.")
    name, released = _SPELLINGS[type(value)]
    later = {
        field.name: field.name
        for field in dataclasses.fields(value)
        if field.compare
        and field.name not in released.values()
        and getattr(value, field.name) != field.default
    }
    return [name, {key: getattr(value, field) for key, field in (released | later).items()}]
