"""`warehouse.duckdb` as it is passed on: what it holds, the report from it, and `dbcli import`."""

import json
import shutil
import sys
from types import SimpleNamespace
from unittest.mock import patch

import duckdb
import pytest

from dbcli.compute.methods.records import identity
from dbcli.quality import run_checks, sound
from dbcli.warehouse import sharing
from dbcli.warehouse.commits import FORMAT_VERSION, latest_commit
from dbcli.warehouse.publish import publish
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import table_columns
from dbcli.warehouse.store import open_store
from tests.helpers.sequences import compute, compute_sequences, write_sequences
from tests.helpers.small import save_outputs, write
from tests.helpers.support import cli, query, write_pairs, write_study
from tests.helpers.trackers.given import tracking_study

TOKEN = "hf_s3cr3tT0k3n"
STUDY = """
extends = "screen"
only_stages = ["pixels", "restoration"]
[stages.pixels]
methods = ["blur"]
measures = ["psnr", "conventions", "estimates"]
bootstrap = { seed = 1, replicates = 100 }
[stages.restoration]
methods = ["blur"]
measures = ["psnr"]
bootstrap = { seed = 1, replicates = 100 }
"""
MODELS = """
def brighten(frames, token):
    yield from (image**0.9 for image in frames)
"""
WITHHELD = {
    "corner_triples": "pixels",
    "datasets": "root options",
    "failures": "dataset unit message in_input",
    "file_digests": "path stamp digest width height problem lossy floats revised listing",
    "matchers": "source details",
    "method_files": "path locator video_digest",
    "methods": "source files probes",
    "pairs": "blur_path sharp_path",
    "pictures": " ".join(table_columns()["pictures"]),
    "recording_files": "path",
    "repairs": "dataset repair",
    "resources": "path problem",
    "rigs": "files source_paths source_digests lacks second_timestamps second_paths "
    "second_digests second_locators second_readings",
    "sequence_frames": "rgb_path depth_path rgb_locator depth_locator reference_path "
    "reference_locator",
    "sequences": "folder truth_source",
    "tracker_files": "file",
    "tracker_outputs": "log written",
    "trackers": "source details",
    "user_measures": "source details",
}


def run(home, *more, data="gopro=GOPRO_Large"):
    name, folder = data.split("=")
    study, named = home / "quick.toml", f"{name}={home / folder}"
    return compute(home / "w", "--study", study, "--data", named, *more)


def their_methods(home):
    return (
        *("--method", f"net={home / 'models.py'}:brighten"),
        *("--method-option", f"net.token={TOKEN}"),
        *("--method", f"saved={home / 'saved'}"),
    )


@pytest.fixture(scope="module", autouse=True)
def few_draws():
    """Those that a warehouse keeps for `cluster_interval` would take most of the time."""
    with patch("dbcli.compute.analyses.updating._MACRO_DRAWS", {}):
        yield


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    """Two people with copies of the same data in different places, under different names."""
    theirs, ours = tmp_path_factory.mktemp("their_home"), tmp_path_factory.mktemp("our_home")
    for home in (theirs, ours):
        write_pairs(home / "GOPRO_Large", groups=6, frames=1, size=(48, 64))
        write_study(home, STUDY)
    write(theirs / "models.py", MODELS)
    save_outputs(theirs / "GOPRO_Large", theirs / "saved", 0.97)
    save_outputs(ours / "GOPRO_Large", ours / "mine", 0.9)
    assert run(theirs, *their_methods(theirs), data="set=GOPRO_Large").exit_code == 0
    assert run(ours, "--method", f"mine={ours / 'mine'}").exit_code == 0
    publish(theirs / "w")
    file = shutil.copyfile(theirs / "w/warehouse.duckdb", ours / "their [1].duckdb")
    return SimpleNamespace(theirs=theirs, ours=ours, file=file)


