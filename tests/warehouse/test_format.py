"""The committed sample of each format version must open whole in this release."""

import json
import re

import duckdb
import pytest

import dbcli
from dbcli.compute.planning import plan, replan_without_computing, settle
from dbcli.compute.registry.declarations import declarations
from dbcli.compute.registry.state import Registry
from dbcli.warehouse.commits import COMMITS, FORMAT_VERSION, latest_commit
from dbcli.warehouse.relations import relations, table_columns
from dbcli.warehouse.store import open_store
from tests.helpers.support import cli, compute, query, write_pairs, write_study
from tests.warehouse.format_sample import FORMATS, study_text, unpack

each_version = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
each_sample = pytest.mark.parametrize("version", ["1-screen", *range(1, FORMAT_VERSION + 1)])


def assert_recorded(warehouse, datasets, planned_again=True):
    """Later releases may add rows and columns, but must keep these.

    Format 2's runs with added noise leave the views once their stage is planned again. The
    intervals that `effects` had under six groups are in `bootstrap_effects`.
    """
    recorded = json.loads((warehouse.parent / "recorded.json").read_text(encoding="utf-8"))
    for view, rows in recorded.items():
        rows = [r for r in rows if not (planned_again and r.get("setting", "").startswith("run="))]
        kept = {tuple(row.values()) for row in rows if row["dataset"] in datasets}
        source = "bootstrap_effects" if view == "effects" else view
        found = query(warehouse, f"select {', '.join(rows[0])} from {source}")
        assert kept
        assert not kept - {tuple(row.values()) for row in found}


@each_sample
def test_the_views_give_the_recorded_values_and_the_checks_pass(version, tmp_path):
    warehouse = unpack(tmp_path, version)
    assert_recorded(warehouse, {"pairs", "rgbd", "calibration"}, planned_again=False)
    checked = cli("check", "--warehouse", warehouse)
    assert checked.exit_code == 0, checked.stdout


@each_sample
def test_the_report_builds(version, tmp_path):
    folder = tmp_path / "o'brien [é] 日本語"
    done = cli("report", "--warehouse", unpack(folder, version), "--out", folder / "out")
    assert done.exit_code == 0, done.stderr
    assert "ours" in (folder / "out/index.html").read_text(encoding="utf-8")


@each_version
def test_a_later_run_adds_to_it_and_keeps_its_results(version, tmp_path):
    warehouse, data = unpack(tmp_path, version), write_pairs(tmp_path / "more", frames=1, seed=1)
    done = compute(
        warehouse, "--study", "sample", "--stage", "restoration", "--data", f"more={data}"
    )
    assert done.exit_code == 0, done.stderr
    assert query(warehouse, "from effects where dataset = 'more'")
    assert_recorded(warehouse, {"pairs", "rgbd"})


@each_sample
def test_planning_it_again_gives_its_own_keys_with_the_images_gone(version, tmp_path):
    warehouse = unpack(tmp_path, version)
    # Tasks may be cut otherwise, and the pictures of the stage `features` are no longer drawn.
    sql = """select * exclude (cost_ms, unit, partner) from plan
        where not starts_with(setting, 'run=') and (stage, measure) != ('features', 'pictures')
        order by all"""
    facts = query(warehouse, "from facts order by all")
    before = query(warehouse, sql), query(warehouse, "from odometry_protocol")
    with open_store(warehouse) as store:
        registry = Registry(store)
        store.delete("plan", {})
        for state in registry.scopes.values():
            state.plan_digest = state.follow_up_digest = None
        schedule = plan(registry, set(registry.scopes))
        replan_without_computing(schedule)
        settle(registry, schedule)
    assert (query(warehouse, sql), query(warehouse, "from odometry_protocol")) == before
    assert not query(warehouse, "from pending")
    assert query(warehouse, "from facts order by all") == facts
    assert_recorded(warehouse, {"pairs", "rgbd", "calibration"})


@each_version
@pytest.mark.usefixtures("unpublished")
def test_it_takes_up_a_stage_and_a_measure_and_says_what_needs_its_files(version, tmp_path):
    warehouse = unpack(tmp_path, version)
    grown = study_text(version).replace("only_stages = [", 'only_stages = ["rgb", ')
    grown = grown.replace('"edges"]', '"edges", "ssim"]')
    done = compute(warehouse, "--study", write_study(tmp_path, grown, "sample"))
    assert done.exit_code == 0, done.stderr
    assert "Left out of rgb on pairs, since the files of pairs are gone" in done.stderr
    assert "Left out of features on pairs, since the files of pairs are gone: ssim" in done.stderr
    assert_recorded(warehouse, {"pairs", "rgbd", "calibration"})
    checked = cli("check", "--warehouse", warehouse)
    assert checked.exit_code == 0, checked.stdout


