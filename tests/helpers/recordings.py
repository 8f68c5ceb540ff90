"""One small recording, written without loss in each format that is read."""

import shutil
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from dbcli.ingest.images import encode_png
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.support import write_image

CAMERA = tuple(OPTIONS[key] for key in ("fx", "fy", "cx", "cy"))
NAME = "slide"


@dataclass(frozen=True)
class Take:
    #: Whole nanoseconds.
    stamps: list
    frames: list
    #: In fifths of a millimetre.
    depths: list
    #: Rows of a time in seconds and the camera's pose.
    truth: np.ndarray

    @property
    def times(self):
        return [stamp / 10**9 for stamp in self.stamps]

    def on_a_body(self, mount):
        """With the poses of a body on which the camera has this pose."""
        poses = rows_of(matrices_of(self.truth[:, 1:]) @ np.linalg.inv(mount))
        return replace(self, truth=np.column_stack([self.truth[:, 0], poses]))


def matrices_of(rows):
    matrices = np.tile(np.eye(4), (len(rows), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(np.array(rows)[:, 3:]).as_matrix()
    matrices[:, :3, 3] = np.array(rows)[:, :3]
    return matrices


def rows_of(matrices):
    return np.c_[matrices[:, :3, 3], Rotation.from_matrix(matrices[:, :3, :3]).as_quat()]


MOUNT = matrices_of([[0.1, -0.2, 0.05, -0.5, 0.5, -0.5, 0.5]])[0]


@cache
def take(frames=6, shot=NAME):
    """The demo's sequence, 60 ms a frame from 100 s on."""
    with TemporaryDirectory() as root:
        folder = write_sequences(Path(root), [shot], frames) / shot
        rgb, depth = (
            [cv2.imread(str(file), -1) for file in sorted((folder / kind).iterdir())]
            for kind in ("rgb", "depth")
        )
        truth = np.loadtxt(folder / "groundtruth.txt")
    stamps = [10**11 + 60_000_000 * number for number in range(frames)]
    return Take(stamps, [each[..., ::-1].copy() for each in rgb], depth, truth)


def write_text(path, lines, separator=" "):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (line if isinstance(line, str) else separator.join(map(str, line)) for line in lines)
    path.write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
    return path


def write_frames(folder, frames):
    for number, pixels in enumerate(frames):
        write_image(folder / f"{number:06d}.png", pixels)
    return folder


def write_tum(root, own, depth=True, truth=True):
    """With ETH3D's calibration.txt."""
    folder = root / NAME
    for kind, images in {"rgb": own.frames, **({"depth": own.depths} if depth else {})}.items():
        write_frames(folder / kind, images)
        lines = [(time, f"{kind}/{n:06d}.png") for n, time in enumerate(own.times)]
        write_text(folder / f"{kind}.txt", lines)
    if truth:
        write_text(folder / "groundtruth.txt", own.truth.tolist())
    write_text(folder / "calibration.txt", [CAMERA])
    return folder


def write_euroc(root, own, mount=MOUNT, model="pinhole", distortion=(0, 0, 0, 0)):
    sensors, (height, width) = root / NAME / "mav0", own.frames[0].shape[:2]
    write_frames(sensors / "cam0" / "data", own.frames)
    lines = [(stamp, f"{n:06d}.png") for n, stamp in enumerate(own.stamps)]
    write_text(sensors / "cam0" / "data.csv", ["#timestamp [ns],filename", *lines], ",")
    sensor = [
        "%YAML:1.0",
        f"T_BS:\n  cols: 4\n  rows: 4\n  data: {mount.ravel().tolist()}",
        f"resolution: [{width}, {height}]",
        f"camera_model: {model}",
        f"intrinsics: {list(CAMERA)} # fu, fv, cu, cv",
        "distortion_model: radial-tangential",
        f"distortion_coefficients: {list(distortion)}",
    ]
    write_text(sensors / "cam0" / "sensor.yaml", sensor)
    header = "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], "
    header += "q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1]"
    rows = own.on_a_body(mount).truth.tolist()
    poses = [(round(t * 1e6) * 1000, *pose[:3], pose[6], *pose[3:6], 0.5) for t, *pose in rows]
    write_text(sensors / "state_groundtruth_estimate0" / "data.csv", [header, *poses], ",")
    return root / NAME


def write_kitti(root, own, baseline_m=0.5):
    """As the second camera's, which stands to the right of the one that has the poses."""
    folder, (fx, fy, cx, cy), mount = root / "sequences" / NAME, CAMERA, np.eye(4)
    write_frames(folder / "image_1", own.frames)
    write_text(folder / "times.txt", [[time] for time in own.times])
    lines = [(f"P{n}:", fx, 0, cx, -n * fx * baseline_m, 0, fy, cy, 0, 0, 0, 1, 0) for n in (0, 1)]
    write_text(folder / "calib.txt", lines)
    mount[0, 3] = baseline_m
    truth = own.on_a_body(mount).truth
    poses = matrices_of(truth[np.isin(truth[:, 0], own.times), 1:])
    write_text(root / "poses" / f"{NAME}.txt", poses[:, :3].reshape(-1, 12).tolist())
    return root


def write_video(path, frames, times_ms, codec="ffv1", pixels="bgr0", prepare=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    first = frames[0]
    given = {(2, 1): "gray", (2, 2): "gray16le", (3, 1): "rgb24", (3, 2): "rgb48le"}
    front = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=front) as file:
        stream = file.add_stream(codec, rate=25, options=options)
        coder = stream.codec_context
        coder.height, coder.width, coder.pix_fmt = *first.shape[:2], pixels
        stream.codec_context.time_base = Fraction(1, 25 if path.suffix == ".avi" else 1000)
        if prepare:
            prepare(stream)
        for values, time in zip(frames, times_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(values, given[first.ndim, first.itemsize])
            frame.pts, frame.time_base = int(time), Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


@cache
def _types(ros1):
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    if ros1:
        definition = "geometry_msgs/TransformStamped[] transforms"
        store.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))
    return store


class Bag:
    """Collects messages, each logged 3 ms after its stamp, and writes them in that order."""

    def __init__(self, path):
        self.path, self.ros1, self.messages = path, path.suffix == ".bag", []
        self.store = _types(self.ros1)

    def new(self, kind, *values, **fields):
        return self.store.types[kind.replace("/", "/msg/")](*values, **fields)

    def header(self, stamp, frame):
        time = self.new("builtin_interfaces/Time", *divmod(stamp, 10**9))
        return self.new("std_msgs/Header", *[0] * self.ros1, time, frame)

    def add(self, topic, stamp, kind, *values, frame="optical", logged=None):
        message = self.new(kind, self.header(stamp, frame), *values)
        self.messages.append((logged or stamp + 3_000_000, topic, message))

    def image(self, topic, stamp, values, encoding, padding=0, **more):
        rows = np.pad(
            np.ascontiguousarray(values).reshape(len(values), -1).view(np.uint8),
            ((0, 0), (0, padding)),
        )
        layout = encoding, int(values.dtype.byteorder == ">"), rows.shape[1], rows.ravel()
        self.add(topic, stamp, "sensor_msgs/Image", *values.shape[:2], *layout, **more)

    def compressed(self, topic, stamp, content, form, **more):
        data = np.frombuffer(content, np.uint8)
        self.add(topic, stamp, "sensor_msgs/CompressedImage", form, data, **more)

    def camera(self, topic, stamp, shape, model="plumb_bob", distortion=(0, 0, 0, 0, 0)):
        fx, fy, cx, cy = CAMERA
        matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1.0]])
        matrices = np.array(distortion, float), matrix.ravel(), np.eye(3).ravel()
        whole = self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        rest = (matrix @ np.eye(3, 4)).ravel(), 0, 0, whole
        self.add(topic, stamp, "sensor_msgs/CameraInfo", *shape[:2], model, *matrices, *rest)

    def transform(self, pose):
        shift = self.new("geometry_msgs/Vector3", *pose[:3])
        turn = self.new("geometry_msgs/Quaternion", *pose[3:])
        return self.new("geometry_msgs/Transform", shift, turn)

    def poses(self, topic, rows, child="body"):
        for time, *pose in rows.tolist():
            stamp, kind = round(time * 1e6) * 1000, "geometry_msgs/TransformStamped"
            self.add(topic, stamp, kind, child, self.transform(pose), frame="world")

    def static(self, stamp, parent, child, mount):
        values = self.header(0, parent), child, self.transform(rows_of(mount[None])[0].tolist())
        link = self.new("geometry_msgs/TransformStamped", *values)
        self.messages.append((stamp, "/tf_static", self.new("tf2_msgs/TFMessage", [link])))

    def write(self):
        """`.bag` is ROS 1's, `.mcap` a bare MCAP file, and any other a ROS 2 folder."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        mcap, folder = self.path.suffix == ".mcap", self.path.with_suffix("")
        storage = rosbag2.StoragePlugin.MCAP if mcap else rosbag2.StoragePlugin.SQLITE3
        serialise = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        with (
            rosbag1.Writer(self.path)
            if self.ros1
            else rosbag2.Writer(folder, version=8, storage_plugin=storage)
        ) as writer:
            topics = {}
            for logged, topic, message in sorted(self.messages, key=lambda each: each[0]):
                kind = message.__msgtype__
                if topic not in topics:
                    topics[topic] = writer.add_connection(topic, kind, typestore=self.store)
                writer.write(topics[topic], logged, serialise(message, kind))
        if mcap:
            next(folder.glob("*.mcap")).rename(self.path)
            shutil.rmtree(folder)
        return self.path


def write_bag(path, own, depth=True, compressed=False):
    """The poses are a body's, and /tf_static says where the camera is on that."""
    bag = Bag(path)
    for stamp, frame, units in zip(own.stamps, own.frames, own.depths, strict=True):
        if compressed:
            form = "rgb8; png compressed bgr8"
            bag.compressed("/cam/image_raw/compressed", stamp, encode_png(frame), form)
        else:
            bag.image("/cam/image_raw", stamp, frame[..., ::-1], "bgr8")
        if depth:
            bag.image("/depth/image", stamp, units, "16UC1")
    bag.camera("/cam/camera_info", own.stamps[0], own.frames[0].shape)
    bag.static(own.stamps[0], "body", "optical", MOUNT)
    bag.poses("/vicon/body", own.on_a_body(MOUNT).truth)
    return bag.write()
