"""Folders and functions, from the command line to the views."""

import shutil
import textwrap

import numpy as np
import pytest

import dbcli
from dbcli.compute.analyses.updating import update_statistics
from dbcli.ingest.images import decode_rgb
from tests.helpers.support import compute, query, values, write_image, write_pairs, write_study

pytestmark = pytest.mark.usefixtures("unanalysed")

STUDY = """
only_stages = ["restoration"]
[stages.restoration]
methods = ["blur"]
measures = ["psnr"]
contrasts = []
"""


def darken(image):
    return image**1.2


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs in a folder that holds the sets `a` and `b`, whose frames have the same names."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("ab"):
        write_pairs(tmp_path / name, groups=2, frames=1, size=(48, 64), seed=seed)
    write_study(tmp_path, STUDY)
    return lambda line, to="w": compute(to, "--study", "quick.toml", *line.split())


def write(path, code):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(textwrap.dedent(code), encoding="utf-8")


def save_outputs(data, folder, function=darken):
    for file in data.glob("*/blur/*.png"):
        restored = np.rint(function(decode_rgb(file.read_bytes(), file)) * 255).astype(np.uint8)
        write_image(folder / f"{file.parents[1].name}-{file.name}", restored)


def gains(warehouse):
    rows = query(warehouse, "from effects where metric = 'psnr'")
    return {(row["method"], row["dataset"]): row["mean"] for row in rows}


def test_a_folder_that_lacks_or_doubles_a_frame_is_refused(tmp_path, run):
    save_outputs(tmp_path / "a", tmp_path / "out")
    shutil.copy("out/g0-0.png", "out/g0-0_input.png")
    twins = run("--data a=a --method ours=out")
    (tmp_path / "out/g1-0.png").unlink()
    lacking = run("--data a=a --method ours=out")
    assert (twins.exit_code, lacking.exit_code) == (2, 2)
    assert "(g0-0.png, g0-0_input.png)" in twins.stderr
    assert "1 frame of a (g1/0)" in lacking.stderr


def test_an_output_of_another_size_costs_only_its_own_results(tmp_path, run):
    save_outputs(tmp_path / "a", tmp_path / "out")
    write_image(tmp_path / "out/g1-0.png", np.zeros((48, 60, 3), np.uint8))
    done = run("--data a=a --method ours=out")
    assert done.exit_code == 2
    assert "g1-0.png is 60x48" in done.stderr
    assert query(tmp_path / "w", "select n_items from effects") == [{"n_items": 1}]


def test_regenerated_outputs_replace_only_their_own_results(tmp_path, run):
    save_outputs(tmp_path / "a", tmp_path / "out")
    run("--data a=a --method ours=out")
    shutil.copy("a/g0/sharp/0.png", "out/g0-0.png")
    again = run("--method ours=out")
    assert "replaces the earlier folder" in again.stderr
    rows = query(tmp_path / "w", "from measurements where method = 'ours' order by item_id")
    assert [row["value"] == 100 for row in rows] == [True, False]
    fresh = "select count(*) as n from facts join results using (key) where run_id = 2"
    assert query(tmp_path / "w", fresh) == [{"n": 1}]


def test_a_folder_is_bound_to_one_set_and_absent_from_the_other(tmp_path, run):
    save_outputs(tmp_path / "a", tmp_path / "out")
    refused = run("--data a=a --data b=b --method ours=out")
    assert refused.exit_code == 2
    assert "--method ours@a=FOLDER" in refused.stderr
    run("--data a=a --data b=b --method ours@a=out")
    assert set(gains(tmp_path / "w")) == {("ours", "a")}
    kinds = query(tmp_path / "w", "select dataset, kind from user_methods")
    assert kinds == [{"dataset": "a", "kind": "folder"}, {"dataset": "b", "kind": "absent"}]


def test_a_folder_that_an_earlier_run_gave_to_another_set_is_ambiguous(tmp_path, run):
    save_outputs(tmp_path / "a", tmp_path / "out")
    run("--data a=a --method ours=out")
    refused = run("--data b=b --method ours=out")
    assert (refused.exit_code, "more than one data set (a, b)" in refused.stderr) == (2, True)
    assert set(gains(tmp_path / "w")) == {("ours", "a")}


