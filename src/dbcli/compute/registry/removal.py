"""Taking things out of a warehouse. Tables are found by their columns, so none is overlooked."""

from collections.abc import Collection

from dbcli.compute.engine.scopes import Scope
from dbcli.compute.registry.state import Registry
from dbcli.warehouse.relations import table_columns


def drop_rows(registry: Registry, **where: str) -> None:
    """Delete the matching rows from every table that has all of these columns."""
    for table, columns in table_columns().items():
        if where.keys() <= columns.keys():
            registry.store.delete(table, where)
    if where.keys() <= set(Scope._fields):
        for scope in [s for s in registry.scopes if where.items() <= s._asdict().items()]:
            del registry.scopes[scope]


def drop_scopes(registry: Registry, scopes: Collection[Scope]) -> None:
    for study, stage in {scope[:2] for scope in scopes}:
        drop_rows(registry, study=study, stage=stage)


def result_tables() -> list[str]:
    return [
        name for name, columns in table_columns().items() if "key" in columns and name != "plan"
    ]


def drop_results(registry: Registry, keys: str) -> None:
    """Delete those of the query's keys that no plan asks for."""
    for table in result_tables():
        registry.store.delete_where(table, f"key in ({keys} except select key from plan)")


def drop_everything(registry: Registry) -> None:
    for table in table_columns().keys() - {"resources", "file_digests"}:
        registry.store.delete(table, {})
    registry.scopes.clear()
