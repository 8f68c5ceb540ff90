import duckdb

from tests.support import compute, query, write_pairs, write_study


def test_the_published_file_defines_the_if_that_duckdb_1_lacks(tmp_path):
    data = f"a={write_pairs(tmp_path / 'a')}"
    assert compute(tmp_path / "w", "--study", write_study(tmp_path), "--data", data).exit_code == 0
    with duckdb.connect(tmp_path / "w" / "warehouse.duckdb", read_only=True) as db:
        own = db.sql("select function_name from duckdb_functions() where not internal").fetchall()
        assert ("if",) in own
        for view in ("progress", "verdicts"):
            rows = db.sql(f"from {view} order by all").to_arrow_table().to_pylist()
            assert rows
            assert rows == query(tmp_path / "w", f"from {view} order by all")
