"""Each check, with its fault planted in a sound warehouse."""

import json
import socket
from contextlib import closing
from itertools import product
from xml.etree import ElementTree

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from dbcli.quality import expectations, run_checks, suites
from dbcli.quality.suites import SUITES, Suite
from dbcli.warehouse.commits import latest_commit
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import relations
from dbcli.warehouse.store import open_store
from tests.helpers.support import cli, query


def edit(table, change, where="true"):
    """Change the first row that fits."""
    sql = f"""
        with marked as materialized (
            select *, {where} and sum(({where})::int) over (rows unbounded preceding) = 1 as hit
            from {table}
        )
        select * exclude (hit) replace ({change}) from marked where hit
        union all
        select * exclude (hit) from marked where hit is not true
    """
    return table, sql


def drop(table, where):
    return table, f"from {table} where ({where}) is not true"


def double(table):
    return table, f"from {table} union all (from {table} limit 1)"


def plant(warehouse, table, sql):
    with open_store(warehouse) as store:
        rows = store.arrow(sql)
        store.delete(table, {})
        store.append(table, rows)
        store.commit()


def result_of(warehouse, name, study=None):
    return run_checks(Snapshot.of(warehouse), study, only=[name])[-1]


def planned(where):
    return f"key in (select key from plan where {where})"


PSNR = "metric = 'psnr'"
ONE_RESULT = planned(
    "stage = 'restoration' and item_id = 'g0/0' and method = 'fixed_l5' and measure = 'psnr'"
)
#: The check, the fault, and text that its examples must hold.
FAULTS = [
    ("facts_valid", edit("facts", "'nan'::double as value", PSNR), "neither null nor NaN"),
    ("facts_valid", edit("facts", "null as value", ONE_RESULT), "g0/0"),
    ("facts_valid", edit("facts", "'inf'::double as value", "metric = 'restore_ms'"), "Infinity"),
    ("facts_valid", edit("facts", "1.01 as value", "metric = 'ssim'"), "value <= highest"),
    ("facts_valid", edit("facts", "-1 as value", PSNR), "lowest <= value"),
    ("match_facts_valid", edit("match_facts", "matches + 1 as inliers"), "inliers <= matches"),
    ("match_facts_valid", edit("match_facts", "keypoints + 1 as matches"), "matches <= keypoints"),
    ("odometry_steps_valid", edit("odometry_steps", "2 as qw, 9999 as inliers"), "squared_norm"),
    ("results_valid", edit("results", "null as opencv_version"), "opencv_version is neither"),
    ("intervals_valid", edit("intervals", "ci_high + 1 as ci_low"), "ci_low <= ci_high"),
    *(
        ("check_keys_unique", double(table), table)
        for table in ("results", "facts", "match_facts", "odometry_steps", "plan", "intervals")
    ),
    ("check_plan_covers_study", drop("plan", "item_id = 'g1/1'"), "g1/1"),
    ("check_plan_covers_study", drop("plan", "method = 'adaptive'"), "adaptive"),
    ("check_plan_covers_study", drop("plan", "method = 'ours'"), "ours"),
    ("check_plan_covers_study", drop("plan", "method = 'random_l5' and seed = 2"), '"seed": 2'),
    ("check_plan_covers_study", drop("plan", "measure = 'ssim'"), "a measure is not planned"),
    ("check_plan_covers_study", drop("plan", "measure = 'orb_steps'"), "odometry"),
    ("check_plan_covers_study", drop("plan", "measure = 'orb_trajectory'"), "odometry"),
    ("check_plan_covers_study", drop("plan", "stage = 'stopping' and follow_up"), "stopping"),
    ("check_plan_covers_study", drop("items", "item_id = 'g1/1'"), "not in the study"),
    ("check_plan_covers_grids", drop("plan", "group_id = 'procedural'"), "calibration"),
    ("check_plan_covers_grids", drop("plan", "setting like '%angle_deg=30'"), "oracle"),
    ("check_settings_alike", drop("plan", "setting = 'tolerance_px=1' and group_id = 'g0'"), "g0/"),
    ("check_results_complete", drop("results", ONE_RESULT), "g0/0"),
    ("check_values_complete", drop("facts", ONE_RESULT), "values are missing"),
    ("check_values_complete", drop("match_facts", "true"), "values are missing"),
    ("check_values_complete", drop("results", ONE_RESULT), "no result owns"),
    (
        "check_stages_finished",
        edit("enrolments", "false as finished", "stage = 'orb_cap'"),
        "orb_cap",
    ),
    ("check_stages_finished", edit("enrolments", "'old' as analysed_digest"), "sample"),
    ("check_subset_covers_groups", drop("subset_members", "group_id = 'g2'"), "g2"),
    (
        "check_splits_disjoint",
        edit("subset_members", "'calibration' as split", "split = 'validation'"),
        "pairs",
    ),
    ("check_one_opencv", edit("results", "'3.4.0' as opencv_version", ONE_RESULT), "3.4.0"),
    ("check_statistics_current", edit("facts", "value + 0.01 as value", ONE_RESULT), "other facts"),
    ("check_statistics_current", drop("intervals", "method = 'ours'"), "statistics are missing"),
    (
        "check_same_frames",
        drop("odometry_steps", "step = 2 and " + planned("method = 'fixed_l5'")),
        "arc",
    ),
    ("check_metrics_declared", edit("facts", "'novel' as metric"), "novel"),
    ("match_facts_valid", edit("match_facts", "'surf' as detector"), "declared_detector"),
    ("odometry_steps_valid", edit("odometry_steps", "null as matches"), "both_counts"),
    ("note_absent_methods", drop("methods", "true"), "pairs"),
    ("note_confirmed_findings", edit("audits", "'poses' as finding", "dataset = 'rgbd'"), "poses"),
    ("note_lossy_outputs", edit("method_files", "true as lossy"), "ours"),
    ("note_stages_not_run", drop("enrolments", "stage = 'oracle'"), "oracle"),
    ("note_official_counts", edit("datasets", "'gopro' as dataset", "kind = 'pairs'"), "partial"),
]


