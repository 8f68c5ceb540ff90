"""`dbcli.run` scores a callable as it is at that moment."""

import random
import subprocess
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

import dbcli
from tests.helpers.small import psnr_of, scores, write
from tests.helpers.support import compute, write_pairs

# ruff: noqa: NPY002

pytestmark = pytest.mark.usefixtures("small")


def run(**methods):
    return dbcli.run(warehouse="w", study="quick.toml", data={"a": "a"}, methods=methods, workers=0)


def score_of(function):
    return pytest.approx(psnr_of(function), abs=1e-3)


def test_a_training_loop_is_scored_at_each_epoch_and_left_as_it_was():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    layers = torch.nn.Conv2d(3, 3, 1), torch.nn.BatchNorm2d(3), torch.nn.Dropout(0.5)
    model = torch.nn.Sequential(*layers, torch.nn.Sigmoid())
    optimiser, found = torch.optim.SGD(model.parameters(), lr=2), set()

    def restore(image):
        return model.eval()(torch.from_numpy(image).permute(2, 0, 1)[None])[0].permute(1, 2, 0)

    def state():
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        weights = [each.tolist() for each in model.state_dict().values()]
        modes = [each.training for each in model.modules()]
        threads = torch.get_num_threads(), cv2.getNumThreads()
        return generators, random.getstate(), weights, modes, threads

    for _ in range(3):
        batch = torch.rand(2, 3, 8, 8)
        (model.train()(batch) - batch).square().mean().backward()
        optimiser.step()
        model[0].eval()
        before = state()
        assert not run(module=model, closure=restore).failures
        assert state() == before
        expected = score_of(lambda image: restore(image).detach().numpy())
        assert scores() == {("module", "a"): expected, ("closure", "a"): expected}
        found.add(round(scores()["module", "a"], 2))
    assert len(found) == 3


def test_lambdas_partials_and_an_unchanged_closure():
    calls = 0

    def counting(image, gain):
        nonlocal calls
        calls += 1
        return image * gain

    run(a=lambda image: image * 0.9, b=partial(counting, gain=0.8))
    assert scores() == {
        ("a", "a"): score_of(lambda x: x * 0.9),
        ("b", "a"): score_of(lambda x: x * 0.8),
    }
    before = calls
    assert (run(b=partial(counting, gain=0.8)).computed, calls - before) == (0, 5)


def test_a_change_that_the_probe_frames_do_not_show_is_another_method():
    def spoiling(above):
        return lambda image: image * (image.mean() < above)

    run(ours=spoiling(2.0))
    assert run(ours=spoiling(3.0)).computed == 7


def test_a_later_run_without_the_object_keeps_its_results_and_adds_none():
    run(ours=lambda image: image * 0.9)
    before = scores()
    write_pairs(Path("b"), 2, 1, (48, 64), seed=1)
    assert compute("w", "--study=quick", "--data=b=b").exit_code == 0
    write_pairs(Path("a"), 3, 3, (48, 64))
    assert "as an object, which this run" in compute("w", "--study=quick", "--data=a=a").stderr
    assert scores() == before


def test_weights_that_a_script_loads_last_are_scored_and_it_runs_once():
    script = """
        import dbcli, dbcli.compute.pipeline
        dbcli.compute.pipeline.publish = dbcli.compute.planning.update_statistics = lambda _: None
        print("started")
        weights = {"gain": 0.1}
        def restore(image):
            return image * weights["gain"]
        if __name__ == "__main__":
            weights["gain"] = 0.9
            dbcli.run(warehouse="w", study="quick.toml", data={"a": "a"},
                      methods={"ours": restore}, workers=1)
    """
    write("train.py", script)
    done = subprocess.run([sys.executable, "train.py"], capture_output=True, text=True)
    assert (done.returncode, (done.stdout + done.stderr).count("started")) == (0, 1), done.stderr
    assert scores() == {("ours", "a"): score_of(lambda x: x * 0.9)}


def test_cells_of_a_real_ipython_kernel():
    manager = pytest.importorskip("jupyter_client.manager")
    kernel, client = manager.start_new_kernel(startup_timeout=300)
    run = "dbcli.run(warehouse='w', study='quick.toml', data={'a': 'a'}, methods={'ours': f})"

    def cell(code):
        reply = client.execute_interactive(code, timeout=600)["content"]
        assert reply["status"] == "ok", reply

    try:
        cell("import dbcli.compute.pipeline as p, dbcli.compute.planning as q, dbcli")
        cell("q.update_statistics = lambda _: None")
        cell("gain = 0.9\ndef f(image): return image * gain")
        cell(run)
        assert scores() == {("ours", "a"): score_of(lambda x: x * 0.9)}
        cell("gain = 0.7")
        cell(run)
        assert scores() == {("ours", "a"): score_of(lambda x: x * 0.7)}
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
