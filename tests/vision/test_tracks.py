"""Perfect odometry that fails only where there is no ground truth has no error."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.vision.geometry import relative, to_matrices
from dbcli.vision.tracks import Track, placed, step_errors

N = 14
RNG = np.random.default_rng(0)
PATH = to_matrices(np.c_[RNG.normal(size=(N, 3)), Rotation.random(N, RNG).as_quat()])
STEPS, FRAMES = relative(PATH[:-1], PATH[1:]), np.arange(1, N)


def distances(track, truth):
    frames, poses = placed(track, truth)
    return frames.tolist(), np.linalg.norm(poses[:, :3, 3] - PATH[frames, :3, 3], axis=1)


@given(st.sets(st.integers(2, N - 2)), st.sets(st.integers(1, N - 1)))
def test_tracking_through_gaps(unposed, failing):
    truth, steps = PATH.copy(), STEPS.copy()
    truth[list(unposed)] = np.nan
    failed = np.isin(FRAMES, [f for f in failing if {f, f - 1} & unposed])
    steps[failed] = np.eye(4)
    frames, errors = distances(track := Track(FRAMES, steps, ~failed), truth)
    assert frames == sorted({*range(N)} - unposed)
    assert errors.max() < 1e-9
    assert np.max(step_errors(track, truth)) < 1e-6


@given(st.sets(st.integers(2, N - 1)))
def test_pieces_between_cuts(cuts):
    own = ~np.isin(FRAMES, list(cuts))
    frames, errors = distances(track := Track(FRAMES[own], STEPS[own], own[own]), PATH)
    assert frames == sorted({*FRAMES[own], *FRAMES[own] - 1})
    assert errors.max() < 1e-9
    assert np.max(step_errors(track, PATH)) < 1e-6


def test_drift_in_a_gap_and_a_failure_outside_it_count():
    truth, drifting, failing = PATH.copy(), STEPS.copy(), STEPS.copy()
    truth[6:8], failing[2] = np.nan, np.eye(4)
    drifting[6, 0, 3] += 1
    assert distances(Track(FRAMES, drifting, FRAMES > 0), truth)[1].mean() == pytest.approx(
        0.5, 0.2
    )
    assert distances(Track(FRAMES, failing, FRAMES != 3), truth)[1].mean() > 0.1
