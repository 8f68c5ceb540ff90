"""Bags, calibrations and videos as their writers leave them."""

import sqlite3
import struct
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from mcap.writer import IndexType, Writer
from rosbags import rosbag1, rosbag2

from tests.helpers.recordings import (
    CAMERA,
    MOUNT,
    Bag,
    take,
    write_bag,
    write_frames,
    write_text,
    write_video,
)
from tests.ingest.recordings.support import assert_shows, column, images, refusal, scan
from tests.ingest.recordings.test_bags import START, numbered, shown, with_frames
from tests.ingest.recordings.test_video import X264, panning

COLOUR, DEPTH = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"


def write_realsense(path, version, depth_fx=CAMERA[0] * 0.6, model="Brown Conrady"):
    """The SDK's version stands in every frame_id. From version 1 on, a float follows each image."""
    own, bag = take(2), Bag(path)
    for stamp, frame, depth in zip(own.stamps, own.frames, own.depths, strict=True):
        bag.image(f"{COLOUR}/image/data", stamp, frame, "rgb8", frame=version)
        bag.image(f"{DEPTH}/image/data", stamp, depth, "mono16", frame=version)
    for stream in (COLOUR, DEPTH):
        bag.camera(f"{stream}/info/camera_info", 0, depth.shape, model, (0.1, 0, 0, 0, 0))
    bag.messages[-1][2].K[0] = depth_fx
    with rosbag1.Writer(path) as writer:
        topics = {}
        for logged, topic, message in sorted(bag.messages, key=lambda each: each[0]):
            kind = message.__msgtype__
            if topic not in topics:
                topics[topic] = writer.add_connection(topic, kind, typestore=bag.store)
            content = bytes(bag.store.serialize_ros1(message, kind))
            if version == "1" and kind.endswith("Image"):
                content += struct.pack("<f", 0.0002 if DEPTH in topic else 0)
            writer.write(topics[topic], logged, content)
    return path


@pytest.mark.parametrize(
    ("version", "model"), [("0", "Brown Conrady"), ("1", "Inverse Brown Conrady")]
)
def test_a_realsense_bag_has_its_intrinsics_and_no_registered_depth(tmp_path, version, model):
    scanned = scan(write_realsense(tmp_path / "a.bag", version, model=model))
    assert_shows(images(scanned)[1], take(2).frames[1])
    [row] = scanned.tables["sequences"]
    assert (row["fx"], row["distortion"]) == (CAMERA[0], [0.1, 0, 0, 0])
    assert "depth_scale" not in row
    assert "is not registered" in refusal(tmp_path / "a.bag", depth_topic=f"{DEPTH}/image/data")


def test_realsenses_depth_has_the_unit_that_follows_its_images(tmp_path):
    scanned = scan(write_realsense(tmp_path / "a.bag", "1", depth_fx=CAMERA[0]))
    assert column(scanned, "depth_scale", "sequences") == [5000]


def write_mcap(path, bag, **options):
    """As `mcap convert` writes a ROS 1 bag, or a recorder a ROS 2 one, with a topic of JSON."""
    with path.open("wb") as file:
        (writer := Writer(file, **options)).start("ros1" if bag.ros1 else "ros2")
        schema = writer.register_schema("Note", "jsonschema", b"{}")
        writer.add_message(writer.register_channel("/note", "json", schema), START, b"{}", START)
        kind = "sensor_msgs/msg/Image"
        name, encoding = ("sensor_msgs/Image", "ros1") if bag.ros1 else (kind, "cdr")
        definition = bag.store.generate_msgdef(kind)[0].encode()
        schema = writer.register_schema(name, "ros1msg" if bag.ros1 else "ros2msg", definition)
        channel = writer.register_channel("/cam/image_raw", encoding, schema)
        serialise = bag.store.serialize_ros1 if bag.ros1 else bag.store.serialize_cdr
        for logged, _, message in bag.messages:
            writer.add_message(channel, logged, bytes(serialise(message, kind)), logged)
        writer.finish()
    return path


@pytest.mark.parametrize("options", [{}, {"use_statistics": False, "index_types": IndexType.NONE}])
@pytest.mark.parametrize("source", ["ros1.bag", "ros2"])
def test_an_mcap_of_either_ros_is_read_beside_a_topic_of_json(tmp_path, source, options):
    path = write_mcap(tmp_path / "a.mcap", with_frames(tmp_path / source), **options)
    assert shown(scan(path)) == [0, 1]


def test_a_topic_whose_definition_the_recorder_did_not_know_is_passed_over(tmp_path):
    path = with_frames(tmp_path / "a").write()
    with closing(sqlite3.connect(path / "a.db3")) as database, database:
        database.execute("insert into topics values (9, '/x', 'my/msg/X', 'cdr', '', '')")
        database.execute(
            "insert into message_definitions values (9, 'my/msg/X', 'unknown', '', '')"
        )
        database.execute("insert into messages values (9, 9, ?, x'00')", [START])
    assert shown(scan(path)) == [0, 1]
    (path / "a.db3").rename(path / "b.db3")
    assert "lacks a.db3, which its metadata.yaml names" in refusal(path)


