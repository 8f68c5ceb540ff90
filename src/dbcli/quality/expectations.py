"""Great Expectations on one batch of rows: in memory, offline and silent."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from math import inf
from typing import Any, NamedTuple

import pyarrow as pa

from dbcli.quality.result import MOST_EXAMPLES
from dbcli.warehouse.catalog import literal
from dbcli.warehouse.reader import Row


class Rule(NamedTuple):
    """A quantity of each row, as SQL, and the range that it must lie in. Null passes."""

    text: str
    quantity: str
    low: float
    high: float = inf


class EngineError(Exception):
    """An expectation could not be evaluated. Great Expectations reports that as a failure."""


def filled(*columns: str) -> list[Rule]:
    """NaN passes every range expectation, since pandas counts it as null, so this catches it."""
    is_missing = "{0} is null or {0}::varchar in ('nan', '-nan')".format
    return [Rule(f"{name} is neither null nor NaN", is_missing(name), 0, 0) for name in columns]


def between(column: str, low: float, high: float = inf) -> Rule:
    text = f"{low:g} <= {column}" + ("" if high == inf else f" <= {high:g}")
    return Rule(text, column, low, high)


def one_of(column: str, *values: str) -> Rule:
    return Rule(f"{column} is {' or '.join(values)}", f"{column} in {list(values)}", 1)


def at_most(smaller: str, larger: str) -> Rule:
    return Rule(f"{smaller} <= {larger}", f"{larger}::double - {smaller}::double", 0)


def with_quantities(sql: str, rules: Sequence[Rule]) -> str:
    """The query's rows, with each rule's quantity in a column that is named by the rule's text."""
    columns = (f'({rule.quantity})::double as "{rule.text}"' for rule in rules)
    return f"select {', '.join(['*', *columns])} from ({sql})"


def out_of_range(sql: str, rules: Sequence[Rule]) -> str:
    """A query for the rows that may break a rule. In DuckDB, those with NaN are among them."""
    in_range = (f'"{rule.text}" between {rule.low} and {literal(rule.high)}' for rule in rules)
    return f"from ({with_quantities(sql, rules)}) where not ({' and '.join(in_range)})"


def validate(batch: pa.Table, rules: Sequence[Rule]) -> Iterator[tuple[Rule, int, list[Row]]]:
    """Each broken rule, the number of rows that break it, and the first of them.

    `batch` holds rows of `with_quantities`.
    """
    gx, definition = _engine()
    texts = [rule.text for rule in rules]
    expectations = [
        gx.expectations.ExpectColumnValuesToBeBetween(
            column=rule.text, min_value=rule.low, max_value=rule.high
        )
        for rule in rules
    ]
    outcome = definition.get_batch({"dataframe": batch.select(texts).to_pandas()}).validate(
        gx.ExpectationSuite("dbcli", expectations),
        result_format={"result_format": "SUMMARY", "partial_unexpected_count": MOST_EXAMPLES},
    )
    by_text = {result.expectation_config.kwargs["column"]: result for result in outcome.results}
    for rule in rules:
        answer = by_text[rule.text]
        if answer.success:
            continue
        if not answer.result.get("unexpected_count"):
            raise EngineError(f"'{rule.text}' gave no answer: {_reason(answer.exception_info)}")
        rows = batch.drop_columns(texts).take(answer.result["partial_unexpected_index_list"])
        yield rule, answer.result["unexpected_count"], rows.to_pylist()


def _reason(info: dict[str, Any]) -> str:
    """The message is either at the top, or under the name of the metric that raised it."""
    return str(
        (info if "exception_message" in info else next(iter(info.values())))["exception_message"]
    )


@cache
def _engine() -> tuple[Any, Any]:
    """The package takes seconds to import, so it is loaded only here."""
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