@pytest.fixture
def own(labs, tmp_path, monkeypatch):
    """A copy of our warehouse, which is not published again."""
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    monkeypatch.setattr("dbcli.compute.changes.importing.publish", lambda root: None)
    return shutil.copytree(labs.ours / "w", tmp_path / "w")


def edited(file, folder, *statements):
    copy = shutil.copyfile(file, folder / "edited.duckdb")
    with duckdb.connect(copy) as db:
        db.execute(";".join(statements))
    return copy


def all_rows(warehouse, tables=None):
    snapshot = Snapshot.of(warehouse)
    return {name: snapshot.rows(f"from {name} order by all") for name in tables or table_columns()}


def stored_rows(file):
    """DuckDB may compress text, so a search of the file's bytes alone would not tell."""
    with duckdb.connect(file, read_only=True) as db:
        tables = db.sql("select table_name from duckdb_tables()").fetchall()
        return [db.table(name).fetchall() for (name,) in tables]


def assert_refused(warehouse, file, words, *more):
    before = latest_commit(warehouse), set(warehouse.rglob("*.parquet"))
    done = cli("import", file, "--warehouse", warehouse, *more)
    assert (done.exit_code, words in done.stderr) == (2, True), done.stderr
    assert (latest_commit(warehouse), set(warehouse.rglob("*.parquet"))) == before


def test_each_table_and_column_is_either_declared_or_meant_to_stay_behind():
    """For a new one, add it to `warehouse/sharing.toml`, or else to the list above."""
    withheld = {
        table: [name for name in columns if name not in sharing.shared_columns(table)]
        for table, columns in table_columns().items()
    }
    for table in sharing.WITH_DETAILS:
        withheld[table].remove("details")
    assert {table: " ".join(names) for table, names in withheld.items() if names} == WITHHELD


def test_a_new_column_and_a_new_table_are_not_passed_on(monkeypatch):
    grown = table_columns() | {"notes": {"line": "INTEGER"}}
    grown["methods"] = grown["methods"] | {"remark": "VARCHAR", "pixels": "DOUBLE[]"}
    monkeypatch.setattr(sharing, "table_columns", lambda: grown)
    assert sharing.shared_columns("notes") == {}
    assert not {"remark", "pixels"} & sharing.shared_columns("methods").keys()
    assert sharing.shared_row({"method": "m", "n": 2, "remark": TOKEN}) == {"method": "m", "n": 2}


def test_the_file_has_the_results_and_no_path_token_or_picture(labs):
    private, passed_on = str(all_rows(labs.theirs / "w")), str(stored_rows(labs.file))
    with duckdb.connect(labs.file, read_only=True) as db:
        for view in ("answers", "scores", "user_methods", "dataset_conventions", "progress"):
            rows = db.sql(f"from {view} order by all").to_arrow_table().to_pylist()
            assert rows == query(labs.theirs / "w", f"from {view} order by all") != []
        assert db.sql("select public_set from public_sets").fetchall() == [("GoPro",)]
    for secret in (TOKEN, "their_home", "models.py", "GOPRO_Large", "JFIF"):
        assert secret in private
        assert secret not in passed_on
        assert secret.encode() not in labs.file.read_bytes()


@pytest.mark.parametrize("kind", ["onnx", "checkpoint"])
def test_a_models_identity_is_passed_on_without_its_options(kind, tmp_path):
    options = {"network": f"/{TOKEN}.py:Net", "device": "cpu", "precision": "float16"}
    row = {"method": "m", "dataset": "a", "kind": kind, "digest": "0" * 64}
    row["details"] = json.dumps({"options": options})
    with open_store(tmp_path) as store:
        store.append("methods", [row])
        [shared] = store.rows(sharing.shared_queries(store.parts, store.rows)["methods"])
    assert identity(shared) == identity(row) != row["digest"]
    assert TOKEN not in str(shared)


