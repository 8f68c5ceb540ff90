"""The samples of older formats, against their own Parquet files."""

import json
import multiprocessing
import os
import shutil
from collections import Counter
from itertools import count

import pytest
from pyarrow.parquet import read_table

from dbcli.warehouse import commits, migrations
from dbcli.warehouse.commits import COMMITS, FORMAT_VERSION, PARTS, latest_commit
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import table_columns
from dbcli.warehouse.store import open_store
from tests.helpers.support import cli, query
from tests.warehouse.format_sample import label_as_format, unpack

each_version = pytest.mark.parametrize("version", range(1, FORMAT_VERSION))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stored_rows(parts):
    """By table, as PyArrow reads them."""
    return {
        table: [row for part in parts[table] for row in read_table(part).to_pylist()]
        for table in parts.keys() & table_columns().keys()
    }


def assert_holds(warehouse, before):
    snapshot = Snapshot.of(warehouse)
    after = stored_rows(snapshot.parts)
    snapshot.close()
    for table, rows in before.items():
        columns = [name for name in rows[0] if name != "since_format"]
        old, new = (
            Counter(repr([row[name] for name in columns]) for row in side)
            for side in (rows, after[table])
        )
        assert old == new, table


def migrate(warehouse):
    with open_store(warehouse) as store:
        store.commit()


@each_version
def test_a_reader_changes_no_file_and_a_writer_migrates_once(version, tmp_path, monkeypatch):
    warehouse = unpack(tmp_path, version)
    before, untouched = stored_rows(latest_commit(warehouse).parts(warehouse)), files(warehouse)
    assert_holds(warehouse, before)
    assert files(warehouse) == untouched
    migrate(warehouse)
    assert latest_commit(warehouse).format_version == FORMAT_VERSION
    monkeypatch.setattr(migrations, "_run_step", lambda *_: pytest.fail("It ran again."))
    assert_holds(warehouse, before)
    with open_store(warehouse) as store:
        assert not store.changed


def test_a_writer_that_commits_nothing_leaves_the_old_format_whole(tmp_path):
    warehouse = unpack(tmp_path, 1)
    untouched = files(warehouse / PARTS)
    for part in untouched:
        os.utime(part, (0, 0))  # Old enough to be swept away, were it taken for unused.
    with open_store(warehouse):
        pass
    assert (files(warehouse / PARTS), latest_commit(warehouse).format_version) == (untouched, 1)


def migrate_until_killed(warehouse, fatal):
    """It ends with no cleaning up, at a file that has just been written."""
    numbers = count()
    commits.flush_to_disk = lambda _: next(numbers) == fatal and os._exit(9)
    migrate(warehouse)


@pytest.mark.skipif(os.name != "posix", reason="It forks, to spare each kill the imports")
@pytest.mark.filterwarnings("ignore:.*fork")
@each_version
def test_no_kill_during_a_migration_loses_a_value(version, tmp_path):
    warehouse = unpack(tmp_path, version)
    commit = latest_commit(warehouse)
    before, untouched = stored_rows(commit.parts(warehouse)), files(warehouse)
    for fatal in count():
        child = multiprocessing.get_context("fork").Process(
            target=migrate_until_killed, args=(warehouse, fatal)
        )
        child.start()
        child.join()
        if not child.exitcode:
            break
        assert (child.exitcode, latest_commit(warehouse)) == (9, commit)
        assert untouched.items() <= files(warehouse).items()
    assert fatal > 3
    assert latest_commit(warehouse).format_version == FORMAT_VERSION
    assert_holds(warehouse, before)


@pytest.mark.parametrize(
    ("version", "options"),
    [(1, (True, True)), ("1-screen", (True, True)), (2, (True, None))],
)
def test_what_depended_on_a_sets_age_is_stored(version, options, tmp_path):
    sql = "select all_placebo_seeds, aligned_in_screen from datasets where dataset = 'pairs'"
    assert [tuple(row.values()) for row in query(unpack(tmp_path, version), sql)] == [options]


def test_rows_of_format_1_are_migrated_in_a_commit_of_format_2_too(tmp_path):
    """`dbcli freeze` of that release wrote such commits."""
    plain, relabelled = unpack(tmp_path / "plain", 1), unpack(tmp_path / "relabelled", 1)
    label_as_format(relabelled, 2)
    for table in ("metrics", "enrolments", "sequences", "repairs"):
        sql = f"from {table} order by all"
        assert query(relabelled, sql) == query(plain, sql) != []


def test_undo_takes_back_what_an_older_release_forgot(tmp_path, monkeypatch):
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    monkeypatch.setattr("dbcli.compute.planning.update_statistics", lambda registry: None)
    warehouse = unpack(tmp_path, 2)
    questions = ("from datasets order by all", "from sampled_methods order by all")
    expected = [query(warehouse, sql) for sql in questions]
    [path] = (warehouse / COMMITS).glob("*.json")
    before = json.loads(path.read_text())
    del before["format_version"]  # The states of an undo named none.
    kept = {table: parts for table, parts in before["tables"].items() if table != "datasets"}
    after = before | {"tables": kept | {"plan": {}}}
    undo = {"what": "the forgetting", "until": 1e12, "before": before, "after": after}
    path.write_text(json.dumps(after | {"format_version": 2, "undo": undo}))
    migrate(warehouse)
    assert cli("undo", "--warehouse", warehouse).exit_code == 0
    assert [query(warehouse, sql) for sql in questions] == expected


def test_a_damaged_part_of_an_older_format_is_named_and_can_be_restored(tmp_path):
    warehouse = unpack(tmp_path, 2)
    [part] = latest_commit(warehouse).parts(warehouse)["datasets"]
    copy = shutil.move(part, tmp_path / "copy")
    checked = cli("check", "--warehouse", warehouse)
    assert (checked.exit_code, part.name in checked.stdout) == (1, True)
    with open_store(warehouse, mending=True) as store:
        assert list(store.damaged) == [part]
    shutil.move(copy, part)
    assert query(warehouse, "from datasets where all_placebo_seeds")
