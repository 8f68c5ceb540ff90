"""One small warehouse with awkward names, and its report. The images are gone by then."""

import shutil
import sys
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest

import dbcli
from dbcli.ingest import demo_sequences
from dbcli.ingest.photographs import photograph
from tests.helpers import cheats
from tests.helpers.support import cli, make_pair, write_image, write_pairs, write_study
from tests.helpers.trackers.quick import SLAM

STUDY = """
seeds = { random = [1, 2], placebo = [1] }
subset.only_methods = []
calibration = { lengths_px = [7], angles_deg = [45], noise_sigmas = [0] }
pixels.crop_px = 128
stopping = { tv_weights = [0.01], multipliers = [1], max_iterations = 3 }
statistics.confidence.replicates = 100
statistics.feature_confidence.replicates = 100
only_stages = [
    "calibration", "restoration", "boundary", "length", "features", "stopping", "distortion",
    "odometry", "wiener", "pixels",
]
[features]
detectors = ["orb"]
grid = { models = ["affine"], ratios = [0.8], thresholds_px = [3] }
family = [["tensor_printed_l5", "random_l5"]]
[stages]
calibration.methods = ["blur", "tensor_printed", "true"]
restoration.methods = ["blur", "tensor_printed_l13", "tensor_l13", "random_l13", "adaptive"]
restoration.contrasts = [["tensor_printed_l13", "random_l13"]]
boundary = { methods = ["blur", "fixed_l13"], contrasts = [] }
length.methods = ["blur", "fixed_l5"]
features.methods = ["blur", "placebo", "tensor_printed_l5", "random_l5", "adaptive"]
features.measures = ["psnr", "matches", "match_grid", "estimates"]
features.contrasts = [["tensor_printed_l5", "random_l5"]]
stopping.methods = ["blur", "tv_l5"]
distortion.methods = ["blur", "fixed_l5"]
odometry.methods = ["blur", "fixed_l5"]
pixels.methods = ["blur", "placebo"]
"""
SIZE = (128, 160)
GROUPS = 7
#: The first is nearly the reference, the second is worse than the input, and the others copy it.
LABELS = ["<i>o'b_%$", "=1+1", "../x", "_a|b$x^2$", "去模糊"]


