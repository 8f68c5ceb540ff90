"""A gap in the ground truth adds no error, and hides none."""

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


@given(st.sets(st.integers(2, N - 2)))
def test_tracking_through_gaps(unposed):
    truth = PATH.copy()
    truth[list(unposed)] = np.nan
    frames, errors = distances(track := Track(FRAMES, STEPS), truth)
    assert frames == sorted({*range(N)} - unposed)
    assert errors.max() < 1e-9
    assert np.max(step_errors(track, truth)) < 1e-6


@given(st.sets(st.integers(2, N - 1)))
def test_pieces_between_cuts(cuts):
    own = ~np.isin(FRAMES, list(cuts))
    frames, errors = distances(track := Track(FRAMES[own], STEPS[own]), PATH)
    assert frames == sorted({*FRAMES[own], *FRAMES[own] - 1})
    assert errors.max() < 1e-9
    assert np.max(step_errors(track, PATH)) < 1e-6


def test_losing_track_in_a_gap_does_not_beat_drifting_there():
    truth, drifting, failing = PATH.copy(), STEPS.copy(), STEPS.copy()
    truth[6:8], failing[6] = np.nan, np.eye(4)
    drifting[6, 0, 3] += 0.1
    drifted, lost = (distances(Track(FRAMES, own), truth)[1].mean() for own in (drifting, failing))
    assert drifted == pytest.approx(0.05, 0.2)
    assert lost > drifted