@pytest.mark.usefixtures("unanalysed")
def test_a_token_in_an_error_or_a_log_is_not_passed_on_and_is_forgotten(tmp_path, monkeypatch):
    warehouse, out = tmp_path / "w", tmp_path / "out"
    data, study = write_sequences(tmp_path / "a", frames=3), tracking_study(tmp_path, runs=1)
    write(tmp_path / "slam.py", "import sys; print(sys.argv)")
    program = f'"{sys.executable}" -S "{tmp_path / "slam.py"}" {{sequence}} {{trajectory}}'
    compute_sequences(warehouse, study, data, f"--tracker=slam={program} --key={TOKEN}")
    # The first command's log stays behind, as a replaced result.
    compute_sequences(warehouse, study, data, f"--tracker=slam={program} --key={TOKEN} -v")
    assert len(query(warehouse, f"from tracker_outputs where contains(log, '{TOKEN}')")) == 2
    with open_store(warehouse) as store:  # As if a method had quoted its option in a shared task.
        store.delete_where("results", "key = (select min(key) from plan where setting = 'primary')")
        [task] = store.rows("select distinct dataset, unit from pending")
        store.append("failures", [task | {"message": f"PermissionError: {TOKEN} was refused"}])
        store.append("study_methods", [{"study": "quick", "method": "net"}])
        store.commit()
    publish(warehouse)
    monkeypatch.setattr("dbcli.quality.runner.SUITES", ())  # They take seconds, and see numbers.
    assert TOKEN in cli("check", "--warehouse", warehouse, "--junit", out / "check.xml").stdout
    cli("gate", "--warehouse", warehouse, "--method", "net", "--junit", out / "gate.xml")
    cli("report", "--warehouse", warehouse, "--out", out)
    assert all((out / name).is_file() for name in ("check.xml", "gate.xml", "index.html"))
    for file in (warehouse / "warehouse.duckdb", *out.rglob("*.*")):
        assert TOKEN.encode() not in file.read_bytes(), file
        assert tmp_path.name.encode() not in file.read_bytes(), file
    assert TOKEN not in str(stored_rows(warehouse / "warehouse.duckdb"))
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    for kind, label in {"--method": "net", "--tracker": "slam"}.items():
        assert cli("forget", "--warehouse", warehouse, kind, label).exit_code == 0
        assert TOKEN not in str(query(warehouse, "from failures"))
    assert TOKEN not in str(all_rows(warehouse))


def test_the_file_alone_gives_a_report_and_none_of_its_views_or_macros_is_run(labs, tmp_path):
    trap = "error('it was run')"
    file = edited(
        labs.file,
        tmp_path,
        *(f"create or replace view {name} as select {trap}" for name in ("scores", "progress")),
        f"create or replace macro exact_mean(x) as {trap}",
        f"create macro duckdb_tables() as table select {trap}",
        "update endpoint_evidence set verdict = 'forged'",
    )
    done = cli("report", "--warehouse", file, "--out", tmp_path / "out")
    assert (done.exit_code, "Every check passed" in done.stdout) == (0, True), done.output
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert ("saved" in page, "image/jpeg" in page, "forged" in page) == (True, False, False)
    assert "saved hurts at pixels" in done.stdout


def test_an_import_gives_what_computing_all_methods_here_gives_and_is_undone(labs, own, tmp_path):
    views = ["answers", "effects", "scores"]

    def results(warehouse):
        rows = all_rows(warehouse, views).items()
        return {view: [r for r in each if r["metric"] != "restore_ms"] for view, each in rows}

    before = all_rows(own)
    done = cli("import", labs.file, "--warehouse", own)
    assert "Imported net on gopro, saved on gopro" in done.stdout, done.stderr
    here = shutil.copytree(labs.ours / "w", tmp_path / "here")
    study = "--study", labs.ours / "quick.toml"
    assert compute(here, *study, *their_methods(labs.theirs)).exit_code == 0
    assert (expected := results(here)) == results(own)
    assert {"helps", "hurts"} & {row["verdict"] for row in expected["answers"]}
    imported = query(own, "select source, frozen from methods where method != 'mine'")
    assert imported == [{"source": None, "frozen": True}] * 2
    assert query(own, "from method_times where method = 'net' and restore_ms > 0")

    assert "Nothing is new" in cli("import", labs.file, "--warehouse", own).stdout
    assert "Nothing to compute" in compute(own, *study).stdout
    assert sound(run_checks(Snapshot.of(own), quickly=True))
    assert "Took back the import of net" in cli("undo", "--warehouse", own).stdout
    after = all_rows(own)
    assert {table for table in before if before[table] != after[table]} <= {"file_digests"}


