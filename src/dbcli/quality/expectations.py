"""Great Expectations on one batch of rows: in memory, offline and silent."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

from dbcli.quality.result import MOST_EXAMPLES
from dbcli.warehouse.reader import Row


class Rule(NamedTuple):
    """An expectation by its class name, since the package takes seconds to import."""

    text: str
    expectation: str
    arguments: dict[str, Any]
    #: A SQL condition that is true of every row that breaks it.
    suspect: str


class EngineError(Exception):
    """An expectation could not be evaluated. Great Expectations reports that as a failure."""


def filled(*columns: str) -> list[Rule]:
    """NaN passes every range expectation, but pandas counts it as null, so this catches it."""
    return [
        Rule(
            f"{column} is neither null nor NaN",
            "ExpectColumnValuesToNotBeNull",
            {"column": column},
            f"{column} is null or {column}::varchar in ('nan', '-nan')",
        )
        for column in columns
    ]


def between(column: str, low: float, high: float | None = None) -> Rule:
    text = f"{low:g} <= {column}" + ("" if high is None else f" <= {high:g}")
    arguments = {"column": column, "min_value": low, "max_value": high}
    suspect = f"{column} < {low!r}" + ("" if high is None else f" or {column} > {high!r}")
    return Rule(text, "ExpectColumnValuesToBeBetween", arguments, suspect)


def one_of(column: str, *values: str) -> Rule:
    arguments = {"column": column, "value_set": list(values)}
    text, suspect = f"{column} is {' or '.join(values)}", f"{column} not in {list(values)}"
    return Rule(text, "ExpectColumnValuesToBeInSet", arguments, suspect)


def at_most(smaller: str, larger: str) -> Rule:
    sides = {"column_A": larger, "column_B": smaller}
    arguments = sides | {"or_equal": True, "ignore_row_if": "either_value_is_missing"}
    expectation = "ExpectColumnPairValuesAToBeGreaterThanB"
    return Rule(f"{smaller} <= {larger}", expectation, arguments, f"{smaller} > {larger}")


def validate(batch: pa.Table, rules: Sequence[Rule]) -> Iterator[tuple[Rule, int, list[Row]]]:
    """Each broken rule, the number of rows that break it, and the first of them."""
    gx, definition = _engine()
    expectations = [
        getattr(gx.expectations, rule.expectation)(**rule.arguments, meta={"index": index})
        for index, rule in enumerate(rules)
    ]
    outcome = definition.get_batch({"dataframe": batch.to_pandas()}).validate(
        gx.ExpectationSuite("dbcli", expectations),
        result_format={"result_format": "SUMMARY", "partial_unexpected_count": MOST_EXAMPLES},
    )
    by_rule = {each.expectation_config.meta["index"]: each for each in outcome.results}
    for index, rule in enumerate(rules):
        own = by_rule[index]
        if own.success:
            continue
        if not own.result.get("unexpected_count"):
            raise EngineError(f"'{rule.text}' gave no answer: {_reason(own.exception_info)}")
        rows = batch.take(own.result["partial_unexpected_index_list"]).to_pylist()
        yield rule, own.result["unexpected_count"], rows


def _reason(info: dict[str, Any]) -> str:
    """The message is either at the top, or under the name of the metric that raised it."""
    return str(
        (info if "exception_message" in info else next(iter(info.values())))["exception_message"]
    )


@cache
def _engine() -> tuple[Any, Any]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"  # Read at import.
    import great_expectations as gx
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("rows")
    return gx, asset.add_batch_definition_whole_dataframe("batch")