def test_outputs_of_earlier_blurred_frames_are_not_shown(tmp_path, run):
    save_outputs(tmp_path / "a", tmp_path / "out")
    run("--data a=a --method ours=out")
    own = "select item_id from measurements where method = 'ours' order by item_id"
    shutil.copy("b/g0/blur/0.png", "a/g0/blur/0.png")
    shutil.copytree("b/g1", "a/g2")
    changed = run("--data a=a")
    assert changed.exit_code == 2
    assert all(f"a/{item} is new or has changed" in changed.stderr for item in ("g0/0", "g2/0"))
    assert query(tmp_path / "w", own) == [{"item_id": "g1/0"}]
    save_outputs(tmp_path / "a", tmp_path / "out")
    assert run("--method ours=out").exit_code == 0
    assert len(query(tmp_path / "w", own)) == 3
    write_pairs(tmp_path / "c", groups=2, frames=1, size=(48, 64), seed=9)
    assert "ours on a: absent" in run("--data a=c").stderr
    assert not query(tmp_path / "w", own)


def test_inputs_beside_the_outputs_are_not_scored_in_their_place(tmp_path, run):
    for group in ("g0", "g1"):
        shutil.copytree(f"a/{group}/blur", f"a/{group}/deblurred")
    refused = run("--data a=a --method ours=a")
    assert (refused.exit_code, "g0/blur/0.png, g0/deblurred/0.png" in refused.stderr) == (2, True)


@pytest.mark.parametrize("weights", ["model.pkl", "best.pth.tar", "config.json"])
def test_weights_under_other_endings_are_part_of_a_function(tmp_path, run, weights):
    write(tmp_path / "m.py", f"def f(x): return x * float(open('{weights}').read())")
    found = []
    for gain in ("1.0", "0.5"):
        write(tmp_path / weights, gain)
        run("--data a=a --method y=m.py:f")
        found.append(gains(tmp_path / "w")["y", "a"])
    assert found[1] < found[0] == 0


def test_a_function_reaches_a_set_that_was_away_when_it_changed(tmp_path, run):
    write(tmp_path / "m.py", "def f(x): return x * 0.5")
    run("--data a=a --data b=b --method y=m.py:f")
    (tmp_path / "b").rename("away")
    write(tmp_path / "m.py", "def f(x): return x")
    run("--data a=a --method y=m.py:f")
    assert gains(tmp_path / "w") == {("y", "a"): 0}
    (tmp_path / "away").rename("b")
    compute("w")
    assert gains(tmp_path / "w") == {("y", "a"): 0, ("y", "b"): 0}


def test_small_runs_add_up_to_the_large_one(tmp_path, run, monkeypatch):
    monkeypatch.setattr("dbcli.compute.planning.update_statistics", update_statistics)
    for name in "ab":
        save_outputs(tmp_path / name, tmp_path / "out" / name)
    write(tmp_path / "m.py", "def f(x): return x * 0.9")
    run("--data a=a --data b=b --method x=out --method y=m.py:f --contrast x y", to="large")
    for line in ("--data a=a --method x=out", "--method y=m:f --contrast x y", "--data b=b"):
        assert run(line).exit_code == 0
    assert values(tmp_path / "w") == values(tmp_path / "large")
    effects = {(e["dataset"], e["method"], e["baseline"]): e["mean"] for e in values("w")[1]}
    direct = effects["b", "x", "blur"] - effects["b", "y", "blur"]
    assert effects["b", "x", "y"] == pytest.approx(direct)


def test_a_function_whose_label_passed_to_a_folder_spreads_no_further(tmp_path, run):
    write(tmp_path / "m.py", "def f(x): return x")
    save_outputs(tmp_path / "a", tmp_path / "out")
    run("--data a=a --data b=b --method ours=m.py:f")
    run("--data a=a --method ours=out")
    run("--data c=b")
    found = gains(tmp_path / "w")
    assert set(found) == {("ours", "a"), ("ours", "b")}
    assert found["ours", "a"] < found["ours", "b"] == 0


