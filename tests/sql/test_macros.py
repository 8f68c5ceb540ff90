import json
import math

import duckdb
import pytest
from hypothesis import given, strategies

from tests.helpers.support import key, with_inputs
from tests.sql.rows import rows

MACROS = ("exact_mean", "setting_value", "filled_in", "improves")


@pytest.fixture(scope="module")
def value_of():
    with with_inputs(MACROS[0], **dict.fromkeys(MACROS, ())) as db:
        yield lambda sql, *parameters: db.execute(f"select {sql}", parameters).fetchone()[0]


OF_LIST = "exact_mean(x) from (select unnest(?::double[]) as x)"


@given(strategies.lists(strategies.floats(-1e6, 1e6), min_size=1, max_size=30), strategies.data())
def test_exact_mean_is_the_same_in_any_order(value_of, values, data):
    mean = value_of(OF_LIST, values)
    assert mean == value_of(OF_LIST, data.draw(strategies.permutations(values)))
    assert mean == pytest.approx(math.fsum(values) / len(values), rel=1e-15, abs=1e-17)


def test_exact_mean_skips_nulls_and_hides_nothing_undefined(value_of):
    assert value_of(OF_LIST, [1, None, 2]) == 1.5
    assert value_of(OF_LIST, [None]) is None
    assert value_of(OF_LIST, []) is None
    assert math.isnan(value_of(OF_LIST, [1, math.nan]))
    assert math.isnan(value_of(OF_LIST, [1, math.inf]))


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("cap=4", 4), ("a=1,cap=-1e-05,b=2", -1e-5), ("recap=4", None), ("primary", None)],
)
def test_setting_value(value_of, setting, expected):
    assert value_of("setting_value(?, 'cap')", setting) == expected


def test_filled_in_spells_values_and_leaves_text_as_it_is(value_of):
    document = json.dumps({"a": {"list": [2.0, 0.05, 10.0], "names": ["x"]}, "b": '{a} [1.0,"]'})
    assert value_of("filled_in(?, ?)", "{a.list} of {a.names}", document) == "2, 0.05, 10 of x"
    assert value_of("filled_in(?, ?)", "<{b}>", document) == '<{a} [1.0,"]>'
    assert value_of("filled_in(?, ?)", "{b} and {absent}", document) is None


def test_improves(value_of):
    calls = "[improves(1, 1e-9), improves(-1, 1e-9), improves(1, 1e-16), improves(null, 1)]"
    assert value_of(calls) == [True, False, False, None]


def test_a_key_that_two_tasks_share_is_pending_in_one():
    pending = rows(
        "stage unit key follow_up",
        ("x", "a", key(1), False),
        ("x", "b", key(1), False),
        ("x", "b", key(2), False),
        ("x", "b", key(3), True),
        ("unasked", "b", key(4), False),
        study="s",
        dataset="d",
        cost_ms=5,
    )
    with with_inputs("pending_units", pending=pending) as db:
        found = db.sql("from pending_units([['s', 'x', 'd']], false)").fetchall()
    assert found == [("d", "a", [key(1)], 5), ("d", "b", [key(2)], 5)]


def interval(values, replicates=3):
    # The three replicates draw the groups (a, a), (a, b) and (b, b).
    uniforms = [(0, 0, 0.1), (0, 1, 0.4), (1, 0, 0.2), (1, 1, 0.5), (2, 0, 0.9), (2, 1, 0.6)]
    with with_inputs("cluster_interval", draws=rows("replicate slot u", *uniforms, seed=7)) as db:
        db.execute("create table mine (group_id varchar, value double)")
        db.executemany("insert into mine values (?, ?)", values)
        return db.sql(f"from cluster_interval('mine', 7, {replicates})").fetchall()[0]


def test_cluster_interval_keeps_all_items_of_a_drawn_group():
    # The replicates' means are 2, 4 and 10.
    found = interval([("b", 10), ("a", 1), ("a", 2), ("a", 3), ("c", None)])
    assert found == pytest.approx((4, 2, 4, 2.1, 9.7))


def test_cluster_interval_needs_two_groups():
    assert interval([("a", 1), ("a", 3)]) == (2, 1, 2, None, None)
    assert interval([("a", None)]) == (0, 0, None, None, None)


@pytest.mark.parametrize(("groups", "replicates"), [("abc", 3), ("ab", 4)])
def test_cluster_interval_refuses_to_outrun_the_stored_draws(groups, replicates):
    with pytest.raises(duckdb.Error, match="too few groups or replicates"):
        interval([(group, 1) for group in groups], replicates)
