"""A real Dask scheduler and worker processes, on loopback."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

import dbcli
from tests.compute.methods.videos import assert_like_saved_outputs
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.support import cli, query, values, write_pairs, write_study
from tests.helpers.trackers.given import HERE

distributed = pytest.importorskip("distributed")

STUDY = """
only_stages = ["restoration", "features", "orb_cap"]
seeds.random = [1, 2]
orb_cap = { caps = [20, 40], step = 100 }
stages.restoration = { methods = ["blur", "radon_l5", "random_l5"], measures = ["psnr", "ssim"] }
stages.features = { methods = ["blur", "tensor_l5"], measures = ["matches"] }
stages.orb_cap.methods = ["blur", "fixed_l5"]
"""

SEQUENCE_STUDY = """
only_stages = ["two_view", "tracking"]
seeds.placebo = [1]
two_view.matchers = ["sift"]
stages.two_view = { methods = ["blur"], measures = ["net_matches"], repeat = false }
stages.tracking = { methods = ["blur"], repeat = false }
"""

# The eighth frame that the method is given tells the test, and waits to be killed.
METHOD = """
import os, pathlib, time

calls = 0

def restore(image):
    global calls
    calls += 1
    signal = os.environ.get("PAUSE_SIGNAL")
    if signal and calls == 8 and not pathlib.Path(signal).exists():
        pathlib.Path(signal).write_text(str(os.getppid()))
        time.sleep(300)
    return image ** 1.1
"""


@contextmanager
def process(*arguments, **environment):
    command = [sys.executable, "-m", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    started = subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


def worker(address, *arguments, **environment):
    options = ("--nthreads", 1, "--no-nanny", *arguments)
    return process("distributed.cli.dask_worker", address, *options, **environment)


def wait_for_text(path):
    for _ in range(2400):
        if path.exists() and (text := path.read_text()):
            return text
        time.sleep(0.05)
    raise TimeoutError(path)


@pytest.fixture
def client(tmp_path):
    file = tmp_path / "scheduler.json"
    with process("distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", file):
        wait_for_text(file)
        with distributed.Client(scheduler_file=file, set_as_default=False) as connected:
            yield connected


@pytest.mark.usefixtures("unpublished")
def test_a_worker_killed_in_mid_run_changes_no_fact(client, tmp_path):
    (tmp_path / "method.py").write_text(METHOD)
    request = {
        "study": write_study(tmp_path, STUDY),
        "data": {"a": write_pairs(tmp_path / "a", groups=4, frames=3, size=(128, 160))},
        "methods": {"gamma": f"{tmp_path / 'method.py'}:restore"},
    }
    address, signal = client.scheduler.address, tmp_path / "paused"
    with ThreadPoolExecutor(1) as background, ExitStack() as stack:
        workers = [stack.enter_context(worker(address, PAUSE_SIGNAL=str(signal))) for _ in "ab"]
        client.wait_for_workers(2, timeout=120)
        run = background.submit(dbcli.run, warehouse=tmp_path / "w", scheduler=address, **request)
        paused = int(wait_for_text(signal))
        next(each for each in workers if each.pid == paused).kill()
        assert run.result(timeout=240).failures == []
        assert len(client.nthreads()) == 1
    dbcli.run(warehouse=tmp_path / "local", workers=0, **request)
    assert values(tmp_path / "w") == values(tmp_path / "local")
    assert not query(tmp_path / "w", "select key from results group by key having count(*) > 1")


def test_two_view_a_tracker_and_a_method_from_a_file_give_the_local_facts(
    client, tmp_path, unanalysed
):
    (tmp_path / "method.py").write_text(METHOD)
    request = {
        "study": write_study(tmp_path, SEQUENCE_STUDY),
        "data": {"walk": write_sequences(tmp_path / "walk")},
        "data_options": {"walk": OPTIONS},
        "methods": {"gamma": f"{tmp_path / 'method.py'}:restore"},
        "trackers": {"slam": [sys.executable, HERE / "stand_in.py", "{sequence}", "{trajectory}"]},
    }
    address = client.scheduler.address
    with worker(address, "--resources", "GPU=1"):
        client.wait_for_workers(1, timeout=120)
        assert dbcli.run(warehouse=tmp_path / "w", scheduler=address, **request).failures == []
    dbcli.run(warehouse=tmp_path / "local", workers=0, **request)
    remote = values(tmp_path / "w")
    assert remote == values(tmp_path / "local")
    found = {row["metric"] for row in remote[0] if row["method"] == "gamma"}
    assert found >= {"sift_net_matches", "orb_step_accuracy", "slam_ate_rmse_m"}


def test_video_methods_score_as_their_saved_outputs(client, tmp_path, unanalysed):
    address = client.scheduler.address
    with worker(address, "--resources", "GPU=1"), worker(address):
        client.wait_for_workers(2, timeout=120)
        assert_like_saved_outputs(tmp_path, scheduler=address)


def test_a_worker_with_another_opencv_is_refused(client, tmp_path):
    preload = tmp_path / "other_opencv.py"
    preload.write_text("import cv2\ncv2.__version__ = '4.0.0'\n")
    address, data = client.scheduler.address, f"a={write_pairs(tmp_path / 'a')}"
    with worker(address, "--preload", preload):
        client.wait_for_workers(1, timeout=120)
        result = cli(
            "compute", "--warehouse", tmp_path / "w", "--data", data, "--scheduler", address
        )
    assert result.exit_code == 2
    assert "OpenCV 4.0.0" in result.stderr
