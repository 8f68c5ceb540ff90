"""`dbcli views`, and the docs that must follow the SQL."""

import re
from pathlib import Path

import pytest

from dbcli.warehouse.relations import relations
from tests.helpers.support import cli, query

DOCS = Path(__file__).parents[2] / "docs"


def test_views_leads_with_a_few_that_exist():
    rows, hint = cli("views").stdout.split("\n\n")
    names = [line.split()[0] for line in rows.splitlines()[2:]]
    assert (names[0], len(names) < 10, "dbcli views --all" in hint) == ("answers", True, True)
    assert set(names) <= relations().keys()


def test_views_lists_everything_without_a_warehouse(tmp_path):
    listed = cli("views", "--all", "--warehouse", tmp_path).stdout
    assert {line.split()[1] for line in listed.splitlines()[2:] if line[0] != " "} == {*relations()}


def test_views_gives_the_columns_of_one():
    assert re.search(
        r"^n_groups +bigint +The number of groups", cli("views", "effects").stdout, re.M
    )
    assert "cluster-bootstrap" in cli("views", "cluster_interval").stdout
    result = cli("views", "efects")
    assert (result.exit_code, "did you mean 'effects'?" in result.stderr) == (2, True)


def test_the_dictionary_is_current():
    current = (DOCS / "dictionary.md").read_text(encoding="utf-8") == cli(
        "views", "--markdown"
    ).stdout
    assert current, "Run: dbcli views --markdown > docs/dictionary.md"


def test_the_ten_queries_of_the_docs_give_rows(made, db):
    queries = re.findall(r"```sql\n(.*?)```", (DOCS / "sql.md").read_text(encoding="utf-8"), re.S)
    assert len(queries) == 10
    names = {"'paper'": "'small'", "'gopro'": "'a'", "'radon_l13'": "'tensor_l13'"}
    results = [
        db.sql(re.sub("|".join(names), lambda match: names[match[0]], sql)).fetchall()
        for sql in queries
    ]
    assert [sql for sql, rows in zip(queries, results, strict=True) if not rows] == []
    # The last one filters nothing out of these images, so it has to give the stored interval.
    [effect] = query(
        made.warehouse,
        "select n_items, n_groups, mean, ci_low, ci_high from effects "
        "where method = 'tensor_l13' and baseline = 'blur' and metric = 'psnr'",
    )
    assert results[-1] == [pytest.approx(tuple(effect.values()))]