def test_messages_may_each_be_compressed_and_one_of_other_fields_is_named(tmp_path):
    bag, kind = with_frames(tmp_path / "a"), "sensor_msgs/msg/Image"
    for name, length in {"whole": None, "short": 30}.items():
        writer = rosbag2.Writer(tmp_path / name, version=8)
        writer.set_compression(rosbag2.CompressionMode.MESSAGE, rosbag2.CompressionFormat.ZSTD)
        with writer:
            topic = writer.add_connection("/cam", kind, typestore=bag.store)
            for logged, _, message in bag.messages:
                writer.write(topic, logged, bag.store.serialize_cdr(message, kind)[:length])
    assert shown(scan(tmp_path / "whole")) == [0, 1]
    assert f"does not have the fields of ROS's {kind}" in refusal(tmp_path / "short")


def test_images_with_a_stamp_of_zero_stay_where_they_were_logged(tmp_path, capsys):
    true = [START + n * 10**8 for n in range(30)]
    stamps = [0 if n in (0, 7, 29) else stamp for n, stamp in enumerate(true)]
    logged = [stamp + 5 * 10**9 for stamp in true]
    scanned = scan(with_frames(tmp_path / "a.bag", stamps, logged=logged).write())
    assert shown(scanned) == [*range(30)]
    assert column(scanned, "timestamp") == [stamp / 10**9 for stamp in true]
    assert "3 images with a stamp of zero" in capsys.readouterr().err


def test_a_rectified_topic_has_no_distortion(tmp_path):
    bag = with_frames(tmp_path / "a.bag", topic="/cam/image_rectified")
    bag.camera("/cam/camera_info", START, numbered(0).shape, distortion=(0.1, 0, 0, 0, 0))
    [row] = scan(bag.write()).tables["sequences"]
    assert (row["fx"], row.get("distortion")) == (CAMERA[0], None)


@pytest.mark.parametrize(
    ("key", "matrix"), [("T_cam_imu", np.linalg.inv(MOUNT)), ("T_imu_cam", MOUNT)]
)
def test_a_camchain_moves_the_poses_to_the_cameras_place_and_clock(tmp_path, key, matrix):
    """Kalibr defines t_imu = t_cam + timeshift_cam_imu."""
    own = take(3)
    expected = column(scan(write_bag(tmp_path / "a.bag", own, depth=False)), "true_pose")
    on_imu = replace(own, truth=own.truth + np.eye(8)[0] * 0.02).on_a_body(MOUNT).truth
    chain = [
        f"%YAML:1.0\ncam0:\n  {key}: {matrix.tolist()}",
        f"  intrinsics: {list(CAMERA)}\n  timeshift_cam_imu: 0.02",
    ]
    scanned = scan(
        write_frames(tmp_path / "frames", own.frames),
        fps=1 / 0.06,
        start_s=100,
        poses=write_text(tmp_path / "imu.txt", on_imu.tolist()),
        calibration=write_text(tmp_path / "chain.yaml", chain),
    )
    assert np.allclose(column(scanned, "true_pose"), expected)


@pytest.mark.parametrize(
    "entry", ["[" * 600, "!!bool 7", "{[[1]]: 1}", f"[{'9' * 400}, 1, 1, 1]"], ids=len
)
def test_yaml_that_its_parser_trips_over_gets_one_sentence(tmp_path, entry):
    file = write_text(tmp_path / "camera.yaml", [f"intrinsics: {entry}"])
    assert str(file) in refusal(with_frames(tmp_path / "a.bag").write(), calibration=file)


@pytest.mark.parametrize("name", ["sharp.mts", "sharp.mkv", "sharp.mp4"])
def test_a_longer_reference_is_paired_from_its_first_frame_whatever_its_time(tmp_path, name):
    blurred = write_video(tmp_path / "a.mkv", panning(6), range(0, 240, 40))
    sharp = write_video(tmp_path / name, panning(12), range(80, 560, 40), **X264)
    assert column(scan(sharp), "timestamp")[0] > 0.07
    paired = column(scan(blurred, reference=sharp), "reference_digest")
    assert paired == column(scan(sharp), "rgb_digest")[:6]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"x264-params": "transfer=arib-std-b67"}, "HDR video with the HLG curve"),
        ({"x264-params": "transfer=smpte2084"}, "HDR video with the PQ curve"),
        ({"x264-params": "tff=1"}, "is interlaced"),
        ({"x264-params": "sar=4/3"}, "pixels that are not square (4:3)"),
    ],
)
def test_a_video_that_declares_other_pictures_is_refused_for_that(tmp_path, setting, cause):
    assert cause in refusal(
        write_video(tmp_path / "a.mts", panning(3), [0, 40, 80], **X264 | setting)
    )


def test_a_folder_with_a_video_and_photographs_names_both(tmp_path, capsys):
    write_video(tmp_path / "flight.mkv", panning(2), [0, 40])
    assert scan(write_frames(tmp_path, panning(1))).layout == "video"
    assert "not 000000.png" in capsys.readouterr().err
    assert "both flight.mkv and 4 images (000000.png" in refusal(write_frames(tmp_path, panning(4)))
    assert scan(tmp_path, fps=30).layout == "folder of frames"
