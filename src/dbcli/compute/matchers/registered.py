"""A study's matchers: the built-in ones that it lists, and those that were added to it."""

import json
from collections.abc import Collection
from pathlib import Path

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.scopes import Scope
from dbcli.compute.matchers import Matcher, matcher_named
from dbcli.compute.matchers.function import FunctionMatcher, trial
from dbcli.compute.matchers.learned import LABELS, Learned, weights_digest
from dbcli.compute.methods.models.extras import lacks
from dbcli.compute.methods.models.sharing import Place
from dbcli.compute.usercode.functions import UserFunction
from dbcli.errors import UserError
from dbcli.warehouse.reader import Row, Snapshot


def study_matchers(context: Context) -> dict[str, Matcher]:
    """The matchers by name. The first one answers the question `matches`."""
    listed = {name: matcher_named(name, context) for name in context.study.two_view.matchers}
    rows = context.rows("from matchers where study = $study order by matcher")
    return listed | {row["matcher"]: _added(context, row) for row in rows}


def matcher_places(store: Snapshot, asked: Collection[Scope], device: str) -> list[Place]:
    """Where the added matchers of these scopes run. A device that is not here is refused."""
    studies = {scope.study for scope in asked if scope.stage == "two_view"}
    rows = [row for row in store.rows("from matchers") if row["study"] in studies]
    if any(row["matcher"] in LABELS for row in rows) and not lacks("torch"):
        from dbcli.compute.engine.devices import device_name

        device_name(device)
    return [Place(device) if row["matcher"] in LABELS else _function(row).place for row in rows]


def obstacle(row: Row) -> str | None:
    """Why a registered matcher would not reproduce its stored results, or None if it would."""
    name, source = row["matcher"], row["source"] and Path(row["source"])
    if name not in LABELS:
        return _function(row).function.obstacle()
    try:
        same = weights_digest(name, source) == row["digest"]
    except UserError as error:
        return f"the matcher {name} cannot be run ({str(error).rstrip('.')})"
    return None if same else f"the matcher {name} has changed"


def _added(context: Context, row: Row) -> Matcher:
    name, source = row["matcher"], row["source"] and Path(row["source"])
    if name in LABELS:
        settings, place = context.study.features, Place(context.device, context.secret)
        return Learned(name, row["digest"], settings.cap, settings.ratio, source, place)
    return _function(row, context.secret)


def _function(row: Row, secret: bytes = b"") -> FunctionMatcher:
    place = Place.of_function(json.loads(row["details"]), secret)
    return FunctionMatcher(row["digest"], UserFunction.stored("matcher", row, trial, secret), place)
