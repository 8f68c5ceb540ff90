"""`layout=euroc`: both cameras and the IMU, read here as Kimera-VIO and ORB-SLAM3 read them."""

import json
import shutil
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

import dbcli
from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex
from dbcli.ingest.readers import scan_rigs
from dbcli.ingest.recordings.footage import Query
from dbcli.ingest.trajectories import read_run
from dbcli.manifests.data import DataOptions
from tests.helpers.recordings import (
    CAMERA,
    MOUNT,
    NAME,
    Bag,
    take,
    write_euroc,
    write_frames,
    write_kitti,
    write_text,
    write_tum,
)
from tests.helpers.sequences import compute
from tests.helpers.support import cli, query
from tests.helpers.trackers.given import tracking_study

#: No float holds it.
START_NS = 1403715273262142977
BESIDE = np.eye(4) + np.eye(4, k=3) * 0.11
IMU = b"#timestamp [ns],wx,wy,wz,ax,ay,az \xb5\r\n" + b"".join(
    b"%d,0.10,0,0,9.81,0,0\r\n" % (START_NS + 5_000_000 * n) for n in range(80)
)
#: It keeps what it is given, and answers with the body's poses, as ORB-SLAM3 writes them.
SLAM = """
import shutil, sys, uuid
sequence, trajectory, kept, method, run, poses = sys.argv[1:]
shutil.copytree(sequence, f"{kept}/{method}-{run}-{uuid.uuid4().hex}")
shutil.copy(poses, trajectory)
"""


def dated():
    own = take()
    stamps = [stamp - own.stamps[0] + START_NS for stamp in own.stamps]
    truth = own.truth + np.eye(8)[0] * (START_NS - own.stamps[0]) / 1e9
    return replace(own, stamps=stamps, truth=truth)


def right_of(frames):
    return [np.roll(frame, -3, axis=1) for frame in frames]


def write_stereo(root, dropped=()):
    own = dated()
    kept = [n for n in range(len(own.stamps)) if n not in dropped]
    frames = right_of([own.frames[n] for n in kept])
    right = replace(own, stamps=[own.stamps[n] for n in kept], frames=frames)
    other = write_euroc(root / "right", right, MOUNT @ BESIDE)
    sensors = write_euroc(root, own) / "mav0"
    (other / "mav0" / "cam0").rename(sensors / "cam1")
    shutil.rmtree(root / "right")
    (sensors / "imu0").mkdir()
    (sensors / "imu0" / "data.csv").write_bytes(IMU)
    return sensors


def rig_of(path, **options):
    [row] = scan_rigs(path, [NAME], Query("d", DataOptions(**options), FileIndex()))
    return row, json.loads(row["files"])


def sensor(text):
    """Kimera reads these files with OpenCV."""
    file = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)

    def numbers(node):
        return [node.at(n).real() for n in range(node.size())]

    lists = "intrinsics", "resolution", "distortion_coefficients"
    values = {key: numbers(file.getNode(key)) for key in lists}
    if not (mount := file.getNode("T_BS")).empty():
        values["T_BS"] = np.reshape(numbers(mount.getNode("data")), (4, 4))
    return values | {"rate_hz": file.getNode("rate_hz").real()}


def files_of(folder):
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*.*")}


