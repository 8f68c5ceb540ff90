"""On a GPU, a machine's workers share one process for the networks that measure."""

import json
import secrets
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client

import numpy as np
import psutil
import pytest

from dbcli import UserError
from dbcli.compute.engine.outcomes import FailedError
from dbcli.compute.engine.processes import Process
from dbcli.compute.matchers.learned import Learned, weights_digest
from dbcli.compute.matchers.registered import _function
from dbcli.compute.methods.models import sharing
from dbcli.compute.methods.models.sharing import Place
from dbcli.compute.registry.user_code import matchers
from tests.compute.methods.models.shared_jobs import ask
from tests.compute.methods.plugins import frame
from tests.helpers.faults import alive, wait_until
from tests.helpers.small import write


@pytest.fixture(scope="module")
def secret():
    yield (secret := secrets.token_bytes(32))
    server = psutil.Process(ask(secret, "last")[2])
    sharing.end_sharing(secret)
    assert not alive(server)
    with pytest.raises(UserError, match="run has ended"):  # A cluster's task may outlive its run.
        ask(secret, "late")
    assert not sharing._folder(secret).exists()


def together(secret, folder, *requests):
    """The futures of four requests that come while the network is busy."""
    with ThreadPoolExecutor(5) as workers:
        workers.submit(ask, secret, folder / "busy")
        wait_until((folder / "busy").exists)
        return [workers.submit(ask, secret, *each) for each in requests]


def test_workers_share_one_process_which_outlives_none_of_them(secret):
    worker = Process()
    first = psutil.Process(worker.call(ask, secret, "a")[2])
    assert ask(secret, "b")[2] == first.pid
    assert not first.net_connections("inet")
    worker.end()
    wait_until(lambda: not alive(first))
    assert ask(secret, "c")[2] != first.pid


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has a named pipe")
def test_only_the_run_can_reach_it(secret):
    server, folder = ask(secret, "a")[2], sharing._folder(secret)
    assert folder.stat().st_mode & 0o077 == 0
    with pytest.raises(AuthenticationError):
        Client(str(folder / "socket"), authkey=b"another run")
    assert ask(secret, "b")[2] == server


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal masks")
def test_the_thread_that_starts_it_still_hears_ctrl_c():
    Process().end()
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_waiting_images_of_one_shape_are_a_batch(secret, tmp_path):
    done = together(secret, tmp_path, ["a"], ["b", (3, 3)], ["c"], ["d"])
    batches = {each.result()[0]: sorted(each.result()[1]) for each in done}
    assert batches == {key: ["a", "c", "d"] for key in "acd"} | {"b": ["b"]}


def test_a_bad_image_costs_only_its_own_result(secret, tmp_path):
    a, bad, huge, b = together(secret, tmp_path, ["a"], ["bad"], ["huge"], ["b"])
    assert (a.result()[0], b.result()[0]) == ("a", "b")
    with pytest.raises(FailedError, match="a bad frame"):
        bad.result()
    with pytest.raises(FailedError, match=r"The stand-in ran out of memory.*never tiled"):
        huge.result()


@pytest.mark.parametrize("fatal", ["crash", "spoil"])
def test_so_does_one_that_ends_the_process(secret, tmp_path, fatal):
    lost, *others = together(secret, tmp_path, [fatal], ["a"], ["b"], ["c"])
    assert [each.result()[0] for each in others] == ["a", "b", "c"]
    with pytest.raises(UserError, match=r"runs The stand-in .* failed three times"):
        lost.result()


def test_auto_finds_a_gpu_once_and_takes_none_of_its_memory(monkeypatch):
    torch, asked = pytest.importorskip("torch"), []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: asked.append(1) or True)
    monkeypatch.setattr(torch, "zeros", None)
    sharing._found_device.cache_clear()
    try:
        assert (Place("auto").device, Place("auto").shared, asked) == ("cuda", True, [1])
    finally:
        sharing._found_device.cache_clear()
    assert not Place("cpu").shared


def test_a_users_matcher_is_shared_if_it_uses_a_gpu(secret, tmp_path):
    code = """
        import os, sys
        from unittest.mock import MagicMock
        def f(a, b):
            if os.path.exists(__file__ + ".gpu"):
                sys.modules["torch"] = MagicMock(**{"cuda.is_initialized.return_value": True})
                sys.modules["dbcli.compute.engine.devices"] = MagicMock()
            return [[1, 2]], [[3, 4]] if len(a) > 100 else [[3, os.getppid()]]
    """
    write(tmp_path / "m.py", code)
    plain = matchers._function("mine", "m.py:f", tmp_path, {})
    (tmp_path / "m.py.gpu").touch()
    on_gpu = matchers._function("mine", "m.py:f", tmp_path, {})
    assert on_gpu["digest"] == plain["digest"]
    assert "uses_gpu" not in json.loads(plain["details"])
    found = _function(on_gpu | {"matcher": "mine"}, secret).match(frame(), frame())
    assert np.array(found).tolist() == [[[1, 2]], [[3, ask(secret, "a")[2]]]]


def test_alikeds_batches_give_each_image_its_own_keypoints(samples, secret):
    pytest.importorskip("kornia")
    file = samples / "aliked/aliked-t16.pth"
    settings = "aliked", weights_digest("aliked", file), 50, 0.75, file
    here, images = Learned(*settings, Place()), [frame(128, 160), 1 - frame(128, 160)[::-1]]
    alone = [here.extract(image)[0] for image in images]
    shared, _ = Learned(*settings, Place("cpu:0", secret)).extract(images[0])
    for own, found in zip([*alone, alone[0]], [*here.keypoints(images), shared], strict=True):
        assert len(own) > 5
        np.testing.assert_allclose(found.points, own.points, atol=1e-3)
        np.testing.assert_allclose(found.descriptors, own.descriptors, atol=1e-4)
