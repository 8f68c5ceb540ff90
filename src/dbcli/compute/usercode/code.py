"""Where a piece of a user's code or a model's weights is, as typed and as a warehouse stores it."""

import importlib.util
import inspect
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dbcli.compute.usercode import trust
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import changed_files

if TYPE_CHECKING:  # The processes that host users' code start sooner without DuckDB.
    from dbcli.warehouse.reader import Row, Snapshot

Role = Literal["method", "matcher", "measure", "tracker"]
#: Each role's table, and its column of labels.
TABLES: dict[Role, tuple[str, str]] = {
    "method": ("methods", "method"),
    "matcher": ("matchers", "matcher"),
    "measure": ("user_measures", "user_measure"),
    "tracker": ("trackers", "tracker"),
}
#: The kinds whose files are read and never run.
_ONLY_READ = ("folder", "files", "checkpoint", "onnx", "weights")


@dataclass(frozen=True)
class UserCode:
    """A user's function, command or model file. Instances that are equal share a process."""

    role: Role
    label: str
    #: `function`, `command`, or one of those that are only read.
    kind: str
    #: None for a command, and for a live model, which is an object in the caller's process.
    path: Path | None
    #: For a function: its name and, if it is imported by module name, that name.
    function: str | None = None
    module: str | None = None
    #: A function's keyword arguments, or another model's settings, as JSON.
    options: str = "{}"
    #: The working folder in which a function was named.
    folder: Path | None = None
    #: A command's arguments, with their placeholders and with absolute paths.
    arguments: tuple[str, ...] = ()
    #: The digest that `path` and its `companions` must have, for a model known by its files.
    digest: str | None = None
    companions: tuple[Path, ...] = ()
    #: The name under which the caller gave a live model.
    given_as: str | None = None
    #: The digest and stamp of each file that it used when it was registered, by the file's path.
    files: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)
    #: Whether this user has named or allowed it. It travels with the code to the workers.
    allowed: bool = field(default=False, compare=False)

    @classmethod
    def stored(cls, role: Role, row: "Row") -> "UserCode":
        """From a row of the role's table."""
        details = json.loads(row["details"] or "{}")
        is_learned = role == "matcher" and "behaviour" not in details
        kind = row.get("kind") or ("weights" if is_learned else "function")
        has_path = row["source"] and kind != "command" and "given_as" not in details
        by_its_files = role == "method" and "identity" not in details
        code = cls(
            role,
            row[TABLES[role][1]],
            kind,
            Path(row["source"]) if has_path else None,
            details.get("function"),
            details.get("module"),
            json.dumps(details.get("options", {}), sort_keys=True),
            Path(details["folder"]) if "folder" in details else None,
            tuple(details.get("arguments", ())),
            row["digest"] if by_its_files else None,
            tuple(map(Path, details.get("companions", ()))),
            details.get("given_as"),
            json.loads(row.get("files") or "{}") or details.get("files", {}),
        )
        is_code = bool(code.arguments or (code.path and kind not in _ONLY_READ))
        return replace(code, allowed=not is_code or trust.is_allowed(code.signature))

    def __str__(self) -> str:
        return f"{self.role} {self.label}"

    @property
    def file(self) -> Path:
        assert self.path
        return self.path

    @property
    def import_root(self) -> Path:
        """The folder from which its file or its outermost package is imported."""
        depth = self.module.count(".") + (self.file.stem == "__init__") if self.module else 0
        return self.file.parents[depth]

    @property
    def signature(self) -> str:
        """Identifies all that decides what would be run."""
        places = str(self.path), str(self.folder), {path: f[0] for path, f in self.files.items()}
        return digest(places, self.function, self.module, self.options, self.arguments, self.digest)

    def as_typed(self) -> str:
        if self.arguments:
            return shlex.join(self.arguments)
        module = f", imported as {self.module}" if self.module else ""
        options = f", with {self.options}" if self.options != "{}" else ""
        folder = f", in {self.folder}" if self.folder else ""
        return f"{self.path}:{self.function}{module}{options}{folder}"

    def details(self) -> "Row":
        """What the column `details` says of a function's address."""
        address: Row = {
            "function": self.function,
            "module": self.module,
            "options": json.loads(self.options),
        }
        address |= {"folder": self.folder and str(self.folder)}
        return {key: value for key, value in address.items() if value}

    def obstacle(self) -> str | None:
        """Why it cannot be run as it was registered, as far as its files show."""
        needed = [self.path] if self.path else list(map(Path, self.files))
        for file in (file for file in needed if not file.is_file()):
            return f"{file} of the {self} is gone"
        for file in changed_files(self.files):
            return f"{file} of the {self} has changed since it was registered"
        return None

    def refuse_unless_runnable(self) -> None:
        """Call this before starting the code. It must be allowed, and its files unchanged."""
        if not self.allowed:
            raise trust.NotAllowedError([str(self)])
        if reason := self.obstacle():
            advice = ", and if the command itself writes that file, delete the file first"
            raise UserError(
                f"Nothing is run, since {reason}; name it again with --{self.role}"
                f"{advice if self.arguments else ''}."
            )


