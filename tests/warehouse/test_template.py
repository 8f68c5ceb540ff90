"""The file that each warehouse.duckdb starts from."""

import duckdb
import pytest

from dbcli.warehouse.publish import PUBLISHED, publish
from dbcli.warehouse.store import open_store


def published(root, table, rows):
    """The draws' seeds and the facts' values in the copy, once `table` holds only these rows."""
    with open_store(root) as store:
        store.replace(table, rows)
        store.commit()
        publish(root)
    with duckdb.connect(root / PUBLISHED, read_only=True) as db:
        return db.sql("select (select list(seed) from draws), list(value) from facts").fetchall()[0]


def template(root):
    [only] = root.glob("*/*.template")
    return only


@pytest.fixture
def root(tmp_path):
    assert published(tmp_path / "w", "draws", [{"seed": 1}]) == ([1], None)
    return tmp_path / "w"


def test_new_results_leave_it_as_it_is(root):
    before = template(root), template(root).stat().st_mtime_ns
    for value in (1.0, 2.0):
        assert published(root, "facts", [{"value": value}]) == ([1], [value])
    assert (template(root), template(root).stat().st_mtime_ns) == before


def test_it_follows_the_draws(root):
    assert published(root, "draws", [{"seed": 2}]) == ([2], None)
    assert published(root, "draws", []) == (None, None)
    assert template(root).is_file()


def test_a_damaged_one_is_made_again(root):
    template(root).write_bytes(template(root).read_bytes()[:5000])
    assert published(root, "facts", [{"value": 1.0}]) == ([1], [1])
