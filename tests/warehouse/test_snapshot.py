"""What our own queries get back, the first time and from memory."""

import uuid

from dbcli.warehouse.store import open_store

KEY = str(uuid.UUID(int=7))


def test_rows_equal_those_by_way_of_arrow(tmp_path):
    sql = "select *, [value, null] as listed, {'of': metric} as nested from facts order by all"
    with open_store(tmp_path / "w") as store:
        store.append("facts", [{"key": KEY, "metric": "psnr", "value": 0.1}, {"metric": "ssim"}])
        assert store.rows(sql) == store.arrow(sql).to_pylist()
        assert store.column(sql) == [KEY, None]


def test_a_remembered_answer_follows_the_table_and_not_its_reader(tmp_path):
    sql = "select list(value order by value) from facts"
    with open_store(tmp_path / "w") as store:
        store.append("facts", [{"value": 1.0}])
        for _ in range(3):
            [values] = store.column(sql)
            assert values == [1]
            values.clear()
        store.append("facts", [{"value": 2.0}])
        assert store.column(sql) == [[1, 2]]
