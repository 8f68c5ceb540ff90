"""Frames that users' models have restored, kept by content while a run may still want them."""

import re
from pathlib import Path

_NAME = re.compile(r"[0-9a-f]{32}\.(npz|tmp)")


class ImageCache:
    def __init__(self, warehouse: Path):
        self._folder = warehouse / "restored"

    def get(self, key: str) -> bytes | None:
        path = self._folder / f"{key}.npz"
        return path.read_bytes() if path.exists() else None

    def put(self, key: str, packed: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        staged = self._folder / f"{key}.tmp"
        staged.write_bytes(packed)
        staged.replace(staged.with_suffix(".npz"))

    def clear(self) -> None:
        for path in self._folder.glob("*"):
            if _NAME.fullmatch(path.name):
                path.unlink()
