"""Files that code uses where it cannot be watched: a command's, and those that C code reads."""

import ast
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from dbcli.compute.usercode.code import module_file

SCRIPTS = (".py", ".sh", ".ps1")
CHECKPOINTS = (
    ".pth", ".pt", ".ckpt", ".safetensors", ".tar", ".bin", ".pkl", ".jit", ".torchscript",
)  # fmt: skip
WEIGHTS = (*CHECKPOINTS, ".onnx", ".engine", ".h5", ".keras", ".pb", ".tflite", ".npz", ".npy")
#: The `--name=` of an option, or the `name:=` of a ROS parameter.
_OPTION = re.compile(r"^[\w.-]+:?=")
#: Python's own library, dbcli and the system.
_NOT_USERS = (
    sysconfig.get_path("stdlib"), str(Path(__file__).parents[2]),
    "/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib",
)  # fmt: skip


def is_users(path: Path) -> bool:
    """Whether it belongs to no installed package, and not to the system."""
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not installed and not any(map(path.is_relative_to, _NOT_USERS))


def files_named(value: object) -> Iterator[Path]:
    """The files that an option's text or lists name, and the weights in a folder that they name."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from files_named(part)
    elif isinstance(value, str) and value:
        path = Path(os.path.expanduser(value)).absolute()  # noqa: PTH111
        # Unlike those of `Path`, these calls take any text.
        if os.path.isfile(path):  # noqa: PTH113
            yield path
        elif os.path.isdir(path):  # noqa: PTH112
            yield from (
                file for file in path.glob("*") if file.suffix in WEIGHTS and file.is_file()
            )


def option_and_value(argument: str) -> tuple[str, str]:
    value = _OPTION.sub("", argument)
    return argument[: len(argument) - len(value)], value


def used_by_command(arguments: Sequence[str], folder: Path) -> set[Path]:
    """The files that a command names, weights in folders that it names, and its scripts' files."""
    values = [option_and_value(argument)[1] for argument in arguments]
    named = set(files_named([value for value in values if Path(value).is_absolute()]))
    modules = [name for flag, name in pairwise(arguments) if flag == "-m"]
    located = (module_file(name + end, sys.path) for name in modules for end in ("", ".__main__"))
    scripts = {file for file in (*named, *located) if file and file.suffix in SCRIPTS}
    return named | _used_by_scripts(filter(is_users, scripts), folder)


def _used_by_scripts(scripts: Iterable[Path], folder: Path) -> set[Path]:
    """The modules that they import and the scripts and weights that they mention, at any depth.

    `folder` is where the user named them. Installed packages are left out.
    """
    # Each script comes with the folders in which those that led to it have looked.
    waiting = [(script, [folder]) for script in scripts]
    used = {script for script, _ in waiting}
    while waiting:
        script, earlier = waiting.pop()
        places = list(dict.fromkeys([script.parent, script.parent.parent, *earlier]))
        for file in {*_mentioned(script, places), *_imported(script, places)} - used:
            used.add(file)
            if file.suffix in SCRIPTS:
                waiting.append((file, places))
    return used


def _mentioned(script: Path, places: list[Path]) -> Iterator[Path]:
    text = script.read_text(encoding="utf-8", errors="replace")
    for word in set(re.findall(r"[\w./\\:-]+", text)):
        if word.endswith((*SCRIPTS, *WEIGHTS)):
            # A leading slash may follow a variable for the script's own folder.
            paths = [Path(word), *(place / word.lstrip("/\\") for place in places)]
            yield from (p for p in paths if p.is_absolute() and os.path.isfile(p))  # noqa: PTH113


def _imported(script: Path, places: list[Path]) -> Iterator[Path]:
    with suppress(SyntaxError, ValueError):  # It may be for a shell, or for another Python.
        for node in ast.walk(ast.parse(script.read_bytes())):
            if isinstance(node, ast.Import):
                yield from _modules([alias.name for alias in node.names], [*places, *sys.path])
            elif isinstance(node, ast.ImportFrom):
                names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
                package = script.parents[max(node.level - 1, 0) :][:1]
                yield from _modules(names, package if node.level else [*places, *sys.path])


def _modules(names: Iterable[str], places: Iterable[str | Path]) -> Iterator[Path]:
    """The files of the user's modules of these names, and of the packages above them."""
    for parts in (name.split(".") for name in names):
        for length in range(1, len(parts) + 1):
            if (file := module_file(".".join(parts[:length]), list(places))) and is_users(file):
                yield file
