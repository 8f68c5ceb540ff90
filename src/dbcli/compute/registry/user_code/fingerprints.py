"""A matcher or a measure is known by the files that it uses and what it gives on a photograph."""

import json
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from dbcli.compute.methods.models.calling import modes_kept
from dbcli.compute.usercode import trust
from dbcli.compute.usercode.code import Role, UserCode, address_of, find_function
from dbcli.compute.usercode.functions import Served, Trial, alike, calls_in
from dbcli.compute.usercode.hosts import LOADING, Host
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import file_digest, stamped
from dbcli.warehouse.reader import Row

FunctionSpec = str | Path | Callable


def named_function(
    role: Role, label: str, spec: FunctionSpec, folder: Path, options: Mapping[str, Any] = {}
) -> UserCode:
    """Relative paths start from `folder`."""
    if callable(spec):
        return address_of(role, label, spec, options)
    if code := find_function(role, label, str(spec), folder, options):
        return code
    raise UserError(
        f"'{spec}', given for the {role} {label}, was not found; name file.py:function or "
        "module:function."
    )


def still_uses(earlier: Mapping[str, Sequence[str]], digests: Collection[str]) -> bool:
    """Whether code uses all that it did. A further file, as in a folder of weights, is no change.

    `earlier` has each path's digest and stamp.
    """
    return {stored[0] for stored in earlier.values()} <= set(digests)


def function_row(
    code: UserCode, host: Host, trial: Trial, spec: object, old: Row, **more: Any
) -> Row:
    """Tries the function, allows it, and returns its row. `more` is added to its `details`.

    `spec` is how it was named, and `old` is the row that it replaces, or is empty.
    """
    first, second = (trial(code, calls_in(host)) for _ in range(2))
    behaviour: list[Any] = [file_digest(code.file), *(first if alike(first, second) else ())]
    if callable(spec) and behaviour[1:]:
        with modes_kept(), redirect_stdout(sys.stderr):
            in_memory = Served(code, spec)
            seen = trial(code, lambda where, *a, **k: in_memory.call(where, a, k))
        if not alike(behaviour[1:], seen):
            raise UserError(
                f"The {code} gives other results once {code.file.name} is imported afresh, as "
                "workers do; load its weights at import or on its first call."
            )
    files, before = host.call(LOADING, "files"), json.loads(old.get("details") or "{}")
    identity = digest(code.function, code.options, behaviour, sorted(files.values()))
    same_call = (before.get("function"), before.get("options", {})) == (
        code.function,
        json.loads(code.options),
    )
    if (
        same_call
        and still_uses(before["files"], files.values())
        and alike(behaviour[1:], before["behaviour"][1:])
    ):
        # The first trial stays, so that small changes cannot add up unseen.
        identity, behaviour = old["digest"], before["behaviour"]
    details = code.details() | more | {"behaviour": behaviour, "files": stamped(files)}
    if host.call(LOADING, "uses_gpu"):
        details["uses_gpu"] = True
    trust.allow([replace(code, files=stamped(files)).signature])
    return {"source": str(code.path), "digest": identity, "details": json.dumps(details)}
