"""`--tracker`: what a command is given, and what becomes of all that it can do."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest

import dbcli
from dbcli.compute.registry.user_code.commands import command_row
from dbcli.compute.trackers.sequence_files import unbroken
from dbcli.errors import UserError
from dbcli.ingest.clips import Clip
from dbcli.warehouse.store import open_store
from tests.helpers.sequences import OPTIONS, compute, compute_sequences, write_sequences
from tests.helpers.support import cli, query
from tests.helpers.trackers.given import diary, scripted, tracking_study

DEEDS = {
    "track": None,
    "leave": None,
    "fail": "ended with exit status 3",
    "abort": "the command",
    "hang": "time limit of 2 s",
    "nothing": "wrote no trajectory",
    "empty": "is empty",
    "nan": "every frame is marked as lost",
    "cut": "malformed",
    "two": "under 3 poses",
    "numbered": "timestamps are not the recording's",
    "frozen": "never moves",
}
LABEL = "=1+1, o'brien <b>"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_sequences(tmp_path_factory.mktemp("data"), frames=4)


@pytest.fixture(scope="module")
def home(tmp_path_factory, data):
    """One run for each deed."""
    home = tmp_path_factory.mktemp("deeds")
    given = [f"--tracker=t={scripted(home, *DEEDS)}", "--tracker-option=t.time_limit_s=2"]
    result = compute_sequences(home / "w", tracking_study(home, runs=len(DEEDS)), data, *given)
    assert result.exit_code == 0
    assert "t lost 10 of 12 runs" in result.stderr
    return home


def gone(pids):
    """A killed process may wait a moment for its parent to take note."""

    def runs(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return any(time.sleep(0.05) or not any(map(runs, pids)) for _ in range(200))


def test_every_failure_is_a_lost_run_with_its_log(home):
    runs = query(home / "w", "from tracker_runs order by run")
    logs = query(home / "w", "from tracker_logs order by run")
    for (deed, why), run, log in zip(DEEDS.items(), runs, logs, strict=True):
        assert run["lost"] == bool(why)
        assert (why or "") in (run["why"] or "")
        assert f"doing {deed} in " in log["log"]
        assert os.sep not in (run["why"] or "")
    assert "line 4" in logs[list(DEEDS).index("cut")]["log"]
    assert "10 of 12" in cli("status", "--warehouse", home / "w").stdout


def test_no_process_and_no_frame_is_left(home):
    assert gone([pid for note in diary(home) for pid in note["pids"]])
    assert not any(Path(note["arguments"][0]).parent.exists() for note in diary(home))


def test_a_command_gets_a_whole_sequence_and_no_way_to_the_truth(home, data):
    frames = [f"{kind}/{n:06d}.png" for kind in ("rgb", "depth") for n in range(4)]
    lists = ["rgb.txt", "depth.txt", "associations.txt", "calibration.txt"]
    for note in diary(home):
        assert set(note["files"]) == {"log", *(f"sequence/{name}" for name in frames + lists)}
        assert str(data) not in json.dumps(note)
    assert len({note["folder"] for note in diary(home)}) == len(DEEDS)


def test_exported_runs_are_what_a_command_gets_and_differ_by_one_grey_level(home, data, tmp_path):
    for more in ([], ["--runs"]):
        result = cli("export", "frames", "--warehouse", home / "w", "--out", tmp_path, *more)
        assert result.exit_code == 0
    plain = cv2.imread(str(min((tmp_path / "walk" / "slide").glob("*.png")))).astype(int)
    noises = []
    for note in diary(home):
        folder = tmp_path / "walk" / "slide" / "blur" / note["arguments"][3]
        written = {
            f"sequence/{path.relative_to(folder).as_posix()}": hashlib.sha256(path.read_bytes())
            for path in folder.rglob("*.*")
        }
        assert {k: v.hexdigest() for k, v in written.items()}.items() <= note["files"].items()
        assert len(written) == 12
        noises.append(cv2.imread(str(folder / "rgb" / "000000.png")) - plain)
        assert set(np.unique(noises[-1])) == {-1, 0, 1}
    assert len({noise.tobytes() for noise in noises}) == len(DEEDS)
    depths = folder / "depth" / "000000.png", min((data / "slide" / "depth").iterdir())
    assert np.array_equal(*(cv2.imread(str(file), cv2.IMREAD_UNCHANGED) for file in depths))
    assert np.loadtxt(folder / "calibration.txt").tolist() == [*OPTIONS.values()][:4]


def test_every_run_is_exported_and_a_crash_leaves_no_pose(home, tmp_path):
    result = cli(
        "export", "trajectory", "--warehouse", home / "w", "--out", tmp_path, "--tracker=t"
    )
    folder = tmp_path / "walk" / "slide" / "t"
    assert len(result.stdout.splitlines()) == len(list(folder.iterdir())) == 1 + len(DEEDS)
    assert np.loadtxt(folder / "blur@1.txt")[:, 1].tolist() == [0, 0.1, 0.2, 0.3]
    assert len((folder / "blur@3.txt").read_text().splitlines()) == 1


def test_the_checks_pass_and_the_report_holds_no_path(home, tmp_path):
    result = cli("report", "--warehouse", home / "w", "--out", tmp_path)
    assert result.exit_code == 0
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "10 of 12" in page
    assert "10 lost" in next(tmp_path.glob("figures/runs-*.svg")).read_text(encoding="utf-8")
    assert "Ground truth" in next(tmp_path.glob("figures/paths-*.svg")).read_text(encoding="utf-8")
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert b"doing track" not in written
    assert str(home).encode() not in written
    assert cli("check", "--warehouse", home / "w").exit_code == 0


def test_the_checks_list_lost_runs_and_find_a_missing_one(home, tmp_path):
    warehouse = shutil.copytree(home / "w", tmp_path / "w")
    assert [row["n_lost"] for row in query(warehouse, "from note_lost_runs")] == [10]
    with open_store(warehouse) as store:
        store.delete("plan", {"measure": "tracker_run", "part": 3})
        store.commit()
    assert [row["planned"] for row in query(warehouse, "from check_runs_alike")] == [11]


def test_a_damaged_record_of_a_tracker_is_named(home, tmp_path, unanalysed):
    warehouse = shutil.copytree(home / "w", tmp_path / "w")
    for part in warehouse.glob("parts/trackers-*"):
        part.write_bytes(b"damaged")
    assert "The record of t is lost" in compute(warehouse).stderr


def test_a_trackers_life(data, tmp_path, unanalysed, monkeypatch):
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    warehouse, study = tmp_path / "w", tracking_study(tmp_path, runs=2)
    tracker = f"--tracker={LABEL}={scripted(tmp_path, 'track', 'flaky')} '{tmp_path / 'count.txt'}'"

    def again(*more):
        """Its messages, and how many times the command was started."""
        before, result = len(diary(tmp_path)), compute(warehouse, "--study", study, *more)
        return result.stderr, len(diary(tmp_path)) - before

    def runs(column):
        return [row[column] for row in query(warehouse, "from tracker_runs order by run")]

    monkeypatch.setattr("dbcli.compute.rehearsal.LEAST_SECONDS", 0)
    monkeypatch.setattr("dbcli.compute.rehearsal._SHARE", 2)
    assert "Timing" in compute_sequences(warehouse, study, data, tracker, "--dry-run").stderr
    assert not diary(tmp_path)
    assert compute_sequences(warehouse, study, data, tracker).exit_code == 0
    assert (runs("tracker"), runs("lost")) == ([LABEL] * 2, [False, True])

    (tmp_path / "diary" / "mended").touch()
    assert again(tracker, f"--tracker-option={LABEL}.scale=true")[1] == 0
    assert runs("scaled") == [True, None]
    assert again("--retry-lost")[1] == 1
    assert (runs("lost"), runs("scaled")) == ([False, False], [True, True])

    before, script = runs("ate_rmse_m"), tmp_path / "my slam.py"
    script.write_text(script.read_text().replace("/ 50", "/ 20"))
    assert f"tracker {LABEL} in the study quick are stale" in again()[0]
    said, started = again(tracker)
    assert ("`dbcli undo` takes that back" in said, started) == (True, 2)
    assert runs("ate_rmse_m") != before
    assert cli("undo", "--warehouse", warehouse).exit_code == 0
    assert runs("ate_rmse_m") == before

    # Each of the two runs has its poses, its errors and its flow agreement.
    assert "with 6 results" in cli("forget", "--warehouse", warehouse, "--tracker", LABEL).stdout
    assert not runs("run")
    assert cli("undo", "--warehouse", warehouse).exit_code == 0
    assert runs("ate_rmse_m") == before
    assert "--replace" in again(f"--trajectories={LABEL}={tmp_path}")[0]


def test_a_model_restores_a_frame_once_for_all_runs(data, tmp_path, unanalysed):
    request = {"warehouse": tmp_path / "w", "study": tracking_study(tmp_path, runs=3), "workers": 0}
    request |= {"data": {"walk": data}, "data_options": {"walk": OPTIONS}}
    command = scripted(tmp_path, "track") + " {method} x{name}"
    calls = []

    def dark(image):
        calls.append(1)
        return image * 0.9

    dbcli.run(**request | {"warehouse": tmp_path / "plain"}, methods={"$(x); y": dark})
    without = len(calls)
    summary = dbcli.run(**request, methods={"$(x); y": dark}, trackers={"t": command})
    assert not summary.failures
    assert len(calls) == 2 * without
    assert not list((tmp_path / "w").glob("restored/*"))
    told = sorted(tuple(note["arguments"][-2:]) for note in diary(tmp_path))
    assert told == [("$(x); y", "xslide")] * 3 + [("blur", "xslide")] * 3
    assert len({note["files"]["sequence/rgb/000003.png"] for note in diary(tmp_path)}) == 6


@pytest.mark.skipif(os.name == "nt", reason="It signals a process group")
def test_ctrl_c_ends_the_command_and_removes_its_frames(data, tmp_path):
    options = [f"--data-option=walk.{key}={value}" for key, value in OPTIONS.items()]
    options += [f"--study={tracking_study(tmp_path)}", f"--tracker=t={scripted(tmp_path, 'hang')}"]
    line = [sys.executable, "-m", "dbcli", "compute", f"--data=walk={data}", "--workers=1"]
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    started = {"cwd": tmp_path, "start_new_session": True, "preexec_fn": hear}
    with subprocess.Popen([*line, *options], **started) as process:
        while not diary(tmp_path) and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    [note] = diary(tmp_path)
    assert note["hears_ctrl_c"]
    assert gone(note["pids"])
    scratch = Path(note["arguments"][0]).parent
    assert not list(scratch.parent.glob(scratch.name[:18] + "*"))
    assert not query(tmp_path / "warehouse", "from tracker_logs")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no executable bit")
def test_a_program_that_cannot_start_gets_one_sentence_and_no_lost_run(data, tmp_path):
    (program := tmp_path / "slam").write_text("no interpreter is named")
    program.chmod(0o755)
    tracker = f"--tracker=t='{program}' {{sequence}} {{trajectory}}"
    result = compute_sequences(tmp_path / "w", tracking_study(tmp_path), data, tracker)
    assert result.exit_code == 2
    assert result.stderr.count("cannot be started") == 1
    assert [row["lost"] for row in query(tmp_path / "w", "from tracker_runs")] == [None] * 5


def test_the_empty_working_folder_is_blamed_for_failures_and_not_for_slowness(
    data, tmp_path, unanalysed
):
    given = [f"--tracker={deed}={scripted(tmp_path, deed)}" for deed in ("fail", "hang")]
    given += ["--tracker-option=hang.time_limit_s=0.2"]
    said = compute_sequences(tmp_path / "w", tracking_study(tmp_path, runs=1), data, *given).stderr
    failed, slow = said.split("hang lost 1 of 1")
    assert ("empty folder" in failed, "empty folder" in slow) == (True, False)


def test_a_command_gets_the_longest_stretch_without_a_long_cut():
    pieces = {0: [0.0, 0.1, 0.2], 1: [5.0, 5.1], 2: [5.4, 5.5], 3: [9.0]}
    frames = [
        SimpleNamespace(piece=n, time_s=t, trimmed=False)
        for n, times in pieces.items()
        for t in times
    ]
    assert [frame.time_s for frame in unbroken(Clip("g", frames))] == [5.0, 5.1, 5.4, 5.5]


def arguments(line, folder):
    return json.loads(command_row("t", line, folder)["details"])["arguments"][1:]


def test_a_command_is_split_once_and_its_files_are_found(tmp_path):
    (tmp_path / "mono").mkdir()
    (settings := tmp_path / "my cam.yaml").write_text("a")
    line = (
        rf'''"{sys.executable}" mono C:\slam\x '#a b' --in={{sequence}} {{trajectory}} {{"k":1}}'''
    )
    line += ' "my cam.yaml" cam:="my cam.yaml" ./mono'
    assert arguments(line, tmp_path) == [
        *("mono", r"C:\slam\x", "#a b", "--in={sequence}", "{trajectory}", "{k:1}"),
        *(str(settings), f"cam:={settings}", str(tmp_path / "mono")),
    ]


def test_a_command_is_known_by_its_files_content_and_not_their_place(tmp_path):
    line = [sys.executable, "slam.py", "{sequence}", "{trajectory}"]
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "slam.py").write_text("1")
    moved = shutil.copytree(tmp_path / "a", tmp_path / "b")
    first = command_row("t", line, tmp_path / "a")["digest"]
    assert command_row("u", line, moved)["digest"] == first
    assert command_row("t", [*line, "--fast"], moved)["digest"] != first
    (moved / "slam.py").write_text("2")
    assert command_row("t", line, moved)["digest"] != first


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("./no_such_slam {sequence} {trajectory}", "was not found"),
        ("PYTHON slam.py {sequence} {trajectory}", "'slam.py', the script"),
        ("PYTHON {sequnce} {trajectory}", "lacks {sequence}"),
        ("PYTHON {sequence} > {trajectory}", "without a shell"),
        ("PYTHON '{sequence} {trajectory}", "unclosed quote"),
        (" ", "lacks {sequence}"),
    ],
)
def test_a_slip_in_a_command_is_named(tmp_path, line, cause):
    with pytest.raises(UserError, match=cause):
        command_row("t", line.replace("PYTHON", f'"{sys.executable}"'), tmp_path)
