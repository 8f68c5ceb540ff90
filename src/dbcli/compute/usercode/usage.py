"""What a function really used while it was watched. Nothing is guessed from its source."""

import dis
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.named_files import WEIGHTS, files_named, is_users
from dbcli.digests import digest
from dbcli.filedigests import file_digest, file_stamp


class FilesRead:
    """The user's modules that were imported, and the files that Python opened only to read.

    Files that the options name count too, since C code may read them unseen.
    """

    def __init__(self, code: UserCode):
        self._file, self._package = code.file, (code.module or "").partition(".")[0]
        self._named = set(files_named(json.loads(code.options)))
        self._modules_before = set(sys.modules)
        self._stamps = {path: file_stamp(path) for path in self._named}
        self._written: set[Path] = set()
        self._hooked = self._active = False

    @contextmanager
    def watching(self, active: bool) -> Iterator[None]:
        if active and not self._hooked:
            self._hooked = True
            sys.addaudithook(self._note)
        self._active = active
        try:
            yield
        finally:
            self._active = False

    def digests(self) -> dict[str, str]:
        """A file that changed meanwhile is the function's scratch space, and no part of it."""
        files = {
            path
            for path, stamp in self._stamps.items()
            if path not in self._written and stamp == file_stamp(path) and self._counts(path)
        }
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and name not in self._modules_before:
                in_package = name.partition(".")[0] == self._package
                if Path(file).is_absolute() and (in_package or is_users(Path(file))):
                    files.add(Path(file))
        return {str(path): file_digest(path) for path in {self._file, *files} if path.is_file()}

    def _note(self, event: str, args: tuple[Any, ...]) -> None:
        if self._active and event == "open" and not isinstance(args[0], int):
            path = Path(os.fsdecode(args[0])).absolute()
            if args[2] & (os.O_WRONLY | os.O_RDWR):
                self._written.add(path)
            elif path not in self._stamps:
                self._stamps[path] = file_stamp(path)

    def _counts(self, path: Path) -> bool:
        """In the home's hidden folders, where libraries keep their caches, only weights count."""
        if path in self._named:
            return True
        within = path.relative_to(Path.home()).parts if path.is_relative_to(Path.home()) else ("",)
        of_libraries = within[0].startswith(".") or within[0] in ("AppData", "Library")
        if of_libraries and path.suffix not in WEIGHTS and within[0] not in self._file.parts:
            return False
        return is_users(path) and {"__pycache__", ".git"}.isdisjoint(path.parts)


class CodeRun:
    """The user's code that ran in the latest call, with the numbers and strings that it read.

    A notebook's cell has no file, and a training script's file is mostly about other things.
    """

    def __init__(self) -> None:
        self._values: dict[CodeType, dict[str, str]] = {}

    @contextmanager
    def watching(self, active: bool) -> Iterator[None]:
        if not active or sys.getprofile():  # A profiler could not be put back.
            yield
            return
        self._values = {}
        sys.setprofile(self._note)
        try:
            yield
        finally:
            sys.setprofile(None)

    def digests(self) -> dict[str, str]:
        """What the code itself assigns to, such as a counter, is no part of it."""
        assigned = {
            step.argval
            for code in self._values
            for step in dis.get_instructions(code)
            if step.opname in ("STORE_GLOBAL", "STORE_DEREF")
        }
        pieces = (
            digest(_spelt(code), {name: values[name] for name in values.keys() - assigned})
            for code, values in self._values.items()
        )
        return {"code": digest(sorted(pieces))}

    def _note(self, frame: FrameType, event: str, _: object) -> None:
        code = frame.f_code
        if event == "call" and code not in self._values and _is_users_code(code.co_filename):
            named = {name: frame.f_globals.get(name) for name in code.co_names} | {**frame.f_locals}
            plain = (bool, int, float, str)
            self._values[code] = {k: repr(v) for k, v in named.items() if type(v) in plain}


@cache
def _is_users_code(file: str) -> bool:
    return not file.startswith("<frozen") and is_users(Path(file))


def _spelt(value: Any) -> Any:
    """Code without its file and line numbers."""
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, [*map(_spelt, value.co_consts)]]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)
