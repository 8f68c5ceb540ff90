"""Only the tracker can lose a run. What the machine does to it is an error."""

import errno
import io
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from dbcli.compute.trackers.programs import run_program
from tests.helpers.sequences import compute_sequences, write_sequences
from tests.helpers.support import query
from tests.helpers.trackers.given import diary, scripted, tracking_study


def no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


class FullFile(io.BytesIO):
    write = no_room


def test_a_full_disk_or_a_signal_loses_no_run_and_is_tried_again(tmp_path, unanalysed):
    deeds = "cut", "terminated", "killed_in_a_shell", "no_room"
    given = tracking_study(tmp_path, runs=4), write_sequences(tmp_path / "data", frames=4)

    def attempt():
        result = compute_sequences(
            tmp_path / "w", *given, f"--tracker=t={scripted(tmp_path, *deeds)}"
        )
        runs = query(tmp_path / "w", "select lost from tracker_runs order by run")
        return result, [run["lost"] for run in runs]

    # First while the frames are written, and then once the command has cut off its trajectory.
    for target, stand_in, n_started in [
        ("dbcli.compute.trackers.command.Path.write_bytes", full_for_frames(Path.write_bytes), 0),
        ("dbcli.compute.engine.scratch.TemporaryFile", full_once_started(tmp_path), 1),
    ]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(target, stand_in)
            result, lost = attempt()
        assert (result.exit_code, lost, len(diary(tmp_path))) == (2, [None] * 4, n_started)
        assert "Error: The temporary folder" in result.stderr
        assert not query(tmp_path / "w", "from failures")

    result, lost = attempt()
    assert (result.exit_code, lost) == (1, [True, None, None, None])
    assert "ended from outside" in result.stderr
    assert "found a disk full" in result.stderr
    (tmp_path / "diary" / "mended").touch()
    result, lost = attempt()
    assert (result.exit_code, lost) == (0, [True, False, False, False])


def full_for_frames(write):
    return lambda path, content: (no_room if path.suffix == ".png" else write)(path, content)


def full_once_started(folder):
    return lambda: FullFile() if diary(folder) else io.BytesIO()


def test_a_suspended_job_does_not_use_up_the_time_limit(tmp_path, monkeypatch):
    clock = SimpleNamespace(monotonic=count(step=3600).__next__)
    monkeypatch.setattr("dbcli.compute.trackers.programs.time", clock)
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(0.3)"]
    assert run_program(sleeper, tmp_path, tmp_path / "log", 600).status == 0
