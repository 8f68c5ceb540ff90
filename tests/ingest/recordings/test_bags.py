import sys

import cv2
import numpy as np
import pytest

from dbcli.ingest.containers import bag as bags
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.images import encode_png
from tests.helpers.recordings import MOUNT, Bag, take, write_bag, write_text
from tests.ingest.recordings.support import assert_shows, column, images, refusal, scan

KINDS = ["a.bag", "a.mcap", "a"]
START = 1_700_000_000_123_456_789
RNG = np.random.default_rng(0)
RGB, DEEP = (RNG.integers(0, np.iinfo(kind).max, (32, 36, 3), kind) for kind in ("u1", "u2"))


def numbered(number):
    return np.full((32, 32), number, np.uint8)


def with_frames(path, stamps=(START, START + 10**8), topic="/cam/image_raw", logged=None):
    bag = Bag(path)
    for number, stamp in enumerate(stamps):
        bag.image(topic, stamp, numbered(number), "mono8", logged=logged and logged[number])
    return bag


def shown(scanned):
    return [int(image.values()[0, 0]) for image in images(scanned)]


def test_each_encoding_gives_its_pixels(tmp_path):
    opaque = np.dstack([RGB, np.full((32, 36), 255, np.uint8)])
    raw = {
        "rgb8": (RGB, RGB),
        "bgr8": (RGB[..., ::-1], RGB),
        "rgba8": (opaque, RGB),
        "bgra8": (opaque[..., [2, 1, 0, 3]], RGB),
        "mono8": (RGB[..., 0], RGB[..., 0]),
        "mono16": (DEEP[..., 0].astype(">u2"), DEEP[..., 0]),
        "bgr16": (DEEP[..., ::-1], DEEP),
        "yuv422": (np.tile(np.uint8([128, 235]), (32, 36, 1)), np.full((32, 36), 255, np.uint8)),
        "yuyv": (np.tile(np.uint8([16, 128]), (32, 36, 1)), np.zeros((32, 36), np.uint8)),
    }
    for order in ("rggb", "bggr", "gbrg", "grbg"):
        cell = np.uint8([{"r": 200, "g": 90, "b": 10}[each] for each in order]).reshape(2, 2)
        raw[f"bayer_{order}8"] = (
            np.tile(cell, (16, 18)),
            np.tile(np.uint8([200, 90, 10]), (32, 36, 1)),
        )
    compressed = {
        "png": (RGB, RGB),
        "rgb8; png compressed bgr8": (RGB, RGB),
        "rgb8; png compressed rgb8": (RGB[..., ::-1], RGB),
        "mono16; png compressed": (DEEP[..., 0], DEEP[..., 0]),
    }
    bag = Bag(tmp_path / "a.bag")
    for number, (encoding, (values, _)) in enumerate(raw.items()):
        bag.image("/raw", START + number * 10**8, values, encoding, padding=4 * (number % 2))
    for number, (form, (values, _)) in enumerate(compressed.items()):
        bag.compressed("/small", START + number * 10**8, encode_png(values), form)
    jpeg = cv2.imencode(".jpg", RGB)[1]
    bag.compressed("/small", START + 10**9, jpeg.tobytes(), "bgr8; jpeg compressed bgr8")
    compressed["jpeg"] = None, cv2.imdecode(jpeg, cv2.IMREAD_COLOR)[..., ::-1]
    path = bag.write()
    for topic, cases in {"/raw": raw, "small": compressed}.items():
        for image, (_, values) in zip(images(scan(path, topic=topic)), cases.values(), strict=True):
            assert_shows(image, values)


@pytest.mark.parametrize(
    "form", ["16UC1", "32FC1", "16UC1; compressedDepth", "32FC1; compressedDepth"]
)
def test_depth_is_read_in_metres(tmp_path, form):
    metres, bag = np.tile([0, 1.25, 2.0, 4.0], (32, 8)), with_frames(tmp_path / "a.bag")
    values = {
        "16UC1": np.uint16(metres * 1000),
        "32FC1": np.float32(np.where(metres, metres, np.nan)),
        "16UC1; compressedDepth": np.uint16(metres * 1000),
        "32FC1; compressedDepth": np.uint16(np.tile([0, 790, 490, 240], (32, 8))),
    }[form]
    for stamp in (START, START + 10**8):
        if ";" in form:
            content = np.float32([0, 1000, -10]).tobytes() + encode_png(values)
            bag.compressed("/depth/image/compressedDepth", stamp, content, form)
        else:
            bag.image("/depth/image", stamp, values, form)
    scanned = scan(bag.write())
    [scale] = column(scanned, "depth_scale", "sequences")
    assert np.array_equal(DepthFile(images(scanned, "depth")[0], scale).read(), metres)


