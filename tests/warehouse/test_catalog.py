"""What DuckDB is told of the tables' sizes."""

import json
import uuid

import pytest

from dbcli import connect
from dbcli.warehouse.store import open_store


@pytest.fixture
def lopsided(tmp_path):
    """Each table's first part is far smaller than its second."""
    with open_store(tmp_path / "w") as store:
        for numbers in (range(20), range(20, 5000)):
            keys = [str(uuid.UUID(int=number)) for number in numbers]
            store.append("facts", ({"key": key, "metric": "psnr", "value": 1.0} for key in keys))
            store.append("plan", ({"key": key, "stage": "pixels"} for key in keys))
        store.commit()
    with connect(tmp_path / "w") as db:
        yield db


def expected_rows(db, table):
    [(_, text)] = db.sql(f"explain (format json) from {table}").fetchall()
    return int(json.loads(text)[0]["extra_info"]["Estimated Cardinality"])


def test_facts_are_judged_by_all_parts_and_the_plan_by_a_share(lopsided):
    assert expected_rows(lopsided, "facts") == 5000
    assert expected_rows(lopsided, "plan") == 50


def test_a_low_estimate_loses_no_row(lopsided):
    assert lopsided.sql("select count(*) from plan").fetchall() == [(5000,)]
    assert lopsided.sql("select count(*), sum(value) from cell_values").fetchall() == [(5000, 5000)]
