"""Trackers that look at the frames."""

import sys

import cv2
import numpy as np
import pytest

import dbcli
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.small import read
from tests.helpers.support import query
from tests.helpers.trackers.given import HERE, tracking_study


@pytest.mark.parametrize(
    ("names", "runs", "scope"),
    [(["pan"], 4, "recordings"), (["arc", "bob", "pan", "roll", "slide", "tilt"], 1, "scenes")],
)
def test_a_help_a_copy_and_black_frames(tmp_path, unpublished, names, runs, scope):
    data = write_sequences(tmp_path / "data", names, frames=6)
    sharp = [read(file) for file in data.glob("*/rgb/*.png")]

    def good(image):
        """As if it took nearly all the blur away."""
        own = min(sharp, key=lambda each: np.abs(each - image)[::4, ::4].mean())
        return cv2.GaussianBlur(own, (3, 3), 0.6)

    summary = dbcli.run(
        warehouse=tmp_path / "w",
        study=tracking_study(tmp_path, runs=runs),
        data={"walk": data},
        data_options={"walk": OPTIONS | {"exposure_ms": 100}},
        methods={"good": good, "copy": np.copy, "black": np.zeros_like},
        trackers={"slam": [sys.executable, HERE / "stand_in.py", "{sequence}", "{trajectory}"]},
        workers=0,
    )
    assert not summary.failures
    rows = query(tmp_path / "w", "from answers where tracker = 'slam' and baseline = 'blur'")
    assert {row["method"]: (row["verdict"], row["scope"]) for row in rows} == {
        "good": ("helps", scope),
        "copy": ("inconclusive", scope),
        "black": ("hurts", scope),
    }
