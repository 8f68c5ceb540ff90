"""Faults that are planted in this process: interrupts, a full disk, and other programs' files."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import dbcli
from dbcli.compute.engine import writer
from dbcli.compute.engine.outcomes import Outcome
from dbcli.compute.engine.writer import ResultWriter
from dbcli.warehouse import commits
from dbcli.warehouse.publish import publish
from dbcli.warehouse.store import RETIRED_PART_SECONDS, open_store
from tests.helpers.faults import state
from tests.helpers.support import cli, compute, key, query
from tests.warehouse.format_sample import unpack


@pytest.fixture
def warehouse(tmp_path):
    return unpack(tmp_path / "sample")


def add_run(warehouse, run_id):
    with open_store(warehouse) as store:
        store.append("runs", [{"run_id": run_id}])
        store.commit()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fail_at_flush(monkeypatch, error, chosen):
    """Every file that the warehouse writes is flushed, so this meets each step of a commit."""
    flush = commits.flush_to_disk

    def failing(path):
        if chosen(path):
            monkeypatch.setattr(commits, "flush_to_disk", flush)
            raise error
        flush(path)

    monkeypatch.setattr(commits, "flush_to_disk", failing)


@pytest.mark.parametrize("step", ["facts-", "results-", "."], ids=["facts", "results", "commit"])
def test_ctrl_c_inside_a_commit_never_commits_half_of_it(step, tmp_path, monkeypatch):
    outcome = Outcome()
    outcome.add(key(1), {"psnr": 30.0})
    with open_store(tmp_path) as store:
        results = ResultWriter(store, run_id=1)
        results.add("mine", "g0/0", outcome)
        fail_at_flush(monkeypatch, KeyboardInterrupt, lambda path: path.name.startswith(step))
        with pytest.raises(KeyboardInterrupt):
            results.commit()
        results.commit()  # As the runner does on its way out.
    assert commits.latest_commit(tmp_path).number == 0


def test_one_run_finishes_after_a_series_of_interrupts_and_full_disks(
    uninterrupted, tmp_path, monkeypatch
):
    monkeypatch.setattr(writer, "COMMIT_EVERY_S", 0)
    full, warehouse = OSError(errno.ENOSPC, "No space left on device"), tmp_path / "w"
    in_callback = duckdb.InvalidInputException("counting the rows failed: KeyboardInterrupt: ")
    for error, step, status, message in [
        (full, "plan-", 2, "the disk is full"),
        (KeyboardInterrupt, "results-", 130, "Interrupted"),
        (in_callback, "results-", 130, "Interrupted"),
        (full, "locks-", 2, "the disk is full"),
        (RuntimeError("Query interrupted"), "intervals-", 130, "Interrupted"),
        (full, "warehouse.duckdb", 2, "the disk is full"),
    ]:
        fail_at_flush(monkeypatch, error, lambda path, step=step: path.name.startswith(step))
        done = compute(warehouse, *uninterrupted.args)
        assert (done.exit_code, message in done.stderr) == (status, True), done.stderr
        if commits.latest_commit(warehouse).number:
            assert not query(warehouse, "from check_values_complete")
        else:
            assert not list(warehouse.rglob("*.parquet"))
    assert not list(warehouse.rglob("*.duckdb*"))
    assert "Nothing to compute" in compute(warehouse, *uninterrupted.args).stdout
    assert state(warehouse) == uninterrupted.state
    assert (warehouse / "warehouse.duckdb").exists()


@pytest.mark.skipif(os.name != "posix", reason="Windows has no limit on a file's size")
@pytest.mark.parametrize("most_bytes", [2_000, 200_000])
def test_a_write_that_the_system_refuses_is_explained(most_bytes, warehouse, lean):
    """The first limit stops a part, and the second the published copy."""
    import resource

    before = query(warehouse, "from effects where dataset = 'rgbd' order by all")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
    try:
        done = cli("forget", "--data", "pairs", "--warehouse", warehouse)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (done.exit_code, "the disk is full" in done.stderr) == (2, True), done.stderr
    assert query(warehouse, "from effects where dataset = 'rgbd' order by all") == before
    assert not list(warehouse.rglob("*.duckdb*"))


def test_readers_go_on_during_a_run_and_a_second_writer_is_refused(warehouse):
    notebook = dbcli.connect(warehouse)
    before = notebook.sql("from facts order by all").fetchall()
    with open_store(warehouse) as store:
        store.delete("facts", {})
        during = cli(
            "sql",
            "select count(*) > 0 as n from facts",
            "--format",
            "csv",
            "--warehouse",
            warehouse,
        )
        assert during.stdout == "n\nTrue\n"
        second = compute(warehouse)
        assert (second.exit_code, "Another dbcli run is writing" in second.stderr) == (2, True)
        store.commit()
    add_run(warehouse, 2)
    assert not query(warehouse, "from facts")
    assert notebook.sql("from facts order by all").fetchall() == before


def test_only_our_own_long_retired_parts_are_swept(warehouse):
    [retired] = commits.latest_commit(warehouse).parts(warehouse)["facts"]
    (theirs := retired.with_name("my-query.parquet")).write_text("mine")

    def age_all():
        for path in retired.parent.iterdir():
            os.utime(path, (0, path.stat().st_mtime - RETIRED_PART_SECONDS - 60))

    age_all()
    with open_store(warehouse) as store:
        store.delete("facts", {})
        store.commit()
    add_run(warehouse, 2)
    assert retired.exists()
    age_all()
    add_run(warehouse, 3)
    assert (retired.exists(), theirs.exists()) == (False, True)
    assert len(query(warehouse, "from runs")) == 3


def test_compaction_keeps_every_row_once(tmp_path):
    with open_store(tmp_path) as store:
        for run_id in range(30):
            store.append("runs", [{"run_id": run_id}])
            store.commit()
    assert len(commits.latest_commit(tmp_path).tables["runs"]) < 10
    assert [row["run_id"] for row in query(tmp_path, "from runs order by 1")] == list(range(30))


def test_the_published_copy_is_replaced_under_an_open_shell_but_only_if_it_is_ours(
    warehouse, capsys, monkeypatch
):
    target = warehouse / "warehouse.duckdb"
    count = "print(db.sql('select count(*) from runs').fetchall(), flush=True)"
    opening = "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=True)"
    script = f"{opening}; {count}; input(); {count}"
    publish(warehouse)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, target], **pipes) as shell:
        assert shell.stdout.readline() == "[(1,)]\n"
        add_run(warehouse, 2)
        publish(warehouse)
        assert shell.communicate("\n")[0] == "[(1,)]\n"
    publish(warehouse)  # Windows allows it only now.
    target.chmod(0o600)
    with duckdb.connect(target) as db:
        assert db.sql("select count(*) from runs").fetchall() == [(2,)]
        db.execute("create table my_notes as select 'keep this' as note")
    add_run(warehouse, 3)
    theirs = target.read_bytes()
    publish(warehouse)
    assert "is not as dbcli wrote it, so it is left alone" in capsys.readouterr().err
    assert target.read_bytes() == theirs


def test_a_copy_that_windows_will_not_replace_is_no_failure(warehouse, capsys, monkeypatch):
    monkeypatch.setattr(
        "dbcli.warehouse.publish._build", lambda path, tables, _: path.write_text(str(tables))
    )
    publish(warehouse)
    add_run(warehouse, 2)
    target, replace = warehouse / "warehouse.duckdb", Path.replace
    before = target.read_bytes()

    def held(source, destination):
        if destination == target:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, destination)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held)
        publish(warehouse)
    assert "is open in another program" in capsys.readouterr().err
    assert target.read_bytes() == before
    publish(warehouse)
    assert target.read_bytes() != before


@pytest.mark.parametrize("name", ["warehouse.duckdb", "parts/facts.parquet", "demo/notes.txt"])
def test_a_folder_or_file_of_the_users_is_no_warehouse(name, tmp_path):
    (theirs := tmp_path / name).parent.mkdir(exist_ok=True)
    theirs.write_text("mine")
    for place in (tmp_path, theirs, theirs / "below"):
        for command in (["compute"], ["forget", "--data", "x"], ["sql", "select 1"], ["check"]):
            done = cli(*command, "--warehouse", place)
            assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert files(tmp_path) == {theirs: b"mine"}
