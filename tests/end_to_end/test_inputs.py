"""Whole runs on awkward input: each gives the clean result, a defined one, or its cause."""

import math
import os
import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from dbcli.quality import run_checks
from dbcli.warehouse.reader import Snapshot
from tests.helpers.support import (
    QUICK,
    cli,
    compute,
    make_pair,
    query,
    values,
    write_image,
    write_pairs,
    write_study,
)

AWKWARD = "my dätä 日本語 o'brien [1] {a} a=b %20" + (' "q" * ?' if os.name == "posix" else "")


def run(folder, *args, study=QUICK):
    return compute(
        folder / "w",
        "--study",
        write_study(folder, study),
        "--data",
        f"mine={folder / 'data'}",
        *args,
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished") / AWKWARD
    data = write_pairs(folder / "data")
    for path in (data, *data.rglob("*")):
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in (data, *data.rglob("*"))}
    done = run(folder)
    assert done.exit_code == 0, done.stderr
    assert {path: path.stat().st_mtime_ns for path in (data, *data.rglob("*"))} == before
    for path in before:
        path.chmod(0o755)
    return SimpleNamespace(folder=folder, values=values(folder / "w"))


@pytest.fixture
def moved(finished, tmp_path, lean):
    """The data and the warehouse, both in another folder."""
    return shutil.copytree(finished.folder, tmp_path / "moved")


def computed_items(folder):
    """The items that the latest run worked on."""
    sql = "from results where run_id = (select max(run_id) from runs)"
    rows = query(
        folder / "w",
        f"select item_id from plan semi join ({sql}) using (key) where not follow_up",
    )
    return {row["item_id"] for row in rows}


def test_awkward_paths_and_a_read_only_folder_give_the_clean_result(finished, tmp_path, lean):
    write_pairs(tmp_path / "data")
    assert run(tmp_path).exit_code == 0
    assert values(tmp_path / "w") == finished.values
    assert (finished.folder / "w/warehouse.duckdb").is_file()


def test_moved_data_and_a_moved_warehouse_are_not_computed_again(moved, finished):
    assert "Nothing to compute" in run(moved).stdout
    assert values(moved / "w") == finished.values


def test_an_edited_or_removed_image_changes_only_its_own_rows(moved, tmp_path):
    assert run(moved).exit_code == 0
    edited = moved / "data/g0/blur/0.png"
    times = edited.stat()
    write_image(edited, make_pair([0, 0, 0])[0] // 2)
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    for side in ("blur", "sharp"):
        (moved / f"data/g2/{side}/1.png").unlink()
    assert "0 new, 1 changed, 1 removed" in run(moved).stderr
    assert computed_items(moved) == {"g0/0"}
    shutil.copytree(moved / "data", tmp_path / "data")
    assert run(tmp_path).exit_code == 0
    assert values(moved / "w") == values(tmp_path / "w")


def test_another_opencv_computes_again_and_says_why(moved, finished, monkeypatch):
    monkeypatch.setattr(cv2, "__version__", "9.9.9")
    assert "to 9.9.9. Its kernels and keypoints differ" in run(moved).stderr
    used = query(
        moved / "w", "select distinct opencv_version from results semi join plan using (key)"
    )
    assert used == [{"opencv_version": "9.9.9"}]
    assert values(moved / "w") == finished.values


def test_a_bad_image_is_named_first_and_costs_only_its_own_results(finished, tmp_path, lean):
    bad = write_pairs(tmp_path / "data") / "g1/sharp/0.png"
    whole = bad.read_bytes()
    bad.write_bytes(whole[:500])
    done = run(tmp_path)
    assert done.exit_code == 2
    assert done.stderr.index(f"{bad} is empty, truncated") < done.stderr.index("Computing")
    assert values(tmp_path / "w")[0] == [r for r in finished.values[0] if r["item_id"] != "g1/0"]
    [gap] = query(tmp_path / "w", "from check_results_complete")
    assert (gap["unit"], str(bad) in gap["cause"]) == ("g1/0", True)
    bad.write_bytes(whole)
    assert run(tmp_path).exit_code == 0
    assert values(tmp_path / "w") == finished.values
    assert not query(tmp_path / "w", "from failures")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--data", "other=nowhere"], "nowhere, given for the data set other, does not exist"),
        (["--data", "other=unpaired"], "no partner of the same name was found for 1 file"),
        (["--data", "other=empty"], "holds no pairs for other"),
        (["--study", "bad.toml"], "the key 'sedes' is unknown; did you mean 'seeds'?"),
        (["--study", "papr"], "did you mean 'paper'?"),
        (["--stage", "restauration"], "did you mean 'restoration'?"),
        (["--contrast", "fixed_l7", "blur"], "did you mean 'fixed_l5'?"),
        (["--method", "radon_l5=data"], "'radon_l5' is the label of a built-in method"),
    ],
)
def test_a_mistake_gets_one_sentence_and_changes_nothing(args, cause, moved, monkeypatch):
    monkeypatch.chdir(moved)
    (write_pairs(moved / "unpaired", groups=1) / "g0/sharp/1.png").unlink()
    (moved / "empty").mkdir()
    write_study(moved, "sedes.random = [1]", "bad")
    before = set((moved / "w").rglob("*"))
    done = compute(moved / "w", "--study", "quick", *args)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert set((moved / "w").rglob("*")) == before


