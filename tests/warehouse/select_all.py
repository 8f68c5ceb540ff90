"""Reads every table and view of a `warehouse.duckdb`, and prints how many rows each has.

It needs only `duckdb`, so that `.ci/run` can start it with the oldest release that the docs name.
"""

import sys

import duckdb

print(f"DuckDB {duckdb.__version__}:", end=" ")
with duckdb.connect(sys.argv[1], read_only=True) as db:
    names = "select table_name from information_schema.tables order by all"
    for (name,) in db.execute(names).fetchall():
        print(name, end=" ", flush=True)
        # A count alone would leave the columns uncomputed.
        [(rows,)] = db.execute(f'create or replace temp table copied as from "{name}"').fetchall()
        print(rows, end=", ")
print("and no other.")
