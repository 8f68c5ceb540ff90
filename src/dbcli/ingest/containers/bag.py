"""The messages of a ROS 1 bag, a ROS 2 bag or an MCAP file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers import refuse_too_long
from dbcli.ingest.containers import ros_messages as ros
from dbcli.ingest.containers.bag_files import open_files
from dbcli.messages import how_to_install

#: Reading on through so much of a topic costs no more than looking a message up.
_NEAR_NS = 500_000_000
_STATIC, _TF = "/tf_static", "/tf"
#: The links of /tf are looked for in so many of its first messages.
_TF_MESSAGES = 2000
#: RealSense's SDK has put the depth's unit after each image since 2021, and does not declare it.
_REALSENSE_IMAGE = "realsense/msg/Image"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class _Bag(ExitStack):
    def __init__(self, path: Path):
        super().__init__()
        self.path = path
        with ExitStack() as opening:
            self.files = open_files(path, opening)
            self.push(opening.pop_all())
        channels = (channel for file in self.files for channel in file.channels)
        self.channels = [c for c in channels if c.n_messages and c.encoding in ("ros1", "cdr")]

    def n_messages(self, topic: str) -> int:
        return sum(channel.n_messages for channel in self.channels if channel.topic == topic)


class Cursor:
    def __init__(self, path: Path, stream: str):
        self._path, self._topic = path, stream
        with _reading(path):
            self._bag = _Bag(path)
        self._messages: Iterator[tuple[int, Any]] = iter(())
        #: The message that was read last, with the time at which it was logged.
        self._last: tuple[int, Any] | None = None

    def read(self, place: str, digest: str) -> Array | None:
        """`place` is the time at which the message was logged, which others may share."""
        with _reading(self._path):
            for message in self._candidates(int(place)):
                if ros.image_digest(message) == digest:
                    return ros.image_values(message, _image_name(self._path, self._topic))
        return None

    def close(self) -> None:
        self._messages = iter(())
        self._bag.close()

    def _candidates(self, logged: int) -> Iterator[Any]:
        if self._last and self._last[0] == logged:
            yield self._last[1]
        if self._last and 0 <= logged - self._last[0] <= _NEAR_NS:
            yield from self._up_to(logged)
        self._messages = _messages(self._bag, self._topic, start=logged)
        yield from self._up_to(logged)

    def _up_to(self, logged: int) -> Iterator[Any]:
        for at, message in self._messages:
            self._last = at, message
            if at > logged:
                return
            if at == logged:
                yield message


def list_topics(path: Path) -> dict[str, Any]:
    """Each topic that has messages, with its type and what its first message says of the rest.

    Each link of /tf counts as a topic of poses.
    """
    topics: dict[str, Any] = {}
    with _opened(path) as bag:
        for topic, kind, *_ in sorted(bag.channels):
            if topic in topics or kind not in (*ros.IMAGES, *ros.CAMERAS, *ros.POSES):
                continue
            first = next(_messages(bag, topic))[1]
            topics[topic] = {"type": kind, "frame": ros.frame_of(first)}
            if kind in ros.IMAGES:
                topics[topic]["encoding"] = ros.encoding_of(first)
                topics[topic]["depth_unit_m"] = getattr(first, "depth_units", None)
            elif kind in ros.CAMERAS:
                topics[topic]["camera"] = ros.camera_fields(first)
            else:
                topics[topic]["frame"] = getattr(first, "child_frame_id", "").lstrip("/")
        for _, message in islice(_messages(bag, _TF), _TF_MESSAGES):
            for link in message.transforms:
                child = link.child_frame_id.lstrip("/")
                topics[_link_name(link)] = {"type": ros.TRANSFORM, "frame": child}
        static = {
            transform.child_frame_id.lstrip("/"): [ros.frame_of(transform), ros.pose_of(transform)]
            for _, message in _messages(bag, _STATIC)
            for transform in message.transforms
        }
        span_ns = [bag.files[0].span_ns[0], max(file.span_ns[1] for file in bag.files)]
        return {"topics": topics, "static": static, "span_ns": span_ns}


def list_images(path: Path, topic: str) -> list[list[Any]]:
    """Each image's stamp and time of logging in nanoseconds, its digest, width and height."""
    images = []
    with _opened(path) as bag:
        refuse_too_long(n_listed := bag.n_messages(topic), path)
        for logged, message in _messages(bag, topic):
            size = ros.image_size(message, _image_name(path, topic))
            images.append([ros.stamp_ns(message), logged, ros.image_digest(message), *size])
        if len(images) < n_listed:
            raise UserError(
                f"{path} holds {len(images):,} of the {n_listed:,} images of {topic} that its "
                "index lists; copy it again."
            )
    return images


