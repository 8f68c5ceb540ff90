"""After an upgrade of OpenCV or of our algorithms: which scopes are computed again.

A scope moves to the new versions as a whole, so that no contrast mixes two. One with a result that
cannot be computed again keeps its versions and all of its results, and gains none.
"""

from collections.abc import Callable, Collection
from functools import cache, partial

from dbcli.compute.engine.scopes import CALIBRATION, Scope, Versions
from dbcli.compute.matchers import registered as matchers
from dbcli.compute.measures.function import PREFIX, stored_measure
from dbcli.compute.measures.lpips import TRUNK
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.records import registered
from dbcli.compute.registry.data.missing_files import images_differ
from dbcli.compute.registry.state import Registry
from dbcli.compute.usercode.code import UserCode
from dbcli.errors import UserError
from dbcli.messages import listing, say

_REMEDY = "mend that, forget what is affected, or compute into another --warehouse"


def upgrade(registry: Registry, asked: Collection[Scope], models: Models | None) -> set[Scope]:
    """Move the asked scopes to the installed versions. Gives those that cannot move."""
    now = Versions.installed()
    outdated = [scope for scope in sorted(asked) if registry.scopes[scope].versions != now]
    lost = cache(partial(_lost, registry, models))
    held: dict[Scope, str] = {}
    for scope in outdated:
        if reason := _obstacle(registry, scope, lost):
            held |= dict.fromkeys(registry.interdependent(scope), reason)
    moving = [scope for scope in outdated if scope not in held]
    for change in sorted({_change(registry.scopes[scope].versions) for scope in moving}):
        say(f"{change}, so these results are computed again.")
    for scope in moving:
        registry.scopes[scope].versions = now
    for reason in sorted(set(held.values())):
        held_back = [scope for scope in outdated if held.get(scope) == reason]
        where = listing(f"{scope.stage} on {scope.dataset}" for scope in held_back)
        change = _change(registry.scopes[held_back[0]].versions)
        text = (
            f"{change}, but {reason}. So the stored results of "
            f"{where} are kept and none can be added; {_REMEDY}."
        )
        if registry.changed_datasets & {scope.dataset for scope in held_back}:
            raise UserError(text)
        say(text)
    return set(held)


def _change(old: Versions) -> str:
    now = Versions.installed()
    if old.opencv == now.opencv:
        return "This release of dbcli computes some values differently"
    return (
        f"OpenCV has changed from {old.opencv} to {now.opencv}. Its kernels and keypoints differ "
        "between versions"
    )


def _obstacle(
    registry: Registry, scope: Scope, lost: Callable[[str, str | None], str | None]
) -> str | None:
    store, datasets = registry.store, [scope.dataset]
    stored = store.rows(
        "select distinct method, measure from plan semi join results using (key) "
        "where study = $study and stage = $stage and dataset = $dataset order by all",
        **scope._asdict(),
    )
    if scope.dataset == CALIBRATION:
        sql = "select texture from calibration_textures where study = $study and not stand_in"
        datasets = sorted({*store.column(sql, study=scope.study)} & registry.datasets().keys())
    if any(row["measure"] == "lpips" for row in stored):
        for problem in store.column("select problem from resources where resource = $r", r=TRUNK):
            if problem:
                return f"LPIPS cannot be computed, since {problem}"
    if stored and scope.stage == "two_view":
        rows = store.rows("from matchers where study = $study", study=scope.study)
        if reason := next(filter(None, map(matchers.obstacle, rows)), None):
            return reason
    for row in store.rows("from user_measures where study = $study", study=scope.study):
        has_results = any(cell["measure"] == PREFIX + row["user_measure"] for cell in stored)
        if has_results and (reason := stored_measure(row).function.obstacle()):
            return reason
    if any(row["measure"] == "tracker_run" for row in stored):
        sql = "from trackers where study = $study and kind = 'command'"
        for row in store.rows(sql, study=scope.study):
            if reason := UserCode.stored("tracker", row).obstacle():
                return reason
    owners = [None, *(row["method"] for row in stored)] if stored else []
    return next(filter(None, (lost(name, owner) for name in datasets for owner in owners)), None)


def _lost(
    registry: Registry, models: Models | None, dataset: str, method: str | None
) -> str | None:
    if images_differ(registry, dataset, method):
        return f"files of {method or dataset} have changed or gone"
    sql = "from methods where dataset = $dataset and method = $method and kind != 'folder'"
    for row in registry.store.rows(sql, dataset=dataset, method=method) if models else ():
        assert models
        try:
            models.confirm(registered(row, registry.store, registry.clips, registry.roots()))
        except UserError as error:
            return f"{method} cannot be run ({str(error).rstrip('.')})"
    return None
