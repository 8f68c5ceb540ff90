"""What has gone wrong for users with code of their own, each tried as they would."""

import errno
import json
import sys
from pathlib import Path

import cv2
import duckdb
import numpy as np
import pytest

import dbcli
from dbcli.compute.registry.user_code.commands import command_row
from dbcli.compute.registry.user_code.matchers import _function
from dbcli.compute.trackers.command import _other_stamps
from dbcli.compute.usercode.code import UserCode
from dbcli.filedigests import changed_files
from tests.compute.methods.videos import STUDY
from tests.helpers.small import psnr_of, scores, write
from tests.helpers.support import cli, compute, query, write_pairs, write_study

pytestmark = pytest.mark.usefixtures("small")


def test_five_functions_end_with_their_pictures_against_each_other():
    write("m.py", "def f(x, gain): return x * gain")
    gains = {f"m{n}": {"gain": 0.9 + n / 50} for n in range(5)}
    done = dbcli.run(
        warehouse="w",
        study=write_study(Path(), STUDY),
        data={"a": write_pairs(Path("b"), 1, 1, (48, 64))},
        methods=dict.fromkeys(gains, "m.py:f"),
        method_options=gains,
        workers=0,
    )
    assert (done.failures, query("w", "from pending")) == ([], [])
    assert len(query("w", "select distinct setting from plan where measure = 'pictures'")) >= 15


@pytest.mark.parametrize(
    "edited",
    ["slam/front.py", "slam/lib/back.py", "slam/lib/__init__.py", "slam/.net/w.pth", "maps/v.onnx"],
)
@pytest.mark.parametrize("start", ["slam/run.py", "run.sh"])
def test_a_tracker_is_stale_when_what_its_script_uses_is_edited(edited, start):
    write("run.sh", 'python "$(dirname "$0")/slam/run.py" "$@"')
    write("slam/run.py", "import json, numpy\nimport front")
    write("slam/front.py", "def f():\n    from lib import more")
    write("slam/lib/more.py", "from .back import g")
    write("slam/lib/back.py", "WEIGHTS = HERE / '.net/w.pth'")
    for file in ("slam/lib/__init__.py", "slam/.net/w.pth", "maps/v.onnx", "slam/unused.py"):
        write(file, "")
    line = [sys.executable, start, "./maps", "{sequence}", "{trajectory}"]
    row = command_row("t", line, Path.cwd())
    files = json.loads(row["details"])["files"]
    write("slam/unused.py", "1")
    assert (changed_files(files), any("numpy" in file for file in files)) == ([], False)
    Path(edited).write_text(Path(edited).read_text() + "\n# edited")
    assert changed_files(files) == [Path(edited).absolute()]
    assert command_row("t", line, Path.cwd())["digest"] != row["digest"]


def test_what_a_tracker_has_written_is_no_part_of_it():
    write("run.py", "np.save(HERE / 'last_map.npy', points)")
    line = [sys.executable, "run.py", "{sequence}", "{trajectory}"]
    row = command_row("t", line, Path.cwd())
    command = UserCode.stored("tracker", row | {"tracker": "t"})
    before = _other_stamps(command)
    write("last_map.npy", "")
    written = _other_stamps(command).keys() - before.keys()
    assert command_row("t", line, Path.cwd(), written)["digest"] == row["digest"]
    assert command_row("t", line, Path.cwd())["digest"] != row["digest"]


def test_a_matchers_weights_in_a_hidden_folder_count_and_a_librarys_cache_does_not(monkeypatch):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    monkeypatch.setenv("USERPROFILE", str(Path("home").absolute()))
    read = [".weights/w.txt", "home/.cache/hub/w.pth", "home/.cache/fonts.json"]
    for file in read:
        write(file, "1")
    write("m.py", f"def f(a, b):\n    [open(p).read() for p in {read}]\n    return [], []")
    files = json.loads(_function("mine", "m.py:f", Path.cwd(), {})["details"])["files"]
    assert {Path(file).name for file in files} == {"m.py", "w.txt", "w.pth"}


