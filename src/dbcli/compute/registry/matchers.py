"""What `--matcher NAME` and `--matcher LABEL=SPEC` mean."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from dbcli.compute.matchers import matcher_labels
from dbcli.compute.matchers.function import (
    Address,
    alike,
    behaviour,
    examine,
    gpu_allocations,
    leave_gpu,
)
from dbcli.compute.matchers.learned import LABELS, weights_digest
from dbcli.compute.methods.models.calling import modes_kept
from dbcli.compute.methods.models.function import module_file
from dbcli.compute.registry.state import Registry
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import file_digest, stamped
from dbcli.manifests.study import Study
from dbcli.messages import say, suggestion
from dbcli.warehouse.reader import Row

MatcherSpec = str | Path | Callable | None
#: Names alone, or each name with its weights or function.
Matchers = Iterable[str] | Mapping[str, MatcherSpec]


def matcher_specs(given: Matchers) -> dict[str, MatcherSpec]:
    names = [given] if isinstance(given, str) else given
    return dict(given) if isinstance(given, Mapping) else dict.fromkeys(names)


def register_matcher(
    registry: Registry, study: Study, name: str, spec: MatcherSpec, folder: Path
) -> None:
    """Relative paths start from `folder`. A name alone keeps its registered weights or file."""
    if name in study.two_view.matchers and not spec:
        return
    if "two_view" not in study.stages:
        raise UserError(f"The study {study.name} has no stage two_view, which --matcher is for.")
    where = {"study": study.name, "matcher": name}
    sql = "from matchers where study = $study and matcher = $matcher"
    old = next(iter(registry.store.rows(sql, **where)), {})
    row = (
        _learned(name, spec, folder, old) if name in LABELS else _function(name, spec, folder, old)
    )
    if registry.store.replace("matchers", [row], **where):
        registry.changed_studies.add(study.name)
    if old and old["digest"] != row["digest"]:
        say(f"The matcher {name} has changed, so its results are computed again.")


def _learned(name: str, spec: MatcherSpec, folder: Path, old: Row) -> Row:
    source = str((folder / Path(str(spec)).expanduser()).absolute()) if spec else old.get("source")
    row = {"source": source, "digest": weights_digest(name, Path(source) if source else None)}
    files = stamped({source: file_digest(Path(source))} if source else {})
    return row | {"details": json.dumps({"files": files})}


def _function(name: str, spec: MatcherSpec, folder: Path, old: Row) -> Row:
    built_in = matcher_labels() | LABELS
    if name.casefold() in {each.casefold() for each in (*built_in, *built_in.values())}:
        raise UserError(
            f"'{name}' is a built-in matcher; list it in two_view.matchers, or give yours another "
            "label."
        )
    if not (spec or old):
        raise UserError(
            f"There is no matcher '{name}'; for your own, give LABEL=file.py:function, or "
            + suggestion(name, LABELS)
        )
    before = json.loads(old["details"]) if old else {}
    address: Address = (
        _address(name, spec, folder)
        if spec
        else (Path(old["source"]), before["function"], before["module"])
    )
    allocations = gpu_allocations()
    found, files = examine(name, address)
    uses_gpu = {"uses_gpu": True} if gpu_allocations() > allocations else {}
    if uses_gpu:
        leave_gpu()
    if callable(spec):
        with modes_kept():
            live = behaviour(name, address, spec)
        if not alike(found, live):
            raise UserError(
                f"The matcher {name} gives other matches once {address[0].name} is imported "
                "afresh, as workers do; load its weights at import or on its first call."
            )
    if before.get("function") == address[1] and alike(found, before["behaviour"]):
        found = before["behaviour"]
    details = {"function": address[1], "module": address[2], "behaviour": found}
    identity = digest(address[1], found, sorted(files.values()))
    described = json.dumps(details | uses_gpu | {"files": stamped(files)})
    return {"source": str(address[0]), "digest": identity, "details": described}


def _address(name: str, spec: MatcherSpec, folder: Path) -> Address:
    if callable(spec):
        module = inspect.getmodule(spec)
        file, own = getattr(module, "__file__", None), getattr(spec, "__name__", "")
        if not (module and file) or getattr(module, own, None) is not spec:
            raise UserError(f"The matcher {name} must be a top-level function of a .py file.")
        return Path(file).absolute(), own, module.__name__ if module.__package__ else None
    where, _, function = str(spec).rpartition(":")
    if function.isidentifier():
        if where.endswith(".py"):
            if (path := folder / Path(where).expanduser()).is_file():
                return path.resolve(), function, None
        elif re.fullmatch(r"\w+(\.\w+)*", where) and (found := module_file(where, folder)):
            return found.absolute(), function, where
    raise UserError(
        f"'{spec}', given for the matcher {name}, was not found; name file.py:function or "
        "module:function."
    )