def test_a_failed_first_run_leaves_nothing_in_the_way(tmp_path, lean):
    assert run(tmp_path).exit_code == 2
    assert "There is no warehouse" in cli("status", "--warehouse", tmp_path / "w").stderr
    write_pairs(tmp_path / "data", groups=1, frames=1)
    assert run(tmp_path, study=QUICK.replace("[1, 2]", "[3]")).exit_code == 0


def test_blank_frames_and_exact_copies_give_finite_values(tmp_path):
    blurred, sharp = make_pair(0)
    half = np.where(np.arange(128)[:, None] < 64, 0, blurred).astype(np.uint8)
    black, grey = np.zeros_like(sharp), np.full_like(sharp, 128)
    frames = {
        "black": (black, black),
        "grey": (grey, grey),
        "dark": (black, sharp),
        "half": (half, sharp),
        "copy": (sharp, sharp),
    }
    for name, pair in frames.items():
        for side, pixels in zip(("blur", "sharp"), pair, strict=True):
            write_image(tmp_path / "data" / name / side / "0.png", pixels)
    study = """
        only_stages = ["features", "stopping"]
        seeds = { random = [1], placebo = [1] }
        stopping = { tv_weights = [0.001], multipliers = [1], max_iterations = 3 }
        stages.stopping.methods = ["blur", "discrepancy_l5", "tv_l5"]
        [stages.features]
        methods = [
            "blur", "placebo", "fixed_l5", "tensor_l5", "radon_l5", "adaptive", "local", "fallback",
            "wiener_l13",
        ]
        measures = ["psnr", "ssim", "interior", "matches", "edges", "distortion", "estimates"]
    """
    done = run(tmp_path, "--confirm=mine.same_frames", study=study)
    assert done.exit_code == 0, done.stderr
    measurements, effects = values(tmp_path / "w")
    assert all(math.isfinite(row["value"]) for row in measurements)
    assert all(math.isfinite(row["mean"]) for row in effects)
    found = {
        (r["group_id"], r["method"], r["metric"]): r["value"]
        for r in measurements
        if r["stage"] == "features"
    }
    assert found["copy", "blur", "psnr"] == found["grey", "radon_l5", "psnr"] == 100
    for metric in ("orb_keypoints", "orb_success", "orb_q_norm", "sift_inliers"):
        assert found["dark", "fixed_l5", metric] == 0
    results = run_checks(Snapshot.of(tmp_path / "w"))
    assert [result for result in results if result.status in ("failed", "error")] == []


def test_one_group_gives_no_interval_and_repeated_frames_do_not_narrow_one(moved, finished):
    for path in list((moved / "data").rglob("*.png")):
        shutil.copy(path, path.with_stem(f"{path.stem}again"))
    for side in ("blur", "sharp"):
        shutil.copytree(moved / "data/g0" / side, moved / "loose" / side)
    assert run(moved, "--data", f"loose={moved / 'loose'}").exit_code == 0

    def psnr_effect(rows, dataset):
        wanted = {"dataset": dataset, "method": "fixed_l5", "baseline": "blur", "metric": "psnr"}
        return next(row for row in rows if wanted.items() <= row.items())

    effects = query(moved / "w", "from bootstrap_effects")
    once, twice = psnr_effect(finished.values[1], "mine"), psnr_effect(effects, "mine")
    assert twice["n_items"] == 2 * once["n_items"]
    assert (twice["ci_low"], twice["ci_high"]) == pytest.approx((once["ci_low"], once["ci_high"]))
    loose = psnr_effect(effects, "loose")
    assert math.isfinite(loose["mean"])
    assert (loose["ci_low"], loose["note"]) == (None, "one group: an interval needs at least two")


def test_names_stay_text_in_the_warehouse_and_in_csv(tmp_path, lean):
    names = ["<b>x</b>", "o'brien", "=1+1", "a_b%&$", "../x"]
    write_pairs(tmp_path / "data", groups=1, frames=5)
    rows = "".join(f"g0/{frame},{name}\n" for frame, name in enumerate(names))
    (groups := tmp_path / "groups.csv").write_text(f"frame,group\n{rows}")
    args = ["--study", write_study(tmp_path)]
    for name in names:
        args += [
            "--data",
            f"{name}={tmp_path / 'data'}",
            "--data-option",
            f"{name}.groups={groups}",
        ]
    warehouse = tmp_path / "w"
    assert compute(warehouse, *args).exit_code == 0
    assert cli("forget", "--data", "o'brien", "--warehouse", warehouse).exit_code == 0
    stored = query(warehouse, "select distinct dataset, group_id from measurements")
    assert {tuple(row.values()) for row in stored} == {
        (d, g) for d in names for g in names if d != "o'brien"
    }
    assert not query(warehouse, "from check_subset_covers_groups")
    written = cli(
        "sql",
        "select dataset from datasets order by 1",
        "--format",
        "csv",
        "--warehouse",
        warehouse,
    )
    assert written.stdout.split() == ["dataset", "../x", "<b>x</b>", "'=1+1", "a_b%&$"]