@pytest.mark.parametrize("name", KINDS)
def test_frames_keep_the_order_and_identity_of_their_header_stamps(tmp_path, name):
    """The second and third are one float apart at most, and three were logged at one time."""
    stamps = [START + each for each in (4 * 10**8, 10**8 + 1, 10**8, 0, 3 * 10**9)]
    logged = [START + each * 10**9 for each in (1, 2, 2, 2, 4)]
    scanned = scan(with_frames(tmp_path / name, stamps, logged=logged).write())
    assert shown(scanned) == [3, 2, 1, 0, 4]
    times = column(scanned, "timestamp")
    assert (np.diff(times) > 0).all()
    assert times[0] == float("1700000000.123456789")


def test_without_header_stamps_the_times_of_logging_count(tmp_path):
    logged = [10**9, 2 * 10**9, 3 * 10**9]
    scanned = scan(with_frames(tmp_path / "a.bag", [0, 0, 0], logged=logged).write())
    assert (shown(scanned), column(scanned, "timestamp")) == ([0, 1, 2], [1, 2, 3])


def test_a_run_of_frames_is_looked_up_once(tmp_path, monkeypatch):
    frames = images(
        scan(with_frames(tmp_path / "a.bag", range(START, START + 10**9, 10**8)).write())
    )
    starts, real = [], bags._messages
    monkeypatch.setattr(
        bags, "_messages", lambda *a, start: starts.append(start) or real(*a, start)
    )
    assert [int(frame.values()[0, 0]) for frame in frames[4:]] == [*range(4, 10)]
    assert len(starts) == 1


def test_a_topic_is_taken_unasked_only_if_it_is_the_only_one(tmp_path):
    bag = with_frames(tmp_path / "a.bag", topic="/left/image_raw")
    bag.messages += with_frames(bag.path, (START + 10**8, START), "/right/image_raw").messages
    bag.camera("/left/camera_info", START, (32, 32), "double_sphere")
    path = bag.write()
    assert "2 image topics (/left/image_raw, /right/image_raw); choose one" in refusal(path)
    assert refusal(path, topic="/left") == (
        f"{path} has no image topic /left; choose from /left/image_raw, /right/image_raw."
    )
    assert "has no pose topic /gt" in refusal(path, topic="right/image_raw", pose_topic="/gt")
    scanned = scan(path, topic="/right/image_raw")
    assert (shown(scanned), column(scanned, "fx", "sequences")) == ([1, 0], [None])
    assert "the distortion model 'double_sphere'" in refusal(path, topic="/left/image_raw")
    both = scan(path, reference_topic="/right/image_raw", calibration="none")
    assert [int(image.values()[0, 0]) for image in images(both, "reference")] == [1, 0]


def test_odometry_and_unregistered_depth_are_taken_only_when_asked_for(tmp_path, capsys):
    own, bag = take(), Bag(tmp_path / "a.bag")
    for stamp, frame, depth in zip(own.stamps[:2], own.frames, own.depths, strict=False):
        bag.image("/cam/image_rect", stamp, frame, "rgb8")
        bag.image("/depth/image", stamp, depth, "16UC1", frame="infrared")
    bag.camera("/cam/camera_info", own.stamps[0], depth.shape, distortion=(0.1, 0, 0, 0, 0))
    bag.poses("/odom", own.truth)
    [row] = scan(path := bag.write()).tables["sequences"]
    assert (row["n_posed"], row.get("depth_scale"), row.get("distortion")) == (0, None, None)
    said = capsys.readouterr().err
    assert "one of /odom, add --data-option own.pose_topic=NAME" in said
    assert "own.depth_topic=NAME" in said
    assert scan(path, pose_topic="/odom", depth_topic="/depth/image").kind == "rgbd"


