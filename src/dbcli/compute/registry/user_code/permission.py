"""Stops a run that would need code which this user has neither named nor allowed."""

from collections.abc import Collection

from dbcli.compute.engine.scopes import Scope
from dbcli.compute.registry.state import Registry
from dbcli.compute.usercode.code import barred_code
from dbcli.compute.usercode.trust import NotAllowedError


def require_permission(registry: Registry, asked: Collection[Scope]) -> None:
    """Call once the first round is planned. Code that has nothing to do needs no permission."""
    if not (barred := barred_code(registry.store)):
        return
    needed = {
        (row["dataset" if row["role"] == "method" else "study"], f"{row['role']} {row['label']}")
        for row in registry.store.rows("from needed_code")
        if (row["study"], row["stage"], row["dataset"]) in asked
    }
    if names := {name for _, name in barred & needed}:
        raise NotAllowedError(names)
