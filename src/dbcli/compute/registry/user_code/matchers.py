"""What `--matcher NAME` and `--matcher LABEL=SPEC` mean."""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from dbcli.compute.matchers import matcher_labels
from dbcli.compute.matchers.function import trial
from dbcli.compute.matchers.learned import LABELS, weights_digest
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.fingerprints import FunctionSpec, function_row, named_function
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.functions import Served
from dbcli.compute.usercode.hosts import Host
from dbcli.errors import UserError
from dbcli.filedigests import file_digest, stamped
from dbcli.manifests.study import Study
from dbcli.messages import say, suggestion
from dbcli.warehouse.reader import Row

MatcherSpec = FunctionSpec | None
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
    if name.casefold() in {label.casefold() for label in (*built_in, *built_in.values())}:
        raise UserError(
            f"'{name}' is a built-in matcher; list it in two_view.matchers, or give yours another "
            "label."
        )
    if not (spec or old):
        raise UserError(
            f"There is no matcher '{name}'; for your own, give LABEL=file.py:function, or "
            + suggestion(name, LABELS)
        )
    if spec:
        code = named_function("matcher", name, spec, folder)
    else:  # Its files are taken as they are now. A name alone allows no stranger's code.
        code = replace(UserCode.stored("matcher", old), files={})
    with closing(Host(code, Served)) as host:
        return function_row(code, host, trial, spec, old)
