"""`--tracker colmap`."""

import json
import pickle
from importlib.metadata import PackageNotFoundError

import cv2
import numpy as np
import pytest

import dbcli
from dbcli.compute.trackers import colmap
from dbcli.errors import UserError
from tests.helpers.recordings import take, write_frames, write_tum
from tests.helpers.support import cli, query
from tests.helpers.trackers.given import tracking_study


def test_without_pycolmap_one_sentence_says_how_to_install_it(tmp_path, monkeypatch):
    def absent(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(colmap, "version", absent)
    data = write_tum(tmp_path / "data", take())
    given = "--warehouse", tmp_path / "w", "--study=screen", f"--data=walk={data}"
    result = cli("compute", *given, "--tracker", "colmap")
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1] == (
        'Error: The tracker colmap needs pycolmap; in the checkout, run pip install ".[sfm]".'
    )
    assert "takes colmap or LABEL=COMMAND" in cli("compute", *given, "--tracker", "orb").stderr


def test_a_warehouse_cannot_name_what_is_run_and_versions_are_not_mixed(monkeypatch):
    monkeypatch.setattr(colmap, "version", lambda name: "4.2.1")
    row = colmap.colmap_row() | {"tracker": "colmap"}
    row["details"] = json.dumps({"built_in": "colmap", "arguments": ["evil"]})
    command = pickle.loads(pickle.dumps(colmap.command_of(row)))
    assert command.arguments[2].endswith("colmap_program.py")
    command.refuse_unless_runnable()
    monkeypatch.setattr(colmap, "version", lambda name: "4.3.0")
    with pytest.raises(UserError, match="another version of pycolmap"):
        command.refuse_unless_runnable()


def test_it_tracks_the_kitti_sample(samples, tmp_path, unanalysed):
    pytest.importorskip("pycolmap")
    dbcli.run(
        warehouse=tmp_path / "w",
        study=tracking_study(tmp_path, runs=1),
        data={"kitti": samples / "kitti"},
        trackers=["colmap"],
        tracker_options={"colmap": {"max_frames": 8}},
        workers=0,
    )
    [run] = query(tmp_path / "w", "from tracker_runs join tracker_logs using (run)")
    assert (run["lost"], run["n_matched"], run["coverage"]) == (False, 8, 1), run["log"]
    assert run["ate_rmse_m"] < 0.1  # The car goes 17 m.
    assert run["flow_agreement"] > 0.6
    values = {row["metric"]: row["value"] for row in query(tmp_path / "w", "from measurements")}
    assert (values["colmap_registered"], values["colmap_pieces"]) == (1, 1)
    assert 2 < values["colmap_track_length"] < 8
    assert 0 < values["colmap_reprojection_px"] < 1


def test_neither_a_fixed_pattern_nor_a_frozen_frame_helps_on_bare_frames(
    samples, tmp_path, unpublished
):
    pytest.importorskip("pycolmap")
    files = sorted((samples / "tum" / "rgbd_dataset_freiburg1_xyz" / "rgb").iterdir())[:50:5]
    frames = [cv2.resize(cv2.imread(str(file)), (320, 240))[..., ::-1] for file in files]
    pattern = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(240, 320)), (0, 0), 1.2)
    methods = {
        "stamp": lambda image: np.clip(image + (0.04 * pattern / pattern.std())[..., None], 0, 1),
        "frozen": lambda image: frames[0] / 255,
    }
    summary = dbcli.run(
        warehouse=tmp_path / "w",
        study=tracking_study(tmp_path, runs=4),
        data={"desk": write_frames(tmp_path / "desk", frames)},
        data_options={"desk": {"fps": 6}},
        methods=methods,
        trackers=["colmap"],
        workers=0,
    )
    assert not summary.failures
    [camera] = query(tmp_path / "w", "from found_cameras")
    assert not camera["is_guess"]  # A camera that hardly turns does not show its focal length.
    rows = query(tmp_path / "w", "from answers where tracker = 'colmap' and baseline = 'blur'")
    answers = {row["method"]: row for row in rows}
    assert answers["frozen"]["verdict"] == "hurts"
    assert answers["stamp"]["verdict"] in ("hurts", "inconclusive")
    assert answers["stamp"]["baseline_value"] > 0.6
    assert cli("check", "--warehouse", tmp_path / "w").exit_code == 0