@pytest.mark.usefixtures("unpublished")
def test_the_built_in_screen_takes_up_the_three_questions_without_replace(tmp_path):
    warehouse = unpack(tmp_path, "1-screen")
    # The stage `pixels` gets its values from `rgb`, so it has verdicts without the files.
    sql = (
        "select * exclude (endpoint_order, p_adjusted) from verdicts "
        "where stage != 'pixels' and scope = 'scenes' order by all"
    )
    verdicts = query(warehouse, sql)
    assert "helps" in {row["verdict"] for row in verdicts}
    assert "has not run" in query(warehouse, "from answers where question = 'matches'")[0]["reason"]
    done = compute(warehouse, "--study", "screen")
    assert done.exit_code == 0, done.stderr
    assert "Left out of two_view on pairs, since the files of pairs are gone" in done.stderr
    assert_recorded(warehouse, {"pairs", "rgbd"})
    assert query(warehouse, sql) == verdicts
    rows = query(warehouse, "from answers where dataset = 'pairs' and method = 'ours'")
    assert {row["question"]: (row["verdict"], row["reason"]) for row in rows} == {
        "pixels": ("helps", "7 of 7 scenes got better"),
        "matches": (None, "the files of pairs are gone"),
        "trajectory": (None, "the data has no poses"),
    }
    assert cli("check", "--warehouse", warehouse).exit_code == 0


def test_parts_from_before_a_column_are_read_and_rewritten_beside_later_ones(tmp_path):
    with open_store(unpack(tmp_path, 1)) as store:
        store.append("plan", [{"stage": "new", "partner": 5}])
        sql = "select distinct partner from plan order by all"
        assert store.column(sql) == [5, None]
        store.delete("plan", {"partner": 5}, {"stage": "oracle"})
        assert store.column(sql) == [None]
        assert "oracle" not in store.column("select stage from plan")


def test_the_metrics_of_format_1_mean_what_the_code_declares(tmp_path):
    declared = {row["metric"]: row for row in declarations()}
    for row in query(unpack(tmp_path, 1), "from metrics"):
        for column in ("direction", "measure", "quantity", "detector", "lowest", "highest"):
            assert row[column] == declared[row["metric"]].get(column)


def test_the_current_sample_is_small_whole_and_free_of_local_paths(tmp_path):
    """After a change to a table, run `python -m tests.warehouse.format_sample`."""
    warehouse = unpack(tmp_path)
    assert (FORMATS / f"{FORMAT_VERSION}.zip").stat().st_size < 400_000
    assert latest_commit(warehouse).tables.keys() == table_columns().keys()
    with dbcli.connect(warehouse) as db:
        text = "".join(
            str(db.sql(f"select columns(*) from {table}").fetchall())
            for table in table_columns()
            if table != "pictures"
        )
    assert set(re.findall(r"""['" ](?:[A-Z]:)?/(\w+)""", text)) == {"sample"}


def test_a_newer_format_is_refused_by_every_command_and_left_as_it_is(tmp_path):
    warehouse = unpack(tmp_path)
    newer = warehouse / COMMITS / "0000000099.json"
    newer.write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    before = set(warehouse.rglob("*.parquet"))
    for command in (
        ["compute"],
        ["sql", "from runs"],
        ["status"],
        ["check"],
        ["forget", "--data", "pairs"],
    ):
        done = cli(*command, "--warehouse", warehouse)
        assert done.exit_code == 2
        assert f"newer release (format {FORMAT_VERSION + 1}; " in done.stderr
    assert set(warehouse.rglob("*.parquet")) == before


@pytest.mark.parametrize(
    "content", ["", "[]", '{"format_version": 1, "tables": {"facts": 3}}', "\0\0"]
)
def test_a_damaged_commit_is_named_and_the_one_before_still_opens(content, tmp_path):
    warehouse = unpack(tmp_path)
    (damaged := warehouse / COMMITS / "0000000002.json").write_text(content)
    with pytest.raises(dbcli.UserError, match=r"0000000002\.json is damaged; delete it"):
        dbcli.connect(warehouse)
    damaged.unlink()
    assert query(warehouse, "from runs")


def test_each_tables_columns_are_read_as_duckdb_reads_its_declaration():
    with duckdb.connect() as db:
        for name, columns in table_columns().items():
            table = db.execute(relations()[name].sql).table(name)
            assert [*columns.items()] == [*zip(table.columns, map(str, table.types), strict=True)]