def stored_code(warehouse: "Snapshot") -> list[tuple[str, UserCode]]:
    """All code in a warehouse, each with its data set if it is a method, or else its study."""
    return [
        (row["dataset" if role == "method" else "study"], UserCode.stored(role, row))
        for role, (table, _) in TABLES.items()
        for row in warehouse.rows(f"from {table} order by all")
    ]


def barred_code(warehouse: "Snapshot") -> set[tuple[str, str]]:
    """The stored code that is not allowed, as its data set or study and a name: `method ours`."""
    return {(owner, str(code)) for owner, code in stored_code(warehouse) if not code.allowed}


def find_function(
    role: Role, label: str, spec: str, folder: Path, options: Mapping[str, Any] = {}
) -> UserCode | None:
    """Parses `file.py:function` or `module:function`. None for other text, or an absent file.

    Relative paths start from `folder`.
    """
    where, _, function = spec.rpartition(":")
    if function.isidentifier() and where.endswith(".py"):
        if (file := folder / Path(where).expanduser()).is_file():
            return _named(role, label, file.resolve(), function, None, options)
    elif function.isidentifier() and re.fullmatch(r"\w+(\.\w+)*", where):
        if origin := module_file(where, [folder, *sys.path]):
            return _named(role, label, origin.absolute(), function, where, options)
        raise UserError(f"The module '{where}' of the {role} {label} was not found; install it.")
    return None


def address_of(
    role: Role, label: str, function: Callable, options: Mapping[str, Any] = {}
) -> UserCode:
    """Where workers can import a function that the caller gave as an object."""
    module = inspect.getmodule(function)
    file, name = getattr(module, "__file__", None), getattr(function, "__name__", "")
    if not (module and file) or getattr(module, name, None) is not function:
        raise UserError(f"The {role} {label} must be a top-level function of a .py file.")
    package = module.__name__ if module.__package__ else None
    return _named(role, label, Path(file).absolute(), name, package, options)


def module_file(module: str, places: Sequence[str | Path]) -> Path | None:
    """Where a module lies, found without running it or its packages."""
    spec, searched = None, list(map(str, places))
    for part in module.split("."):
        top = spec is None
        spec = PathFinder.find_spec(part, searched) if searched else None
        if spec is None and top and part not in sys.modules:
            spec = importlib.util.find_spec(part)  # An editable install has its own finder.
        elif spec is None and top:
            spec = sys.modules[part].__spec__
        if spec is None:
            return None
        searched = list(spec.submodule_search_locations or ())
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def options_text(role: Role, label: str, options: Mapping[str, Any]) -> str:
    try:
        return json.dumps(options, default=os.fspath, sort_keys=True)
    except (TypeError, ValueError):
        advice = (
            "; for other objects, give dbcli.run the function itself" if role == "method" else ""
        )
        raise UserError(
            f"The options of {label} must be numbers, text, paths or lists of them{advice}."
        ) from None


def _named(
    role: Role, label: str, path: Path, function: str, module: str | None, options: Mapping
) -> UserCode:
    text = options_text(role, label, options)
    return UserCode(role, label, "function", path, function, module, text, Path.cwd(), allowed=True)