def test_odometry_and_stamped_poses_are_read_and_lost_ones_are_gaps(tmp_path):
    bag = with_frames(tmp_path / "a.mcap")
    still = bag.new("geometry_msgs/Vector3", 0, 0, 0)
    twist = bag.new("geometry_msgs/Twist", still, still)
    twist = bag.new("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
    for step, w in enumerate([1, 0, 1]):
        turn, stamp = bag.new("geometry_msgs/Quaternion", 0, 0, 0, w), START + step * 5 * 10**7
        pose = bag.new("geometry_msgs/Pose", bag.new("geometry_msgs/Point", step, 2, 3), turn)
        bag.add("/pose", stamp, "geometry_msgs/PoseStamped", pose)
        pose = bag.new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        bag.add("/odom", stamp, "nav_msgs/Odometry", "body", pose, twist)
    bag.static(START, "body", "optical", MOUNT)
    path = bag.write()
    assert bags.read_poses(path, "/pose")[:, 1] == pytest.approx([0, np.nan, 2], nan_ok=True)
    assert column(scan(path, pose_topic="/pose"), "true_pose")[1] == pytest.approx(
        [2, 2, 3, 0, 0, 0, 1]
    )
    assert column(scan(path, pose_topic="/odom"), "true_pose")[1][:3] == pytest.approx(
        [2.1, 1.8, 3.05]
    )


@pytest.mark.parametrize("name", ["a.bag", "a.mcap"])
def test_a_link_of_tf_is_the_ground_truth_only_where_it_is_named(tmp_path, name):
    bag = with_frames(tmp_path / name)
    for step in range(3):
        stamp = START + step * 5 * 10**7
        links = [
            bag.new(
                "geometry_msgs/TransformStamped",
                *(bag.header(stamp, parent), child, bag.transform([x, 2, 3, 0, 0, 0, 1])),
            )
            for parent, child, x in (("/vicon", "body", step), ("body", "wheel", 9))
        ]
        bag.messages.append((stamp, "/tf", bag.new("tf2_msgs/TFMessage", links)))
    bag.static(START, "body", "optical", MOUNT)
    path = bag.write()
    assert column(scan(path), "true_pose")[1] is None
    poses = column(scan(path, pose_topic="/tf:vicon.body"), "true_pose")
    assert poses[1][:3] == pytest.approx([2.1, 1.8, 3.05])


def test_the_parts_of_a_split_bag_are_one_recording(tmp_path):
    for name, start_ms in {"run_9": 0, "run_10": 200, "run_11": 9000}.items():
        stamps = [START + (start_ms + ms) * 10**6 for ms in (0, 100)]
        with_frames(tmp_path / f"{name}.bag", stamps).write()
    rows = scan(tmp_path).tables["sequences"]
    assert [(row["item_id"], row["n_frames"]) for row in rows] == [("run", 4), ("run_11", 2)]


@pytest.mark.parametrize("prefix", ["", "run_"])
def test_parts_that_each_bear_their_own_date_are_joined_take_by_take(tmp_path, prefix):
    parts = {"01-10-00-00_0": 0, "01-10-05-00_1": 200, "02-10-00-00_0": 9000, "02-10-05-00_1": 9200}
    for name, start_ms in parts.items():
        stamps = [START + (start_ms + ms) * 10**6 for ms in (0, 100)]
        with_frames(tmp_path / f"{prefix}2024-03-{name}.bag", stamps).write()
    rows = scan(tmp_path).tables["sequences"]
    assert {row["item_id"]: row["n_frames"] for row in rows} == {
        f"{prefix}2024-03-0{day}-10-00-00": 4 for day in (1, 2)
    }


def test_a_calibration_file_gives_the_camera_of_the_chosen_topic(tmp_path):
    def camera(topic, lines, **options):
        (bag := tmp_path / "a.bag").unlink(missing_ok=True)
        file = write_text(tmp_path / "camera.yaml", lines)
        scanned = scan(with_frames(bag, topic=topic).write(), calibration=file, **options)
        return [column(scanned, name, "sequences")[0] for name in ("fx", "distortion")]

    chain = [
        f"cam{n}: {{intrinsics: [{30 + n}, 30, 16, 16], rostopic: /{side}/image_raw}}"
        for n, side in enumerate(["left", "right"])
    ]
    assert camera("/right/image_raw", chain) == [31, None]
    assert camera("/right/image_raw", chain, camera="cam0") == [30, None]
    ros = [
        "image_width: 32\nimage_height: 32",
        "camera_matrix: {data: [30, 0, 16, 0, 30, 16, 0, 0, 1]}",
        "distortion_coefficients: {data: [-0.3, 0, 0, 0, 0]}",
        "projection_matrix: {data: [25, 0, 16, 0, 0, 25, 16, 0, 0, 0, 1, 0]}",
    ]
    assert camera("/cam/image_raw", ros) == [30, [-0.3, 0, 0, 0]]
    assert camera("/cam/image_rect_color", ros) == [25, None]


@pytest.mark.parametrize("name", KINDS)
def test_a_truncated_bag_gets_one_sentence(tmp_path, name):
    path = write_bag(tmp_path / name, take(), depth=False)
    file = next(path.glob("*.db3")) if path.is_dir() else path
    content = file.read_bytes()
    for share in (0, 0.5, 0.95):
        file.write_bytes(content[: int(share * len(content))])
        assert refusal(path).startswith(f"{path} cannot be read as a bag (")


def test_what_cannot_be_decoded_gets_one_sentence(tmp_path, monkeypatch):
    bag = Bag(tmp_path / "a.bag")
    bag.image("/nv", START, numbered(0), "nv21")
    bag.compressed("/stream", START, b"\0\0\0\1" * 9, "h264")
    path = bag.write()
    assert "has the encoding 'nv21'" in refusal(path, topic="/nv")
    assert "compressed as 'h264'" in refusal(path, topic="/stream")
    monkeypatch.setitem(sys.modules, "rosbags.rosbag1", None)
    assert 'pip install ".[ros]"' in refusal(path)
