import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.vision.geometry import chain, relative, to_matrices, to_rows
from dbcli.vision.trajectory_errors import align, relative_errors


def random_poses(seed, n):
    rng = np.random.default_rng(seed)
    return to_matrices(np.hstack([rng.normal(size=(n, 3)), Rotation.random(n, rng=rng).as_quat()]))


@given(st.integers(0, 2**32), st.integers(2, 30))
def test_the_true_steps_have_no_error_wherever_they_start(seed, n):
    truth = random_poses(seed, n)
    steps = to_matrices(to_rows(relative(truth[:-1], truth[1:])))
    assert np.allclose(align(chain(steps)[:, :3, 3], truth[:, :3, 3]), truth[:, :3, 3])
    assert np.allclose(relative_errors(steps, truth), 0, atol=1e-9)


def test_alignment_neither_scales_nor_mirrors():
    truth = random_poses(0, 20)[:, :3, 3]
    centred = truth - truth.mean(axis=0)
    assert np.allclose(align(2 * truth, truth) - truth, centred)
    mirrored = centred * [1, 1, -1]
    _, least = Rotation.align_vectors(centred, mirrored)
    assert least > 1
    assert np.isclose(np.linalg.norm(align(mirrored, truth) - truth), least)


def test_a_straight_line_and_a_point_have_an_error():
    truth = np.outer([0, 1, 2], [1.0, 0, 0])
    too_long = np.outer([0, 2, 4], [0, 0.6, 0.8])
    for estimate in (too_long, np.zeros((3, 3))):
        assert np.allclose(np.linalg.norm(align(estimate, truth) - truth, axis=1), [1, 0, 1])