@pytest.mark.parametrize(("name", "fault", "named"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_planted_fault_is_caught(name, fault, named, warehouse):
    plant(warehouse, *fault)
    result = result_of(warehouse, name)
    assert result.status == ("note" if name.startswith("note_") else "failed"), result.detail
    assert named in json.dumps(result.examples, default=str)


def test_every_check_has_a_planted_fault():
    views = {view.name for view in relations().values() if view.folder == "checks"}
    views -= {"check_no_user_fallback", "note_left_out"}  # Odometry's and upgrades' tests do.
    views -= {"check_runs_alike", "note_lost_runs"}  # Trackers' tests do.
    assert views | {suite.name for suite in SUITES} == {fault[0] for fault in FAULTS}


def test_a_method_that_the_study_keeps_to_the_subset_is_complete_there(warehouse):
    outside = "method = 'ours' and item_id not in (select item_id from subset_members)"
    plant(warehouse, *drop("plan", outside))
    assert result_of(warehouse, "check_plan_covers_study").status == "failed"
    change = """replace(config, '"nafnet","restormer"]', '"ours"]') as config"""
    plant(warehouse, *edit("studies", change))
    assert result_of(warehouse, "check_plan_covers_study").status == "passed"


def test_another_studys_fault_can_be_passed_over(warehouse):
    plant(warehouse, *drop("results", ONE_RESULT))
    assert result_of(warehouse, "check_results_complete", "sample").status == "failed"
    assert result_of(warehouse, "check_results_complete", "other").status == "passed"


def test_batches_are_bounded_and_leave_no_row_out(warehouse, monkeypatch):
    plant(warehouse, "facts", "select * replace (-1 as value) from facts where metric = 'psnr'")
    [total] = query(warehouse, "select count(*) as n from facts")[0].values()
    sizes = []

    def validate(batch, rules):
        sizes.append(len(batch))
        return expectations.validate(batch, rules)

    monkeypatch.setattr(suites, "BATCH_ROWS", total // 3 + 1)
    monkeypatch.setattr(suites, "validate", validate)
    assert f"'lowest <= value' in {total} rows" in result_of(warehouse, "facts_valid").detail
    assert (len(sizes), sum(sizes)) == (3, total)


def test_the_command_prints_failures_exits_1_and_writes_junit(warehouse, tmp_path, monkeypatch):
    def refuse(*args):
        pytest.fail("check used the network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.chdir(tmp_path)
    plant(warehouse, *edit("results", "'<b>&\x01' as opencv_version", ONE_RESULT))
    before = set(tmp_path.rglob("*"))
    done = cli("check", "--warehouse", warehouse, "--junit", "junit.xml")
    assert (done.exit_code, done.stderr) == (1, "")
    assert "FAILED check_one_opencv" in done.stdout
    assert "1 failed, 0 could not run" in done.stdout
    assert set(tmp_path.rglob("*")) - before == {tmp_path / "junit.xml"}
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert (suite.get("failures"), int(suite.get("tests"))) == ("1", len(suite))
    assert "<b>&" in suite.find("testcase[@name='check_one_opencv']/failure").text


def test_an_engine_error_is_no_bad_data(warehouse, tmp_path, monkeypatch):
    broken = (
        Suite("no_column", "from facts", (expectations.between("absent", 0),)),
        Suite("no_query", "select absent from facts", ()),
    )
    monkeypatch.setattr("dbcli.quality.runner.SUITES", broken)
    monkeypatch.setattr("dbcli.quality.runner.relations", dict)
    for _ in range(2):  # The second report replaces the first.
        done = cli("check", "--warehouse", warehouse, "--junit", tmp_path / "out/junit.xml")
        assert done.exit_code == 3
    assert "0 failed, 2 could not run" in done.stdout
    errors = ElementTree.parse(tmp_path / "out/junit.xml").findall(".//error")
    assert ["absent" in error.text for error in errors] == [True, True]


def test_junit_never_replaces_another_file(warehouse, tmp_path):
    (theirs := tmp_path / "junit.xml").write_text("<testsuites/>")
    for target in (theirs, tmp_path):
        done = cli("check", "--warehouse", warehouse, "--junit", target)
        assert (done.exit_code, "is no report of `dbcli check`" in done.stderr) == (2, True)
    assert theirs.read_text() == "<testsuites/>"


@pytest.mark.parametrize("harm", ["missing", "cut short", "one bit"])
def test_a_harmed_part_fails_the_check_and_stops_every_command_that_cannot_mend_it(
    harm, warehouse, tmp_path
):
    [part] = latest_commit(warehouse).parts(warehouse)["facts"]
    content = bytearray(part.read_bytes())
    content[len(content) // 2] ^= 1
    part.write_bytes(content[:-9] if harm == "cut short" else content)
    if harm == "missing":
        part.unlink()
    checked = cli("check", "--warehouse", warehouse)
    assert checked.exit_code == 1
    assert "FAILED parts_whole" in checked.stdout
    assert part.name in checked.stdout
    out = ("--out", tmp_path / "out")
    for command in (
        ("sql", "from effects"),
        ("status",),
        ("compute", "--dry-run"),
        ("forget", "--method", "ours"),
        ("report", *out),
    ):
        done = cli(*command, "--warehouse", warehouse)
        assert done.exit_code == 2
        assert done.stderr.startswith(
            f"Error: {part} is {'missing' if harm == 'missing' else 'damaged'};"
        )


@pytest.mark.parametrize(
    ("rule", "is_broken"),
    [
        (*expectations.filled("a"), lambda a, b, c: np.isnan(a)),
        (expectations.between("a", 0), lambda a, b, c: a < 0),
        (expectations.between("a", 0, 1), lambda a, b, c: a < 0 or a > 1),
        (expectations.at_most("a", "b"), lambda a, b, c: a > b),
        (expectations.one_of("c", "x", "y"), lambda a, b, c: c == "z"),
    ],
    ids=lambda value: getattr(value, "text", ""),
)
def test_the_engine_rejects_the_rows_that_break_a_rule_and_the_quick_look_doubts_them(
    rule, is_broken, monkeypatch
):
    monkeypatch.setattr(expectations, "MOST_EXAMPLES", 1000)
    values = [None, np.nan, -np.nan, -np.inf, -1e-9, 0.0, 0.5, 1.0, 1 + 1e-9, np.inf]
    every = list(enumerate(product(values, values, ["x", "z", None])))
    broken = {n for n, (*numbers, c) in every if is_broken(*np.array(numbers, float), c)}
    rows = pa.Table.from_pylist([dict(zip("nabc", (n, *row), strict=True)) for n, row in every])
    with duckdb.connect() as db:
        db.register("given", rows)
        batch = db.sql(expectations.with_quantities("from given", [rule])).to_arrow_table()
        suspects = db.sql(expectations.out_of_range("from given", [rule])).fetchall()
    doubted = {n for n, *_ in suspects}
    [(_, _, rejected)] = expectations.validate(batch, [rule])
    assert {row["n"] for row in rejected} == broken <= doubted
    assert len(doubted) < len(rows)


def test_a_report_starts_the_engine_only_for_a_fault(warehouse, monkeypatch):
    started = []
    monkeypatch.setattr(suites, "validate", lambda *given: started.append(1) or iter(()))
    for expected in ([], [1]):
        with closing(Snapshot.of(warehouse)) as snapshot:
            run_checks(snapshot, only=[suite.name for suite in SUITES], quickly=True)
        assert started == expected
        plant(warehouse, *edit("results", "-1 as elapsed_ms"))
