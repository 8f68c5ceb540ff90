"""The messages of a ROS 1 bag, a ROS 2 bag or an MCAP file, through `rosbags`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers import ros_messages as ros
from dbcli.ingest.recordings.footage import refuse_too_long

#: Reading on through so much of a topic costs no more than looking a message up.
_NEAR_NS = 500_000_000
_STATIC = "/tf_static"


class Cursor:
    def __init__(self, path: Path, stream: str):
        self._path, self._topic = path, stream
        with _reading(path):
            self._bag = _open(path)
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
    """Each topic that has messages, with its type and what its first message says of the rest."""
    found: dict[str, Any] = {}
    with _opened(path) as bag:
        for topic, info in bag.topics.items():
            if not info.msgcount or info.msgtype not in (*ros.IMAGES, *ros.CAMERAS, *ros.POSES):
                continue
            first = next(_messages(bag, topic))[1]
            found[topic] = {"type": info.msgtype, "frame": ros.frame_of(first)}
            if info.msgtype in ros.IMAGES:
                found[topic]["encoding"] = ros.encoding_of(first)
            elif info.msgtype in ros.CAMERAS:
                found[topic]["camera"] = ros.camera_fields(first)
            else:
                found[topic]["frame"] = getattr(first, "child_frame_id", "").lstrip("/")
        static = {
            each.child_frame_id.lstrip("/"): [ros.frame_of(each), ros.pose_of(each)]
            for _, message in _messages(bag, _STATIC)
            for each in message.transforms
        }
        return {"topics": found, "static": static, "span_ns": [bag.start_time, bag.end_time]}


def list_images(path: Path, topic: str) -> list[list[Any]]:
    """Each image's stamp and time of logging in nanoseconds, its digest, width and height."""
    images = []
    with _opened(path) as bag:
        refuse_too_long(bag.topics[topic].msgcount, path)
        for logged, message in _messages(bag, topic):
            size = ros.image_size(message, _image_name(path, topic))
            images.append([ros.stamp_ns(message), logged, ros.image_digest(message), *size])
        if len(images) < bag.topics[topic].msgcount:
            raise _damaged(path)
    return images


def read_poses(path: Path, topic: str) -> Array:
    """(n, 8) rows of a time and a pose. What is no pose, as where markers were lost, is a gap."""
    with _opened(path) as bag:
        rows = [
            [(ros.stamp_ns(message) or logged) / 10**9, *ros.pose_of(message)]
            for logged, message in _messages(bag, topic)
        ]
    table = np.array(rows, float).reshape(-1, 8)
    unit = np.abs(np.linalg.norm(table[:, 4:], axis=1) - 1) < 0.02
    return table[unit & np.isfinite(table).all(axis=1)]


def _image_name(path: Path, topic: str) -> str:
    return f"An image of {topic} in {path}"


def _messages(bag: Any, topic: str, start: int | None = None) -> Iterator[tuple[int, Any]]:
    """With the time at which each was logged, in that order."""
    if own := [each for each in bag.connections if each.topic == topic]:
        for connection, logged, content in bag.messages(own, start=start):
            yield logged, bag.deserialize(content, connection.msgtype)


def _open(path: Path) -> Any:
    try:
        from rosbags.highlevel import AnyReader
    except ImportError:
        raise UserError(
            f'{path} is a ROS bag, which needs an extra; in the checkout, run pip install ".[ros]".'
        ) from None
    bag = AnyReader([path], default_typestore=_standard_types() if path.suffix != ".bag" else None)
    bag.open()
    return bag


@cache
def _standard_types() -> Any:
    """Older ROS 2 bags do not hold the definitions of their messages."""
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS2_HUMBLE)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with _reading(path), closing(_open(path)) as bag:
        yield bag


def _damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is truncated, damaged or not a bag; copy it again, or repair it with `rosbag "
        "reindex`, `ros2 bag reindex` or `mcap recover`."
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception:  # The parsers meet damage with errors of many types.
        raise _damaged(path) from None
