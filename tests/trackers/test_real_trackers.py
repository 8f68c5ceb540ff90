"""Trackers that look at the frames."""

import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import dbcli
from tests.sequences import OPTIONS, write_sequences
from tests.small import read
from tests.support import query
from tests.trackers.given import HERE, tracking_study

EXAMPLE = Path(__file__).parents[2] / "examples" / "colmap_tracker.py"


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


def test_colmap_tracks_the_kitti_sample(samples, tmp_path, unanalysed):
    pytest.importorskip("pycolmap")
    n_frames, whole = 6, samples / "kitti"
    images = tmp_path / "kitti" / "sequences" / "seq1" / "image_0"
    images.mkdir(parents=True)
    for file in sorted((whole / "sequences" / "seq1" / "image_0").iterdir())[:n_frames]:
        shutil.copyfile(file, images / file.name)
    (tmp_path / "kitti" / "poses").mkdir()
    for name in ("poses/seq1.txt", "sequences/seq1/times.txt", "sequences/seq1/calib.txt"):
        kept = (whole / name).read_text().splitlines()[:n_frames]
        (tmp_path / "kitti" / name).write_text("\n".join(kept))
    dbcli.run(
        warehouse=tmp_path / "w",
        study=tracking_study(tmp_path, runs=1),
        data={"kitti": tmp_path / "kitti"},
        trackers={"colmap": f'"{sys.executable}" "{EXAMPLE}" {{sequence}} {{trajectory}}'},
        tracker_options={"colmap": {"scale": True}},
        workers=0,
    )
    [run] = query(tmp_path / "w", "from tracker_runs join tracker_logs using (run)")
    assert (run["lost"], run["n_matched"], run["coverage"]) == (False, n_frames, 1), run["log"]
    assert run["ate_rmse_m"] < 0.03  # The car goes 6 m.
    assert run["rpe_rotation_deg"] < 0.2
