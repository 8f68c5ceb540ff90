"""A function from a file is known by the code that it uses and by what it gives."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.compute.methods.models.probes import Mark
from dbcli.compute.planning import plan, replan_without_computing, settle
from dbcli.compute.registry.state import Registry
from dbcli.filedigests import file_digest
from dbcli.warehouse.store import open_store
from tests.compute.methods.plugins import tiny_network, write_checkpoint
from tests.helpers.small import psnr_of, scores, write
from tests.helpers.support import cli, compute, query, write_pairs

#: OpenCV opens the weights, so Python never sees that file.
UNSEEN = """
    import os, cv2
    GAIN = cv2.imread(f"ckpt/{os.environ.get('CKPT', 'best')}.png")[0, 0, 0] / 100
    def f(x):
        with open("calls.txt", "a") as log:
            log.write("r")
        return x * GAIN
"""


def train(percent, name="best"):
    Path("ckpt").mkdir(exist_ok=True)
    cv2.imwrite(f"ckpt/{name}.png", np.full((1, 1), percent, np.uint8))


def scaled(gain, data="a"):
    return pytest.approx(psnr_of(lambda x: x * gain, data), abs=1e-3)


def add_frames():
    shutil.copytree(write_pairs(Path("more"), 1, 2, (48, 64), seed=5) / "g0", "a/g9")


def test_weights_that_only_c_code_opens(small, monkeypatch):
    write("m.py", UNSEEN)
    train(90)
    small("--data a=a --method ours=m.py:f")
    Path("calls.txt").unlink()
    assert "Nothing to compute" in small("--method ours=m.py:f").stdout
    assert Path("calls.txt").read_text() == "rrrrr"  # Three frames, a neighbour, the first again.
    assert "Nothing to compute" in compute("w").stdout
    assert Path("calls.txt").read_text() == "rrrrr"

    train(80)
    add_frames()
    unnamed = small("--data a=a")
    assert (unnamed.exit_code, "ours gives other outputs" in unnamed.stderr) == (2, True)
    assert len(query("w", "from measurements where method = 'ours'")) == 6
    assert "This replaces 6 results" in small("--method ours=m.py:f").stderr
    train(70, "other")
    monkeypatch.setenv("CKPT", "other")
    small("--method new=m.py:f")
    assert scores() == {("ours", "a"): scaled(0.8), ("new", "a"): scaled(0.7)}


def test_options_make_labels_of_one_function_and_its_weights_are_watched(small):
    write(
        "m.py", "import numpy as np\ndef f(x, name, by=1): return x * np.load(f'{name}.npy') * by"
    )
    for name, gain in [("2024_05", 0.9), ("e2", 0.8)]:
        np.save(name, gain)
    options = "--method-option e1.name=2024_05 --method-option e2.name=e2 --method-option e2.by=.5"
    small(f"--data a=a --method e1=m.py:f --method e2=m.py:f {options}")
    assert scores() == {("e1", "a"): scaled(0.9), ("e2", "a"): scaled(0.4)}
    np.save("e2", 0.7)
    status = cli("status", "--warehouse", "w").stdout
    assert ("e2 on a are stale" in status, "e1 on a are stale" in status) == (True, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method x=m.py:f --method-option x.typo=1", "unexpected keyword argument 'typo'"),
        ("--method x=m.py:f --method-option y.gain=1", "does not name"),
        ("--method x=a --method-option x.gain=1", "has no setting 'gain'"),
        ("--method x=w.pth --method-option x.devise=cpu", "did you mean 'device'"),
        ("--method x=m.py:f --method-option gain=1", "takes LABEL.KEY=VALUE"),
    ],
)
def test_a_wrong_option_is_named(small, options, cause):
    write("m.py", "def f(x, gain=1): return x")
    write("w.pth", "")
    done = small(f"--data a=a {options}")
    assert (done.exit_code, cause in done.stderr) == (2, True), done.stderr


def test_a_stochastic_model_is_resumed_and_one_that_varies_is_never_mixed(small):
    body = "import random, numpy as np\ndef f(x): return x * {}"
    write("seeded.py", body.format("random.random() * np.random.rand()"))
    write("wild.py", body.format("np.random.default_rng().random()"))
    first = small("--data a=a --method seeded=seeded.py:f --method wild=wild.py:f")
    assert (first.exit_code, first.stderr.count("for the same frame and seed")) == (0, 1)
    add_frames()
    assert "the outputs of wild vary" in small("--data a=a").stderr
    sql = "select method, count(*) as n from measurements group by all order by all"
    assert [row["n"] for row in query("w", sql)] == [8, 8, 6]
    assert (
        "Computed 9 results" in small("--method seeded=seeded.py:f --method wild=wild.py:f").stdout
    )


def test_methods_share_no_modules_and_no_settings(small):
    """Five models are also more than are loaded at once."""
    code = """
        import importlib, numpy as np
        assert not hasattr(np, "touched")
        np.touched = True
        def f(x): return x * importlib.import_module("n" + "et").GAIN
    """
    for n in range(5):
        write(f"m{n}/run.py", code)
        write(f"m{n}/net.py", f"GAIN = 0.{n + 4}")
    done = small("--data a=a " + " ".join(f"--method m{n}=m{n}/run.py:f" for n in range(5)))
    assert done.stderr.count("with net.py.") == 5
    assert scores() == {(f"m{n}", "a"): scaled((n + 4) / 10) for n in range(5)}


def test_a_functions_pytorch_setting_does_not_reach_a_checkpoint(small):
    write_checkpoint("net.pth", tiny_network("nafnet"))
    write("m.py", "import torch\ntorch.set_default_dtype(torch.float64)\ndef f(x): return x")
    options = "--method-option net.device=cpu"
    assert small(f"--data a=a --method f=m.py:f --method net=net.pth {options}").exit_code == 0
    assert set(scores()) == {("f", "a"), ("net", "a")}


def test_code_that_the_probes_do_not_reach_counts_and_a_move_does_not(small):
    write("m/p/run.py", "from .net import f")
    write("m/p/net.py", "def f(x): return x * 0.9 if x.any() else 0")
    shutil.copytree("m/p", "p")
    small("--data a=a --method ours=p.run:f")
    write("p/net.py", "def f(x): return x * 0.9 if x.any() else 1")
    assert "Computed 7 results" in small("--method ours=p.run:f").stdout
    write("one/m.py", "def f(x): return x")
    small("--method ours=one/m.py:f")
    Path("one").rename("two")
    assert "Nothing to compute" in small("--method ours=two/m.py:f").stdout


def test_a_function_goes_on_when_all_its_frames_are_replaced(small):
    small("--data a=a --method ours=skimage.util.dtype:img_as_float32")
    write_pairs(Path("b"), 2, 1, (48, 64), seed=7)
    assert small("--data a=b").exit_code == 0
    assert scores() == {("ours", "a"): scaled(1, "b")}


def as_in_format_1(path):
    """Make the stored function one that 0.1.0 registered, with the keys that it gave."""
    with open_store(Path("w").absolute()) as store:
        [row] = store.rows("from methods")
        row |= {"digest": file_digest(path), "details": json.dumps({"function": "f"})}
        store.replace("methods", [row | {"files": None, "probes": None}])
        registry = Registry(store)
        schedule = plan(registry, set(registry.scopes))
        replan_without_computing(schedule)
        settle(registry, schedule)
    cli("trust", "--yes", "--warehouse=w")
    assert "Computed 7 results" in compute("w", "--workers", 0).stdout


@pytest.mark.parametrize(("percent", "said"), [(90, "Nothing to compute"), (89, "Computed 7")])
def test_a_function_of_format_1_keeps_its_results_while_it_gives_them(small, percent, said):
    write("m.py", UNSEEN)
    train(90)
    small("--data a=a --method ours=m.py:f")
    as_in_format_1(Path("m.py"))
    train(percent)
    assert said in small("--method ours=m.py:f").stdout
    assert scores() == {("ours", "a"): scaled(percent / 100)}


@given(
    st.integers(0, 999), st.integers(32, 200), st.integers(32, 200), st.sampled_from([255, 65535])
)
def test_rounding_is_no_difference_and_a_slight_or_local_change_is(seed, height, width, levels):
    rng = np.random.default_rng(seed)
    image = rng.uniform(0.1, 0.9, (height, width, 3))

    def pixels(values):
        return (np.rint(values * levels) * (65535 // levels)).astype(np.uint16)

    mark, patched = Mark.of(pixels(image)), image.copy()
    patched[5:7, 5:7] = 0
    assert mark.met_by(pixels(image + rng.normal(0, 5e-7, image.shape)))
    assert not mark.met_by(pixels(image + 2e-4))
    assert not mark.met_by(pixels(patched))
