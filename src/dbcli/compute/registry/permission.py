"""Stops a run that would need code which this user has neither named nor allowed."""

from collections.abc import Collection

from dbcli.compute.engine.scopes import Scope
from dbcli.compute.registry.state import Registry
from dbcli.compute.usercode.code import stored_code
from dbcli.compute.usercode.trust import NotAllowedError


def require_permission(registry: Registry, asked: Collection[Scope]) -> None:
    """Call once the first round is planned. Code that has nothing to do needs no permission."""
    store = registry.store
    if not (barred := [code for code in stored_code(store) if not code.allowed]):
        return
    needed = {
        (row["role"], row["label"])
        for row in store.rows("from needed_code")
        if (row["study"], row["stage"], row["dataset"]) in asked
    }
    if names := {str(code) for code in barred if (code.role, code.label) in needed}:
        raise NotAllowedError(names)