def write_outputs(folder, index):
    for group in range(GROUPS):
        blurred, sharp = make_pair([0, group, 0], SIZE)
        outputs = [cv2.addWeighted(sharp, 0.9, blurred, 0.1, 0), blurred // 2]
        write_image(folder / f"g{group}" / "0.png", outputs[index] if index < 2 else blurred)
    return folder


@pytest.fixture(scope="session")
def db(made):
    with dbcli.connect(made.warehouse) as connection:
        yield connection


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    files, warehouse, out = root / "files", root / "w", root / "the report's 图"
    demo_sequences.write_sequences(files / "walk", ("slide", "pan"), 4, 160)
    summary = dbcli.run(
        warehouse=warehouse,
        study=write_study(root, STUDY, "small"),
        data={"a": write_pairs(files / "a", GROUPS, 1, SIZE), "<b>walk": files / "walk"},
        data_options={"<b>walk": demo_sequences.options(160)},
        methods={
            f"{label}@a": write_outputs(files / f"m{index}", index)
            for index, label in enumerate(LABELS)
        },
        stages=[
            *("calibration", "restoration", "boundary", "length", "features", "stopping"),
            *("distortion", "odometry", "pixels"),
        ],
        workers=0,
    )
    assert not summary.failures
    shutil.rmtree(files)
    result = cli("report", "--warehouse", warehouse, "--out", out, "--full")
    assert result.exit_code == 0, result.stderr
    return SimpleNamespace(
        warehouse=warehouse,
        out=out,
        labels=LABELS,
        stdout=result.stdout,
        read=lambda name: (out / name).read_text(encoding="utf-8-sig"),
    )


SCENES = ("astronaut", "camera", "grass", "gravel", "ihc", "motorcycle_left")
#: The first helps, but paints a red patch on one frame. The second only adds a texture.
PATCHY, STAMPED = "<b>x</b>", "o'brien a_b%&$"
PATCH = np.s_[70:100, 110:150]


def panned(scene, frame):
    top, left = 80 + 6 * frame, 150 + 21 * frame
    sharp = np.rint(photograph(f"{scene}.png")[top : top + 144, left : left + 192] * 255)
    return cv2.blur(sharp, (7, 5)).round().astype(np.uint8), sharp.astype(np.uint8)


@pytest.fixture(scope="session")
def two(tmp_path_factory):
    """Two methods, at `pixels` and `matches`. The images are gone when the report is made."""
    root = tmp_path_factory.mktemp("secret name")
    files, warehouse, out = root / "files", root / "w", root / "out"
    pairs = {f"{scene}/{frame}": panned(scene, frame) for scene in SCENES for frame in range(2)}
    for name, pair in pairs.items():
        for side, pixels in zip(("blur", "sharp"), pair, strict=True):
            write_image(files / "a" / f"{name.replace('/', f'/{side}/')}.png", pixels)
    folders = cheats.write_outputs(files, pairs, patchy=cheats.good, stamped=cheats.stamp)
    spoilt = cheats.good(*pairs["gravel/1"])
    spoilt[PATCH] = 255, 0, 0
    write_image(files / "patchy/gravel/1.png", spoilt)
    with patch("dbcli.compute.pipeline.publish"):
        summary = dbcli.run(
            warehouse=warehouse,
            study=write_study(root, f'two_view.matchers = ["sift"]\n{cheats.STUDY}', "two"),
            data={"a": files / "a"},
            methods={PATCHY: folders["patchy"], STAMPED: folders["stamped"]},
            workers=0,
        )
    assert not summary.failures
    shutil.rmtree(files)
    result = cli("report", "--warehouse", warehouse, "--out", out)
    assert result.exit_code == 0, result.stderr
    return SimpleNamespace(
        warehouse=warehouse,
        out=out,
        stdout=result.stdout,
        labels=(PATCHY, STAMPED),
        pairs=pairs,
        spoilt=spoilt,
    )


CROWDED_STUDY = """
extends = "screen"
features.detectors = ["orb"]
two_view.matchers = ["sift"]
seeds.placebo = [1, 2]
[stages]
pixels = { methods = ["blur"], measures = ["psnr", "ssim"], repeat = false }
two_view = { methods = ["blur"], measures = ["net_anchored"], repeat = false }
tracking = { methods = ["blur"], repeat = false }
"""
LONG = "Wide_Multi-Stage_Progressive_Restoration_Network_width64_finetuned_300k"
LONG_SET = "handheld_phone_photographs_at_night_in_the_old_town"
EPOCHS = (1, 2, 5, 10, 20)
N_SCENES = 22


def build_crowded(root):
    """An exposure sweep, a user's tracker, long names, a series of labels and many scenes."""
    pairs = {
        f"a_scene_with_a_name_that_goes_on_and_on_{n:02}/0": make_pair([1, n], (64, 80))
        for n in range(N_SCENES)
    }
    for name, pair in pairs.items():
        for side, pixels in zip(("blur", "sharp"), pair, strict=True):
            write_image(root / "pairs" / f"{name.replace('/', f'/{side}/')}.png", pixels)
    mixes = {
        f"e{epoch}": lambda a, b, share=epoch / 25: cv2.addWeighted(a, 1 - share, b, share, 0)
        for epoch in EPOCHS
    }
    folders = cheats.write_outputs(root, pairs, **mixes)
    demo_sequences.write_sequences(root / "walk", ("slide",), 8, 128)
    (root / "track.py").write_text(SLAM, encoding="utf-8")
    command = f'"{sys.executable}" -S "{root / "track.py"}" {{sequence}} {{trajectory}}'
    with patch("dbcli.compute.pipeline.publish"):
        summary = dbcli.run(
            warehouse=root / "w",
            study=write_study(root, CROWDED_STUDY, "crowded"),
            data={LONG_SET: root / "pairs", "walk": root / "walk"},
            data_options={"walk": demo_sequences.options(128) | {"exposure_ms": [10, 40]}},
            methods={f"{label}@{LONG_SET}": folder for label, folder in folders.items()}
            | {LONG: lambda image: image**0.9},
            trackers={"my_visual_inertial_odometry": command},
            tracker_options={"my_visual_inertial_odometry": {"scale": True}},
            workers=0,
        )
    assert not summary.failures
    return pairs


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    """Its images stay, for the comparison figure."""
    root = tmp_path_factory.mktemp("crowded")
    pairs = build_crowded(root)
    result = cli("report", "--warehouse", root / "w", "--out", root / "out")
    assert result.exit_code == 0, result.stderr
    return SimpleNamespace(
        root=root, warehouse=root / "w", out=root / "out", stdout=result.stdout, pairs=pairs
    )
