"""Short ways to write a view's input rows and the rows that it should give."""

import pytest

from tests.helpers.support import key, view_rows

#: What every input row has, where its relation has the column and the test does not say.
USUAL = {"study": "s", "dataset": "d", "setting": "primary"}


def rows(columns, *values, **common):
    """rows("a b", (1, 2), (3, 4), c=5). An `item_id` of `g/1` implies the `group_id` `g`."""
    made = [common | dict(zip(columns.split(), each, strict=True)) for each in values]
    return [{"group_id": r["item_id"].split("/")[0]} | r if "item_id" in r else r for r in made]


def usual(columns, *values, **common):
    return rows(columns, *values, **USUAL | common)


def primary(columns, *values, **common):
    """For relations that have no `setting`."""
    return rows(columns, *values, **{"study": "s", "dataset": "d"} | common)


def planned(*methods):
    """A plan that makes these methods known to `method_labels`."""
    return [{"method": method} for method in methods]


def stored(table, cells, *own):
    """Rows of `plan` and of a fact table, from rows that hold the columns of both."""
    plan = [{k: v for k, v in cell.items() if k not in own} for cell in cells]
    facts = [{k: v for k, v in cell.items() if k in own} for cell in cells]
    keyed = ([row | {"key": key(n)} for n, row in enumerate(side)] for side in (plan, facts))
    return dict(zip(("plan", table), keyed, strict=True))


def given(view, columns, **inputs):
    """These columns of the view's rows, in the order of all its columns."""
    return [tuple(row[name] for name in columns.split()) for row in view_rows(view, **inputs)]


def near(*expected):
    return [pytest.approx(row, abs=1e-12) for row in expected]