def test_weights_that_an_option_names_and_c_code_reads_are_watched(small):
    write("m.py", "import cv2\ndef f(x, weights): return x * (cv2.imread(weights)[0, 0, 0] / 100)")
    cv2.imwrite("w.png", np.full((1, 1), 90, np.uint8))
    small("--data a=a --method ours=m.py:f --method-option ours.weights=w.png")
    cv2.imwrite("w.png", np.full((1, 1), 80, np.uint8))
    assert "ours on a are stale" in cli("status", "--warehouse=w").stdout


def test_a_scene_is_renamed_beside_a_model_from_memory(small):
    request = {"warehouse": "w", "study": "quick.toml", "data": {"a": "a"}, "workers": 0}
    write_pairs(Path("a"), 3, 9, (48, 64))
    dbcli.run(**request, methods={"ours": lambda x: x * 0.9})
    for old, new in [("g0", "z"), ("g1", "y"), ("g2", "x")]:
        Path("a", old).rename(Path("a", new))
        assert (small("--data a=a").exit_code, small().exit_code) == (0, 0)
    assert scores() == {("ours", "a"): pytest.approx(psnr_of(lambda x: x * 0.9), abs=1e-3)}


def test_a_new_method_on_data_that_has_moved_is_an_error_that_says_where_it_was(small):
    write("m.py", "def f(x): return x * 0.9")
    small("--data a=a")
    Path("a").rename("b")
    done = small("--method ours=m.py:f")
    assert (done.exit_code, f"no longer at {Path('a').absolute()}" in done.stderr) == (2, True)
    assert (small("--data a=b --method ours=m.py:f").exit_code, len(scores())) == (0, 1)
    Path("b").rename("c")
    write("m.py", "def f(x): return x * 0.8")
    assert (small("--method ours=m.py:f").exit_code, len(scores())) == (2, 1)


def test_work_on_the_demo_outlasts_the_first_real_data(small):
    write("m.py", "def f(x): return x * 0.9")
    small("--method ours=m.py:f --method old=m.py:f")
    before = scores()
    cli("forget", "--method=old", "--warehouse=w")
    said = small("--data a=a").stderr
    [kept] = Path("w").absolute().glob("demo-warehouse-*")
    assert (str(kept) in said, scores()) == (True, {})
    assert cli("undo", "--warehouse", kept).exit_code == 0
    assert scores(kept) == before != {}
    assert "Nothing to compute" in compute(kept).stdout


def test_a_function_that_returns_the_wrong_shape_gets_one_message_and_is_not_kept(small):
    write("m.py", "def f(x): return x[1:]")
    small("--data a=a")
    done = small("--method ours=m.py:f")
    [line] = done.stderr.splitlines()
    assert (done.exit_code, "returned the shape (47, 64, 3)" in line) == (2, True)
    assert "Nothing to compute" in small().stdout


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--method=blur=m.py:f", "built-in method"),
        ("--tracker=orb=python {sequence} {trajectory}", "built-in tracker"),
        ("--tracker=t=python {sequence} {trajectory} {methd}", "did you mean 'method'?"),
        ("--measure=ssim=m.py:f", "name of a metric"),
    ],
)
@pytest.mark.parametrize("more", [[], ["--dry-run"]])
def test_a_wrong_label_or_placeholder_is_refused_before_any_work(option, said, more):
    done = compute("w", "--study=screen", "--data=a=a", option, *more)
    [line] = done.stderr.splitlines()
    assert (done.exit_code, said in line) == (2, True)


@pytest.mark.parametrize(
    "error",
    [
        duckdb.Error('{"exception_type":"IO","exception_message":"No space left on device"}'),
        OSError(errno.ENOSPC, "No space left on device"),
    ],
)
def test_a_full_disk_gets_one_sentence(small, monkeypatch, error):
    def full(*_):
        raise error

    monkeypatch.setattr("dbcli.warehouse.store.Store.append", full)
    done = small("--data a=a")
    assert done.exit_code == 2
    assert done.stderr.splitlines()[-1].startswith("Error: the disk is full; free some space")


def test_files_of_one_name_are_told_apart(small):
    write("p/__init__.py", "")
    write("p/run.py", "import p.a.net, p.b.net\ndef f(x): return x")
    for file in ("a/__init__", "b/__init__", "a/net", "b/net"):
        write(f"p/{file}.py", "")
    said = small("--data a=a --method ours=p.run:f").stderr
    assert "with a/__init__.py, a/net.py, b/__init__.py, b/net.py, p/__init__.py." in said