def test_new_weights_or_code_behind_a_function_show_no_stale_results(tmp_path, run):
    code = """
        from pathlib import Path
        import numpy as np
        GAIN = np.load(Path(__file__).parent / "weights" / "best.npy")
        def f(x):
            from net import apply
            return apply(x, GAIN)
    """
    write(tmp_path / "m/infer.py", code)
    (tmp_path / "m/weights").mkdir()
    for gain, operator, unchanged in [(1.0, "*", True), (0.0, "*", False), (0.0, "+", True)]:
        np.save(tmp_path / "m/weights/best.npy", np.float32(gain))
        write(tmp_path / "m/net.py", f"def apply(x, gain): return x {operator} gain")
        assert "with best.npy, net.py" in run("--data a=a --method ours=m/infer.py:f").stderr
        assert (gains(tmp_path / "w")["ours", "a"] == 0) == unchanged


def test_each_frame_is_restored_once_for_all_stages_and_workers(tmp_path, run):
    code = f"""
        def note(text):
            with open({str(tmp_path / "log.txt")!r}, "a") as log:
                log.write(text)
        note("L")
        def f(x):
            note("r")
            return x * 0.9
    """
    write(tmp_path / "m.py", code)
    study = STUDY.replace('n"]', 'n", "rgb"]') + '[stages.rgb]\nmethods = ["blur"]'
    write_study(tmp_path, study)
    assert run("--data a=a --method x=m.py:f --method alias=m.py:f --workers 1").exit_code == 0
    assert (tmp_path / "log.txt").read_text() == "Lrrr" * 2 + "rr"  # Each is probed first.
    assert not list((tmp_path / "w/restored").iterdir())


def test_awkward_labels_stay_text_and_python_takes_a_function(tmp_path, run):
    labels = ["<b>x</b>", "o'brien", "=1+1", "a_b%&$", "../x", "@模型"]
    dbcli.run(
        warehouse="w",
        study="quick.toml",
        data={"a": "a"},
        methods=dict.fromkeys(labels, darken),
        contrasts=[("o'brien", "../x")],
        workers=0,
    )
    assert set(gains(tmp_path / "w")) == {(label, "a") for label in labels}
    assert query(tmp_path / "w", "select mean from effects where baseline = '../x'") == [
        {"mean": 0}
    ]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--method Radon_L5=m.py:f", "built-in method"),
        ("--method radon_l05=m.py:f", "built-in method"),
        ("--method x@c=m.py:f", "no data set of this study"),
        ("--method x=m.py:g", "has no function 'g'"),
        ("--method x=nowhere.pth", "does not exist"),
        ("--method x=no_such.module:f", "was not found"),
        ("--method x=quick.toml", "no known kind"),
        ("--method ours=m.py:f --contrast ourz blur", "did you mean 'ours'"),
    ],
)
def test_mistakes_are_named(tmp_path, run, option, cause):
    write(tmp_path / "m.py", "def f(x): return x")
    done = run(f"--data a=a {option}")
    assert done.exit_code == 2
    assert cause in done.stderr


def test_a_method_without_a_study_is_pointed_to_screen(tmp_path, run):
    write(tmp_path / "m.py", "def f(x): return x")
    done = compute("w", "--data=a=a", "--method=x=m.py:f", "--stage=rgb", "--dry-run")
    assert "--study screen" in done.stderr


def test_restormers_real_outputs(samples, tmp_path):
    for side in ("blur", "sharp"):
        (tmp_path / "two/GOPR0372_07_00" / side).mkdir(parents=True)
        for frame in ("000051.png", "000145.png"):
            part = f"GOPR0372_07_00/{side}/{frame}"
            shutil.copy(samples / "GOPRO_Large/train" / part, tmp_path / "two" / part)
    study = """
        only_stages = ["restoration"]
        features.detectors = ["orb"]
        stages.restoration = { view = "frame", methods = ["blur"], measures = ["psnr", "matches"] }
    """
    named = (f"--data=two={tmp_path / 'two'}", f"--method=r={samples / 'restormer_outputs'}")
    compute(tmp_path / "w", "--study", write_study(tmp_path, study), *named)
    sql = "select list(difference order by item_id) as d from item_effects where metric = $m"
    [psnr], [q_norm] = (query(tmp_path / "w", sql, m=m) for m in ("psnr", "orb_q_norm"))
    assert psnr["d"] == pytest.approx([12.00, 12.06], abs=0.03)
    assert q_norm["d"] == pytest.approx([0.6, 0.5], abs=0.06)
