"""A study's matchers: the built-in ones that it lists, and those that were added to it."""

import json
from pathlib import Path

from dbcli.compute.engine.context import Context
from dbcli.compute.matchers import Matcher, matcher_named
from dbcli.compute.matchers.function import FunctionMatcher
from dbcli.compute.matchers.learned import LABELS, Learned
from dbcli.warehouse.reader import Row


def study_matchers(context: Context) -> dict[str, Matcher]:
    """By name. The first one answers the question."""
    listed = {name: matcher_named(name, context) for name in context.study.two_view.matchers}
    rows = context.rows("from matchers where study = $study order by matcher")
    return listed | {row["matcher"]: _added(context, row) for row in rows}


def _added(context: Context, row: Row) -> Matcher:
    name, source = row["matcher"], row["source"] and Path(row["source"])
    if name in LABELS:
        own = context.study.features
        return Learned(name, row["digest"], own.cap, own.ratio, source, context.device)
    details = json.loads(row["details"])
    address = source, details["function"], details["module"]
    return FunctionMatcher(row["digest"], name, address, tuple(details["behaviour"]))