def read_poses(path: Path, topic: str) -> Array:
    """(n, 8) rows of a time and a pose. What is no pose, as where markers were lost, is NaN."""
    with _opened(path) as bag:
        poses = _messages(bag, topic)
        if topic.startswith(f"{_TF}:"):
            links = ((at, link) for at, tf in _messages(bag, _TF) for link in tf.transforms)
            poses = ((logged, link) for logged, link in links if _link_name(link) == topic)
        rows = [
            [(ros.stamp_ns(message) or logged) / 10**9, *ros.pose_of(message)]
            for logged, message in poses
        ]
    table = np.array(rows, float).reshape(-1, 8)
    table[np.abs(np.linalg.norm(table[:, 4:], axis=1) - 1) > 0.02, 1:] = np.nan
    return table


def list_imus(path: Path) -> dict[str, Any]:
    """As `list_topics` gives the other topics."""
    with _opened(path) as bag:
        return {
            topic: {"type": kind, "frame": ros.frame_of(next(_messages(bag, topic))[1])}
            for topic, kind, *_ in bag.channels
            if kind in ros.IMUS
        }


def read_imu(path: Path, topic: str) -> list[list[Any]]:
    """Rows of a stamp in nanoseconds, the angular velocity and the acceleration."""
    rows = []
    with _opened(path) as bag:
        for logged, message in _messages(bag, topic):
            turn, push = message.angular_velocity, message.linear_acceleration
            stamp = ros.stamp_ns(message) or logged
            rows.append([stamp, turn.x, turn.y, turn.z, push.x, push.y, push.z])
    return rows


def _link_name(link: Any) -> str:
    """As evo names it."""
    return f"{_TF}:{ros.frame_of(link)}.{link.child_frame_id.lstrip('/')}"


def _image_name(path: Path, topic: str) -> str:
    return f"An image of {topic} in {path}"


def _messages(bag: _Bag, topic: str, start: int = 0) -> Iterator[tuple[int, Any]]:
    """With the time at which each was logged, in that order."""
    for file in bag.files:
        channel = next((c for c in file.channels if c.topic == topic and c in bag.channels), None)
        for logged, content in file.messages(topic, start) if channel else ():
            yield logged, _deserialised(content, channel, bag.path)


def _deserialised(content: bytes, channel: Any, path: Path) -> Any:
    import zstandard
    from rosbags.serde import SerdeError

    types = _standard_types(channel.encoding)
    if channel.encoding == "cdr" and content[:4] == _ZSTD_MAGIC:  # compression_mode: message
        content = zstandard.decompress(content)
    deserialise = types.deserialize_cdr if channel.encoding == "cdr" else types.deserialize_ros1
    kinds = ["tf2_msgs/msg/TFMessage" if channel.topic in (_TF, _STATIC) else channel.type]
    if (channel.type, channel.encoding) == (ros.IMAGES[0], "ros1"):
        kinds.append(_REALSENSE_IMAGE)
    for kind in kinds:
        with suppress(SerdeError):
            return deserialise(content, kind)
    raise UserError(
        f"A message of {channel.topic} in {path} does not have the fields of ROS's {kinds[0]}; "
        "write the bag anew without that topic."
    )


@cache
def _standard_types(encoding: str) -> Any:
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    if encoding == "cdr":
        return get_typestore(Stores.ROS2_HUMBLE)
    types = get_typestore(Stores.ROS1_NOETIC)
    image = types.generate_msgdef(ros.IMAGES[0])[0].partition("=")[0]
    types.register(get_types_from_msg(f"{image}float32 depth_units", _REALSENSE_IMAGE))
    links = "geometry_msgs/TransformStamped[] transforms"
    types.register(get_types_from_msg(links, "tf2_msgs/msg/TFMessage"))
    return types


@contextmanager
def _opened(path: Path) -> Iterator[_Bag]:
    with _reading(path), _Bag(path) as bag:
        yield bag


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except ImportError:
        raise UserError(
            f"{path} is a ROS bag, which needs an extra; {how_to_install('ros')}."
        ) from None
    except Exception as error:  # The parsers raise errors of many types, and only they know why.
        reason = " ".join(str(error).split()).replace(". ", ", ")[:200].rstrip(".")
        raise UserError(
            f"{path} cannot be read as a bag ({reason or type(error).__name__}); if it was cut "
            "off, copy it again, or repair it with `rosbag reindex`, `ros2 bag reindex` or `mcap "
            "recover`."
        ) from None
