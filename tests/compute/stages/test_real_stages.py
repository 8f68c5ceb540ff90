"""The stored facts of real GoPro pairs against a plain implementation, files to numbers."""

from itertools import product

import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from skimage.restoration import wiener

from tests.helpers import plain
from tests.helpers.sequences import compute
from tests.helpers.support import query, write_study

STUDY = """
only_stages = ["restoration", "boundary", "wiener", "rgb", "oracle", "features"]
seeds.random = [20260701, 20260702]
oracle = { lengths_px = [5, 13], angle_step_deg = 45 }
stages.boundary.methods = ["blur", "fixed_l13"]
stages.rgb.methods = ["blur", "tensor_l13"]
stages.oracle.methods = ["blur"]
stages.features = { methods = ["blur"], measures = ["matches", "match_grid"] }
"""
ITEM = "GOPR0854_11_00/000026"


@pytest.fixture(scope="module")
def warehouse(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    data = f"gopro={samples / 'GOPRO_Large'}"
    assert (
        compute(folder / "w", "--study", write_study(folder, STUDY), "--data", data).exit_code == 0
    )
    return folder / "w"


def stored(warehouse, stage, metric):
    rows = query(
        warehouse,
        "from measurements where stage = $stage and metric = $metric and item_id = $item",
        stage=stage,
        metric=metric,
        item=ITEM,
    )
    return {(row["method"], row["seed"], row["setting"]): row["value"] for row in rows}


def psnr(candidate, reference):
    return pytest.approx(peak_signal_noise_ratio(reference, candidate, data_range=1), abs=1e-4)


def test_the_samples_are_eight_pairs_in_seven_sequences(warehouse, gopro_pairs):
    rows = query(warehouse, "select distinct n_items, n_groups from effects")
    assert rows == [{"n_items": 8, "n_groups": 7}]
    assert {row["item_id"] for row in query(warehouse, "from items")} == set(gopro_pairs)


def test_restoration_branches(warehouse, gopro_pairs):
    blurred, sharp = (plain.crop(plain.read_grey(path)) for path in gopro_pairs[ITEM])
    printed, length, confidence = plain.tensor(blurred)

    def solve(length, angle, iterations=5):
        return plain.richardson_lucy(blurred, plain.kernel(length, angle), iterations, "zero")

    expected = {
        ("blur", None): blurred,
        ("fixed_l13", None): solve(13, 0),
        ("fixed_l13_t20", None): solve(13, 0, 20),
        ("tensor_printed_l13", None): solve(13, printed),
        ("tensor_l13", None): solve(13, -printed),
        ("radon_l13", None): solve(13, plain.radon_angle(blurred)),
        ("radon_printed_l13", None): solve(13, plain.radon_angle(blurred, pad=False)),
        ("random_l13", 20260702): solve(13, plain.random_angle(20260702, f"gopro/{ITEM}")),
        ("adaptive", None): solve(length, -printed),
        ("fallback_printed", None): solve(length, printed) if confidence >= 0.08 else blurred,
        ("wiener_l13", None): wiener(blurred, plain.kernel(13, 0), 0.015).clip(0, 1),
    }
    psnrs, ssims = (stored(warehouse, "restoration", metric) for metric in ("psnr", "ssim"))
    for (method, seed), image in expected.items():
        assert psnrs[method, seed, "primary"] == psnr(image, sharp), method
        similarity = structural_similarity(image, sharp, data_range=1)
        assert ssims[method, seed, "primary"] == pytest.approx(similarity, abs=1e-5), method
    for metric, value in {
        "angle_deg": -printed,
        "length_px": length,
        "confidence": confidence,
    }.items():
        ours = stored(warehouse, "restoration", metric)["adaptive", None, "primary"]
        assert ours == pytest.approx(value, rel=1e-3)


def test_boundaries_on_whole_frames(warehouse, gopro_pairs):
    blurred, sharp = map(plain.read_grey, gopro_pairs[ITEM])
    whole, inside = (stored(warehouse, "boundary", m) for m in ("psnr", "psnr_interior"))
    for setting, boundary in {"primary": "reflect", "boundary=zero": "zero"}.items():
        image = plain.richardson_lucy(blurred, plain.kernel(13, 0), 5, boundary)
        assert whole["fixed_l13", None, setting] == psnr(image, sharp)
        interior = np.s_[10:-10, 10:-10]
        assert inside["fixed_l13", None, setting] == psnr(image[interior], sharp[interior])


def test_the_wiener_sweep(warehouse, gopro_pairs):
    blurred, sharp = (plain.crop(plain.read_grey(path)) for path in gopro_pairs[ITEM])
    ours = stored(warehouse, "wiener", "psnr")
    for balance in (0.001, 0.005, 0.05, 0.1):
        image = wiener(blurred, plain.kernel(13, 0), balance).clip(0, 1)
        assert ours["wiener_l13", None, f"balance={balance}"] == psnr(image, sharp)


def test_rgb_takes_its_direction_from_grey(warehouse, gopro_pairs):
    blurred, sharp = map(plain.read_rgb, gopro_pairs[ITEM])
    angle = -plain.tensor(plain.read_grey(gopro_pairs[ITEM][0]))[0]
    image = plain.richardson_lucy(blurred, plain.kernel(13, angle))
    assert stored(warehouse, "rgb", "psnr_rgb")["tensor_l13", None, "primary"] == psnr(image, sharp)


def test_the_oracles_pick_the_best_candidates(warehouse, gopro_pairs):
    blurred, sharp = (plain.crop(plain.read_grey(path)) for path in gopro_pairs[ITEM])
    ours = stored(warehouse, "oracle", "psnr")
    assert sum(method == "oracle_candidate" for method, *_ in ours) == 8
    for method, lengths in {"oracle_joint": (5, 13), "oracle_angle": (13,)}.items():
        kernels = (plain.kernel(*each) for each in product(lengths, (-90, -45, 0, 45)))
        images = (plain.richardson_lucy(blurred, kernel) for kernel in kernels)
        best = min(images, key=lambda image: np.square(image - sharp).sum())
        assert ours[method, None, "primary"] == psnr(best, sharp)


@pytest.mark.parametrize("detector", ["orb", "sift"])
def test_counts_equal_opencvs_on_every_pair_and_setting(warehouse, gopro_pairs, detector):
    fits = query(warehouse, "from feature_fits where detector = $detector", detector=detector)
    assert len(fits) == 8 * 18
    for item_id, files in gopro_pairs.items():
        (found, queries), (wanted, trains) = (
            plain.detect(plain.read_grey(f), detector) for f in files
        )
        nearest = plain.neighbours(queries, trains)
        for row in (row for row in fits if row["item_id"] == item_id):
            settings = row["model"], row["ratio"], row["threshold_px"]
            assert (row["matches"], row["inliers"]) == plain.fit(found, wanted, nearest, *settings)
            assert row["q_norm"] == row["inliers"] / min(len(found), len(wanted))