@pytest.mark.usefixtures("unanalysed")
def test_a_label_that_is_taken_needs_a_prefix(labs, own, tmp_path):
    renamed = (
        f"update {table} set method = 'mine' where method = 'saved'"
        for table in ("methods", "method_files", "study_methods", "plan", "audits")
    )
    file = edited(labs.file, tmp_path, *renamed, "delete from methods where method = 'net'")
    assert_refused(own, file, "another method has that label here")
    assert cli("import", file, "--warehouse", own, "--prefix", "their_").exit_code == 0
    means = query(own, "from scores where metric = 'psnr_rgb' and method != 'blur' order by all")
    [theirs] = query(labs.file, "from scores where metric = 'psnr_rgb' and method = 'saved'")
    assert [row["method"] for row in means] == ["mine", "their_mine"]
    assert means[0]["mean"] != means[1]["mean"] == theirs["mean"]


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (f"update dbcli_format set format_version = {FORMAT_VERSION + 1}", "newer release"),
        ("drop table dbcli_format", "is no warehouse.duckdb"),
        ("drop table runs; create view runs as select error('it was run')", "the table runs"),
        (
            "drop table facts; create table facts "
            "(key uuid, metric varchar, value double as (error('it was run')))",
            "the table facts",
        ),
        ("delete from facts where metric = 'psnr_y'", "is damaged, as check_values_complete"),
        ("update methods set details = '[1'", "is damaged"),
        (
            "update studies set config = replace(config, '\"cap\":2000', '\"cap\":500')",
            "features.cap is 500 in the file and 2000 here",
        ),
        ("update enrolments set opencv_version = '3.0'", "OpenCV is 3.0 in the file"),
        (
            "update datasets set digest = '0', dataset = 'gopro'; "
            "update study_datasets set dataset = 'gopro'; update methods set dataset = 'gopro'; "
            "update items set dataset = 'gopro', digest = if(group_id = 'g2', '0', digest)",
            "the data differs (other content in 1 item: g2/0)",
        ),
        ("update datasets set digest = '0'", "no data set here has the same content"),
        ("delete from plan where item_id = 'g2/0'", "lacks results that pixels, restoration asks"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_nothing_changed(
    statements, words, labs, own, tmp_path
):
    assert_refused(own, edited(labs.file, tmp_path, statements), words)


def test_a_damaged_file_is_refused_with_nothing_changed(labs, own, tmp_path):
    content = labs.file.read_bytes()
    flipped = bytearray(content)
    flipped[20_000::50_000] = bytes(byte ^ 1 for byte in content[20_000::50_000])
    for harmed in (b"", b"method,psnr\n", content[: len(content) // 2], flipped):
        (tmp_path / "theirs.duckdb").write_bytes(harmed)
        assert_refused(own, tmp_path / "theirs.duckdb", "is damaged, or is no warehouse.duckdb")


def test_a_second_warehouse_is_refused_and_a_file_is_never_written(labs, own, monkeypatch):
    done = cli("report", "--warehouse", own, "--warehouse", labs.file)
    assert (done.exit_code, "dbcli import" in done.stderr) == (2, True)
    done = cli("forget", "--method", "net", "--warehouse", labs.file)
    assert (done.exit_code, "only read" in done.stderr) == (2, True)
    monkeypatch.setenv("DBCLI_WAREHOUSE", str(labs.file))
    assert "quick  net     set      function" in cli("status").stdout