def test_a_command_gets_both_cameras_restored_and_the_rest_untouched(tmp_path, unanalysed, capsys):
    own, sensors = dated(), write_stereo(tmp_path / "data", dropped=[2])
    stamps = [stamp for n, stamp in enumerate(own.stamps) if n != 2]
    # The ground truth is a marker's, and the tracker's poses are the IMU's.
    marker = np.eye(4) + np.eye(4, k=3) * 0.3
    truth = write_euroc(tmp_path / "marked", own, np.linalg.inv(marker) @ MOUNT) / "mav0"
    shutil.rmtree(sensors / "state_groundtruth_estimate0")
    (truth / "state_groundtruth_estimate0").rename(sensors / "vicon0")
    write_text(sensors / "vicon0" / "sensor.yaml", [f"T_BS: {marker.tolist()}"])
    rows = own.on_a_body(MOUNT).truth.tolist()
    poses = write_text(tmp_path / "f.txt", [(f"{t * 1e9:.6f}", *pose) for t, *pose in rows])
    (script := tmp_path / "slam.py").write_text(SLAM)
    (kept := tmp_path / "kept").mkdir()
    command = [sys.executable, "-S", script, "{sequence}", "{trajectory}", kept]
    (video := tmp_path / "video.py").write_text(
        "def dim(frames):\n    yield from (frame * 0.8 for frame in frames)\n"
    )
    saved = write_frames(tmp_path / "saved" / NAME, [f // 4 * 3 + 20 for f in own.frames]).parent
    warehouse = tmp_path / "w"
    summary = dbcli.run(
        warehouse=warehouse,
        study=tracking_study(tmp_path, runs=2),
        data={"d": tmp_path / "data"},
        methods={"dim": f"{video}:dim", "saved": saved},
        trackers={"t": [*command, "{method}", "{run}", poses]},
        tracker_options={"t": {"layout": "euroc"}},
        workers=0,
    )
    said = capsys.readouterr().err.partition("Computing...")[0]
    assert not summary.failures
    assert "without 1 frame that one camera lacks" in said
    assert "t is not run on saved" in said
    runs = query(warehouse, "from tracker_runs order by method, run")
    assert [(run["method"], run["lost"]) for run in runs] == [("blur", False)] * 2 + [
        ("dim", False)
    ] * 2
    assert max(run["ate_rmse_m"] + run["rpe_translation_m"] for run in runs) < 1e-6
    assert not query(warehouse, "from check_runs_alike")

    exported = cli(
        "export", "frames", "--layout=euroc", "--warehouse", warehouse, "--out", tmp_path
    )
    assert "saved has no frames of the second camera" in exported.stderr
    noises = set()
    for folder in kept.iterdir():
        method, run, _ = folder.name.split("-")
        files = files_of(folder)
        assert files == files_of(tmp_path / "d" / NAME / method / run)
        assert files.pop("times.txt").decode().split() == list(map(str, stamps))
        assert files.pop("mav0/imu0/data.csv") == IMU
        assert sensor(files.pop("mav0/imu0/sensor.yaml").decode())["rate_hz"] == 200
        for camera, frames in {"cam0": own.frames, "cam1": right_of(own.frames)}.items():
            original = (sensors / camera / "sensor.yaml").read_bytes()
            assert files.pop(f"mav0/{camera}/sensor.yaml") == original
            lines = files.pop(f"mav0/{camera}/data.csv").decode().splitlines()
            assert lines == ["#timestamp [ns],filename", *(f"{ns},{ns}.png" for ns in stamps)]
            for stamp in stamps:
                png = np.frombuffer(files.pop(f"mav0/{camera}/data/{stamp}.png"), np.uint8)
                frame = frames[own.stamps.index(stamp)] * np.float32(0.8 if method == "dim" else 1)
                noise = cv2.imdecode(png, -1) - cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
                assert 1 <= abs(noise).max() < 1.51
                noises.add((method, np.rint(noise[:2]).tobytes()))
        assert not files
    assert len(noises) == 2 * 2 * 2 * len(stamps)

    shutil.copy(poses, tmp_path / "d" / NAME / "blur" / "1.txt")
    elsewhere = f"--trajectories=f={tmp_path / 'd'}", "--tracker-option=f.layout=euroc"
    said = compute(warehouse, "--study=quick", *elsewhere, "--tracker-option=t.layout=tum").stderr
    assert "passed over" not in said
    assert len(list(kept.glob("*/rgb.txt"))) == 6
    [run] = query(warehouse, "from tracker_runs where tracker = 'f'")
    assert run["ate_rmse_m"] < 1e-6
    cli("export", "trajectory", "--warehouse", warehouse, "--out", tmp_path, "--tracker=f")
    for name in ("groundtruth_body.txt", "blur@1.txt"):
        assert np.allclose(
            np.loadtxt(tmp_path / "d" / NAME / "f" / name)[:, 1:4], np.array(rows)[:, 1:4]
        )
    (sensors / "imu0" / "data.csv").write_bytes(IMU[:-40])
    assert "data.csv changed" in cli("status", "--warehouse", warehouse).output


def test_tum_vi_gets_sensor_files_from_its_camchain(tmp_path):
    sensors = write_stereo(tmp_path)
    lens = [1e-05, 0.2, -0.3, 0.04]
    chain = {
        camera: {
            "T_cam_imu": np.linalg.inv(mount).tolist(),
            "intrinsics": [fx, *CAMERA[1:]],
            "distortion_model": "equidistant",
            "distortion_coeffs": lens,
        }
        for camera, mount, fx in [("cam0", MOUNT, 150), ("cam1", MOUNT @ BESIDE, 151)]
    }
    for camera in chain:
        (sensors / camera / "sensor.yaml").unlink()
    write_text(sensors.parent / "dso" / "camchain.yaml", [json.dumps(chain)])
    row, files = rig_of(tmp_path)
    right = sensor(files["cam1/sensor.yaml"])
    assert (right["intrinsics"][0], right["distortion_coefficients"]) == (151, lens)
    assert "distortion_model: equidistant" in files["cam1/sensor.yaml"]
    assert np.allclose(right["T_BS"], MOUNT @ BESIDE)
    assert np.array_equal(sensor(files["imu0/sensor.yaml"])["T_BS"], np.eye(4))
    assert (row["lacks"], row["stamps_ns"]) == ([], dated().stamps)
    assert rig_of(tmp_path, second_camera="none")[0]["lacks"] == ["second camera"]
    with pytest.raises(UserError, match="one of cam1, none"):
        rig_of(tmp_path, second_camera="cam2")


def test_kitti_has_a_baseline_and_no_imu(tmp_path):
    write_kitti(tmp_path, own := take(), baseline_m=0.54)
    write_frames(tmp_path / "sequences" / NAME / "image_0", own.frames)
    row, files = rig_of(tmp_path)
    assert (row["lacks"], row["stamps_ns"]) == (["IMU"], own.stamps)
    assert files.keys() == {"cam0/sensor.yaml", "cam1/sensor.yaml"}
    right = sensor(files["cam1/sensor.yaml"])
    assert right["T_BS"][:3, 3] == pytest.approx([0.54, 0, 0])
    assert (right["intrinsics"], right["rate_hz"]) == (list(CAMERA), 17)
    assert right["resolution"] == list(own.frames[0].shape[1::-1])


def test_one_camera_alone_is_named_as_such(tmp_path):
    assert rig_of(write_tum(tmp_path, take()))[0]["lacks"] == ["second camera", "IMU"]


def write_rig_bag(path, lag_ns=0, turn=0.1, static=True):
    own, bag = dated(), Bag(path)
    for side, lag in {"left": 0, "right": lag_ns}.items():
        for stamp, frame in zip(own.stamps, own.frames, strict=True):
            bag.image(f"/{side}/image_raw", stamp + lag, frame, "rgb8", frame=side)
        bag.camera(f"/{side}/camera_info", START_NS, own.frames[0].shape)
    if static:
        bag.static(START_NS, "imu", "left", MOUNT)
        bag.static(START_NS, "left", "right", BESIDE)
    for n in range(3):
        spread, facing = np.zeros(9), bag.new("geometry_msgs/Quaternion", 0, 0, 0, 1)
        turning, pushed = (bag.new("geometry_msgs/Vector3", x, 0, 0) for x in (turn, 9.81))
        values = facing, spread, turning, spread, pushed, spread
        bag.add("/imu", START_NS + n * 5_000_000, "sensor_msgs/Imu", *values, frame="imu")
    return bag.write()


@pytest.mark.parametrize("suffix", [".bag", ".mcap"])
def test_a_bag_gives_its_right_camera_and_its_imu(tmp_path, suffix):
    row, files = rig_of(write_rig_bag(tmp_path / f"{NAME}{suffix}", 1000), topic="/left/image_raw")
    assert (row["lacks"], row["stamps_ns"]) == ([], dated().stamps)
    assert [each.split()[-1] for each in row["second_locators"]] == ["/right/image_raw"] * 6
    header, *lines = files["imu0/data.csv"].splitlines()
    assert header.startswith("#timestamp [ns],w_RS_S_x [rad s^-1],")
    assert lines == [f"{START_NS + n * 5_000_000},0.1,0.0,0.0,9.81,0.0,0.0" for n in range(3)]
    assert np.allclose(sensor(files["cam0/sensor.yaml"])["T_BS"], MOUNT)
    assert np.allclose(sensor(files["cam1/sensor.yaml"])["T_BS"], MOUNT @ BESIDE)


def test_what_a_bag_does_not_say_is_left_out_until_a_camchain_says_it(tmp_path):
    bag = write_rig_bag(tmp_path / f"{NAME}.bag", static=False)
    row, files = rig_of(bag, topic="/left/image_raw")
    assert row["lacks"] == ["calibration of the second camera", "pose of the camera on the IMU"]
    assert "T_BS" not in files["cam1/sensor.yaml"] + files["imu0/sensor.yaml"]
    chain = {name: {"intrinsics": list(CAMERA)} for name in ("cam0", "cam1")}
    chain["cam1"]["T_cn_cnm1"] = np.linalg.inv(BESIDE).tolist()
    file = write_text(tmp_path / "camchain.yaml", [json.dumps(chain)])
    _, files = rig_of(bag, topic="/left/image_raw", calibration=str(file))
    assert np.allclose(sensor(files["cam1/sensor.yaml"])["T_BS"], BESIDE)


@pytest.mark.parametrize(
    ("fault", "words"),
    [({"lag_ns": 30_000_000}, "only 0 of 6"), ({"turn": 0}, "lacks the angular")],
)
def test_cameras_out_of_step_and_half_an_imu_are_refused(tmp_path, fault, words):
    with pytest.raises(UserError, match=words):
        rig_of(write_rig_bag(tmp_path / f"{NAME}.bag", **fault), topic="/left/image_raw")


@pytest.mark.parametrize("start_ns", [0, START_NS])
@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{ns}.000000 {x} 2 3 0 0.6 0 0.8"),
        (
            "#timestamp,x,y,z,qw,qx,qy,qz,vx,vy,vz,bgx,bgy,bgz,bax,bay,baz",
            "{ns},{x},2,3,0.8,0,0.6,0" + ",0" * 9,
        ),
        (
            "# timestamp(s) tx ty tz qx qy qz qw Pr11 Pr12 Pr13 Pr22 Pr23 Pr33 Pt11 Pt12 Pt13 Pt22 "
            "Pt23 Pt33",
            "{s:.5f} {x} 2 3 0 0.6 0 0.8" + " 0.001" * 12,
        ),
    ],
    ids=["ORB-SLAM3", "Kimera-VIO", "OpenVINS"],
)
def test_what_such_systems_write_is_read_back(tmp_path, header, line, start_ns):
    stamps = [start_ns + n * 50_000_000 for n in range(4)]
    lines = [line.format(ns=ns, s=ns / 1e9, x=x) for x, ns in enumerate(stamps)]
    times = np.array(stamps) / 1e9
    poses = read_run(write_text(tmp_path / "run.txt", [header, *lines]), times).poses
    assert poses[:, 0] == pytest.approx(times, abs=1e-5, rel=0)
    assert np.allclose(poses[:, 1:], [[x, 2, 3, 0, 0.6, 0, 0.8] for x in range(4)])
