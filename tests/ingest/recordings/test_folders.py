"""The formats that are folders: TUM's and ETH3D's, EuRoC's and TUM-VI's, KITTI's, plain frames."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.helpers.recordings import (
    CAMERA,
    MOUNT,
    take,
    write_euroc,
    write_frames,
    write_kitti,
    write_text,
    write_tum,
    write_video,
)
from tests.helpers.support import write_image
from tests.ingest.recordings.support import assert_shows, column, images, refusal, scan

GREY = np.arange(32 * 32, dtype=np.uint16).reshape(32, 32) * 60
WRITERS = {"eth3d": write_tum, "euroc": write_euroc, "kitti": write_kitti}


def sequence(path, **options):
    scanned = scan(path, **options)
    assert not scanned.problems
    return scanned.tables["sequences"][0]


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def named(folder, *names):
    for number, name in enumerate(names):
        write_image(folder / f"{name}.png", GREY + number)
    return folder


@pytest.mark.parametrize("form", WRITERS)
def test_text_as_windows_saves_it_gives_the_clean_result(tmp_path, form):
    root = WRITERS[form](tmp_path, take(3))
    clean = scan(root).items
    for file in (each for each in root.rglob("*.*") if each.suffix != ".png"):
        text = file.read_text(encoding="utf-8").replace("\n", " \r\n\r\n").rstrip()
        text = text.replace(",", ";") if file.suffix == ".csv" else text
        file.write_text(f"\ufeff{text}", encoding="utf-8", newline="")
    scanned = scan(root)
    assert (scanned.items, scanned.problems) == (clean, [])


def test_each_part_of_a_tum_sequence_is_optional(tmp_path):
    folder = write_tum(tmp_path, take(3))
    assert (scan(folder).kind, sequence(folder)["depth_scale"]) == ("rgbd", 5000)
    assert sequence(folder, fx=150)["fx"] == 150
    for name in ("calibration.txt", "groundtruth.txt", "depth.txt"):
        (folder / name).unlink()
        assert (scan(folder).kind, sequence(folder)["n_frames"]) == ("video", 3)
    write_text(folder / "sharp.txt", [(t, "rgb/000002.png") for t in take(3).times])
    assert_shows(images(scan(folder), "reference")[0], take(3).frames[2])


def test_a_sequence_that_lacks_what_the_others_have_is_named(tmp_path):
    shutil.copytree(write_tum(tmp_path, take(3)), tmp_path / "test")
    (tmp_path / "test" / "groundtruth.txt").unlink()
    assert "test has no poses (groundtruth.txt), which other sequences" in refusal(tmp_path)


def test_euroc_is_found_at_any_of_its_levels_and_keeps_its_lens(tmp_path):
    root = write_euroc(tmp_path, take(3), distortion=(-0.28, 0.07, 2e-4, 1.7e-05))
    for path in (tmp_path, root, root / "mav0"):
        row = sequence(path)
        assert (row["item_id"], row["distortion_model"]) == ("slide", "radtan")
        assert row["distortion"] == [-0.28, 0.07, 2e-4, 1.7e-05]
    assert scan(root).items != scan(root, distortion_model="none").items
    assert "no camera cam1; set own.camera to one of cam0" in refusal(root, camera="cam1")


def test_a_list_may_have_further_columns_and_decimals_that_lose_nothing(tmp_path):
    root = write_euroc(tmp_path, take(3))
    clean = scan(root).items
    edit(root / "mav0" / "cam0" / "data.csv", ".png", ".png,12.5")
    edit(root / "mav0" / "cam0" / "data.csv", "100060000000", "1.00060000000e+11")
    assert scan(root).items == clean


def test_a_marker_has_its_own_place_on_the_body(tmp_path):
    expected = column(scan(write_euroc(tmp_path / "plain", take(3))), "true_pose")
    sensors = write_euroc(tmp_path / "marked", take(3), MOUNT @ MOUNT) / "mav0"
    edit(
        sensors / "cam0" / "sensor.yaml", *(str(m.ravel().tolist()) for m in (MOUNT @ MOUNT, MOUNT))
    )
    (sensors / "state_groundtruth_estimate0").rename(sensors / "vicon0")
    marker = np.linalg.inv(MOUNT).ravel().tolist()
    write_text(sensors / "vicon0" / "sensor.yaml", [f"T_BS: {{data: {marker}}}"])
    assert np.allclose(column(scan(sensors), "true_pose"), expected)


def test_tum_vi_has_a_camchain_a_fisheye_and_16_bits(tmp_path):
    own = replace(take(3), frames=[each[..., 1] * np.uint16(257) for each in take(3).frames])
    root = write_euroc(tmp_path, own)
    expected = column(scan(root), "true_pose")
    (root / "mav0" / "cam0" / "sensor.yaml").unlink()
    (root / "mav0" / "state_groundtruth_estimate0").rename(root / "mav0" / "mocap0")
    chain = [
        f"cam0:\n  T_cam_imu: {np.linalg.inv(MOUNT).tolist()}\n  camera_model: pinhole",
        f"  intrinsics: {list(CAMERA)}\n  resolution: [192, 144]",
        "  distortion_model: equidistant\n  distortion_coeffs: [0, 0, 0, 0]",
    ]
    write_text(root / "dso" / "camchain.yaml", chain)
    assert sequence(root)["distortion_model"] == "equidistant"
    assert np.allclose(column(scan(root), "true_pose"), expected)
    assert_shows(images(scan(root))[1], own.frames[1])


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("sensor.yaml", "pinhole", "omni", "has the camera model 'omni', not pinhole"),
        ("sensor.yaml", "radial-tangential", "fov", "the distortion model 'fov'"),
        ("sensor.yaml", "[0, 0, 0, 0]", "[1, 0, 0]", "3 coefficients"),
        ("sensor.yaml", "[192, 144]", "[200, 150]", "which are for 200x150"),
        ("sensor.yaml", "intrinsics", "intrinsix", "no entry 'intrinsics'"),
        ("sensor.yaml", "[192, 144]", "[192, 144", "is not valid YAML"),
        ("sensor.yaml", "0.0, 1.0]", "0.0, 2.0]", "T_BS is no rotation"),
        ("data.csv", "100060000000", "1.0006E+11", "whole nanoseconds"),
    ],
)
def test_a_bad_euroc_file_gets_one_sentence(tmp_path, file, old, new, cause):
    root = write_euroc(tmp_path, take(3))
    edit(root / "mav0" / "cam0" / file, old, new)
    assert cause in refusal(root)


def test_an_unknown_camera_model_can_be_replaced_or_done_without(tmp_path):
    root = write_euroc(tmp_path, take(3), model="ds")
    assert "fx" not in sequence(root, calibration="none")
    camera = dict(zip(("fx", "fy", "cx", "cy"), CAMERA, strict=True))
    assert "camera model 'ds'" in refusal(root, **camera)
    row = sequence(root, **camera, distortion_model="equidistant", distortion="0.1, 0, 0, 0")
    assert row["distortion"] == [0.1, 0, 0, 0]
    fx, fy, cx, cy = CAMERA
    lines = [
        "image_width: 192\nimage_height: 144\ndistortion_model: plumb_bob",
        f"camera_matrix: {{rows: 3, cols: 3, data: [{fx}, 0, {cx}, 0, {fy}, {cy}, 0, 0, 1]}}",
        "distortion_coefficients: {rows: 1, cols: 5, data: [0.1, 0, 0, 0, 0.2]}",
    ]
    row = sequence(root, calibration=write_text(tmp_path / "ost.yaml", lines))
    assert (row["cy"], row["distortion"]) == (cy, [0.1, 0, 0, 0, 0.2])


def test_kitti_counts_its_times_and_poses(tmp_path):
    root = write_kitti(tmp_path, take(3))
    folder, poses = root / "sequences" / "slide", root / "poses" / "slide.txt"
    assert scan(folder).items == scan(root).items
    write_text(poses, poses.read_text(encoding="utf-8").splitlines()[:2])
    assert "has 2 poses without times for 3 frames" in refusal(root)
    poses.unlink()
    assert sequence(root)["n_posed"] == 0
    (folder / "image_1" / "000001.png").unlink()
    assert "has 3 times for the 2 images" in refusal(root)


def test_the_real_kitti_sample(samples):
    scanned = scan(samples / "kitti")
    row, truth = sequence(samples / "kitti"), np.loadtxt(samples / "kitti" / "poses" / "seq1.txt")
    assert (row["fx"], row["cx"], row["cy"]) == (707.0912, 601.8873, 183.1104)
    assert column(scanned, "timestamp") == pytest.approx(np.arange(15) / 10)
    assert np.allclose(np.array(column(scanned, "true_pose"))[:, :3], truth[:, 3::4])


@pytest.mark.parametrize(
    ("names", "options", "times"),
    [
        (["f2", "f10", "f6"], {"fps": 10}, [0, 0.1, 0.2]),
        (["1", "2", "4"], {"start_s": 7}, [7, 7 + 1 / 30, 7.1]),
        (["f1.0009", "f1.0010", "f1.0012", "f1.0013"], {"fps": 10}, [0, 0.1, 0.3, 0.4]),
        (["f1.033", "f1.067"], {}, [1.033, 1.067]),
        (["9.5", "9.25", "10.0"], {}, [9.25, 9.5, 10]),
        (
            ["1403715273262142976", "1403715273312143104"],
            {},
            [1403715273.262143, 1403715273.312143],
        ),
    ],
)
def test_frames_get_their_order_and_times_from_their_names(tmp_path, names, options, times):
    scanned = scan(named(tmp_path, *names), **options)
    assert column(scanned, "timestamp") == pytest.approx(times, abs=1e-6, rel=0)
    assert column(scanned, "frame_name") == sorted(names, key=lambda n: float(n.lstrip("f")))


def test_a_folder_of_frames_swallows_nothing_silently(tmp_path, capsys):
    pairs = tmp_path / "pairs"
    named(pairs / "blurry_imgs", "1", "2", "3"), named(pairs / "clean", "1", "2", "3")
    write_video(pairs / "preview.mkv", [GREY] * 2, [0, 40], pixels="gray16le")
    assert "holds no pairs" in refusal(pairs)
    assert "holds no pairs" in refusal(named(tmp_path / "outputs", "a-1", "a-2", "b-1"))
    named(tmp_path / "set" / "gt", "1", "2")
    assert "one side of a set of pairs" in refusal(named(tmp_path / "set" / "blur", "1", "2"))
    assert scan(pairs / "clean").layout == "folder of frames"
    assert "are taken as one recording's blurred frames" in capsys.readouterr().err
    assert sorted(scan(pairs, fps=10).items) == ["blurry_imgs", "clean"]
    scanned = scan(tmp_path / "set" / "blur", reference=tmp_path / "set" / "gt")
    assert_shows(images(scanned, "reference")[1], GREY + 1)


def test_poses_of_each_form_can_be_given_for_plain_frames(tmp_path):
    own, folder = take(3), write_frames(tmp_path / "frames", take(3).frames)
    late = replace(own, truth=own.truth + np.eye(8)[0] * 1.4e9)
    euroc = write_euroc(tmp_path, late, np.eye(4)) / "mav0" / "state_groundtruth_estimate0"
    files = {
        write_text(tmp_path / "poses.txt", own.truth.tolist()): 100,
        write_kitti(tmp_path, own, baseline_m=0) / "poses" / "slide.txt": 0,
        euroc / "data.csv": 1.4e9 + 100,
    }
    for file, start_s in files.items():
        poses = column(scan(folder, poses=file, fps=1 / 0.06, start_s=start_s), "true_pose")
        assert np.allclose(poses, own.truth[5:18:6, 1:], atol=1e-5)
    assert "hardly overlap" in refusal(folder, poses=tmp_path / "poses.txt")
