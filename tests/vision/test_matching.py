import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.ingest.photographs import photograph_path
from dbcli.vision.features import detect, fit_model
from dbcli.vision.matching import two_nearest
from dbcli.vision.processor import compiles_for
from tests.helpers import plain


def assert_equals_bfmatcher(query, train):
    ours, theirs = two_nearest(query, train), plain.neighbours(query, train)
    assert ours.index.tolist() == [first.trainIdx for first, _ in theirs]
    assert ours.best.tolist() == [first.distance for first, _ in theirs]
    assert ours.second.tolist() == [second.distance for _, second in theirs]


@pytest.mark.parametrize("look_up", sorted({False, compiles_for("avx2")}))
def test_counting_and_looking_up_agree_from_equal_to_opposite_descriptors(look_up, monkeypatch):
    monkeypatch.setattr("dbcli.vision.distances._LOOK_UP", look_up)
    some = np.random.default_rng(0).integers(0, 256, (300, 32), np.uint8)
    assert_equals_bfmatcher(some[:35], some[20:])
    opposite = two_nearest(some[:1], ~some[[0, 0]])
    assert (opposite.index[0], opposite.best[0], opposite.second[0]) == (0, 256, 256)


@given(st.integers(1, 300), st.integers(2, 1100), st.sampled_from([2, 256]), st.integers(0, 99))
def test_neighbours_equal_bfmatchers_with_many_ties(queries, trains, levels, seed):
    rng = np.random.default_rng(seed)
    for kind, width in ((np.uint8, 32), (np.float32, 128)):
        pool = rng.integers(0, levels, (40, width)).astype(kind)
        assert_equals_bfmatcher(*(pool[rng.integers(0, 40, n)] for n in (queries, trains)))


@given(st.sampled_from([8, 32, 61, 128, 300]), st.integers(0, 99))
def test_any_descriptor_has_the_neighbours_of_a_plain_search(width, seed):
    rng = np.random.default_rng(seed)
    unit = rng.normal(size=(90, width))
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    whole, bits = rng.integers(-9000, 9000, unit.shape), rng.integers(0, 256, unit.shape, np.uint8)
    for both in (unit, unit.astype(np.float32), whole.astype(np.float32), bits):
        query, train = both[:30], both[30:]
        if both is bits:
            distances = np.bitwise_count(query[:, None] ^ train).sum(axis=2)
        else:
            distances = np.linalg.norm(query[:, None] - train, axis=2)
        found = two_nearest(query, train)
        assert found.index.tolist() == distances.argmin(axis=1).tolist()
        assert np.c_[found.best, found.second] == pytest.approx(np.sort(distances)[:, :2], rel=1e-5)


@pytest.mark.parametrize(("detector", "cap"), [("orb", 2000), ("orb", 12000), ("sift", 2000)])
def test_neighbours_equal_bfmatchers_on_photographs(detector, cap):
    files = [photograph_path(f"motorcycle_{side}.png") for side in ("left", "right")]
    assert_equals_bfmatcher(*(plain.detect(plain.read_grey(f), detector, cap)[1] for f in files))


@pytest.mark.parametrize("detector", ["orb", "sift"])
def test_a_blank_image_has_no_keypoints_and_no_matches(detector):
    textured = np.random.default_rng(0).integers(0, 255, (100, 100), np.uint8)
    none, some = (
        detect(getattr(cv2, detector.upper()).create(100), image)
        for image in (textured * 0, textured)
    )
    assert (len(none), len(some) > 1) == (0, True)
    for query, train in [(none, some), (some, none)]:
        assert len(two_nearest(query.descriptors, train.descriptors).passing(0.75)[0]) == 0
    assert len(two_nearest(some.descriptors, some.descriptors[:1]).passing(0.75)[0]) == 0


@pytest.mark.parametrize(
    ("model", "matches", "inliers"),
    [
        ("homography", 1, None),
        ("homography", 3, None),
        ("homography", 5, 5),
        ("affine", 1, None),
        ("affine", 3, 3),
    ],
)
def test_too_few_matches_are_a_failed_fit(model, matches, inliers):
    points = np.float32([[0, 0], [50, 5], [10, 60], [70, 80], [30, 20]])[:matches]
    kept = fit_model(points, points + 2, model, 3)
    assert (None if kept is None else kept.sum()) == inliers
