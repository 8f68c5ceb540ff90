"""What ROS messages hold: images, cameras and poses. ROS 1 and ROS 2 spell them nearly alike."""

import hashlib
import io
import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.decoders.opencv import decode, header

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
CAMERAS = ("sensor_msgs/msg/CameraInfo",)
IMUS = ("sensor_msgs/msg/Imu",)
TRANSFORM = "geometry_msgs/msg/TransformStamped"
POSES = (
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    TRANSFORM,
    "nav_msgs/msg/Odometry",
)

#: Each encoding's type, its number of channels, and OpenCV's conversion to RGB.
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "32fc1": ("f4", 1, None),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "8uc3": ("u1", 3, cv2.COLOR_BGR2RGB),
} | {
    name.format(bits): (f"u{bits // 8}", channels, conversion)
    for bits in (8, 16)
    for name, channels, conversion in (
        ("mono{}", 1, None),
        ("{}uc1", 1, None),
        ("rgb{}", 3, None),
        ("bgr{}", 3, cv2.COLOR_BGR2RGB),
        ("rgba{}", 4, cv2.COLOR_RGBA2RGB),
        ("bgra{}", 4, cv2.COLOR_BGRA2RGB),
        ("bayer_rggb{}", 1, cv2.COLOR_BayerRGGB2RGB),
        ("bayer_bggr{}", 1, cv2.COLOR_BayerBGGR2RGB),
        ("bayer_gbrg{}", 1, cv2.COLOR_BayerGBRG2RGB),
        ("bayer_grbg{}", 1, cv2.COLOR_BayerGRBG2RGB),
    )
}
#: Compressed depth starts with a number for its codec and two floats, and then comes a PNG.
_DEPTH_HEADER = 12


def stamp_ns(message: Any) -> int:
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def frame_of(message: Any) -> str:
    return message.header.frame_id.lstrip("/")


def encoding_of(message: Any) -> str:
    """A compressed image's format starts with the encoding that it was made from."""
    return (message.format if _is_compressed(message) else message.encoding).split(";")[0].lower()


def image_digest(message: Any) -> str:
    fields = (
        ("format",) if _is_compressed(message) else ("encoding", "width", "step", "is_bigendian")
    )
    content = hashlib.sha256(repr([str(getattr(message, name)) for name in fields]).encode())
    content.update(message.data)
    return content.hexdigest()


def image_size(message: Any, where: str) -> tuple[int, int]:
    """Of an image that is whole and can be decoded. `where` names it, for messages."""
    if not _is_compressed(message):
        _rows(message, where)
        return message.width, message.height
    content, path = _payload(message), Path(where)
    try:
        return header(io.BytesIO(content), path)[:2]
    except (OSError, SyntaxError, ValueError):
        raise UserError(
            f"{where} is damaged, or compressed as {message.format[:40]!r} and not as JPEG or "
            "PNG; choose another topic."
        ) from None


def image_values(message: Any, where: str) -> Array:
    """Grey or RGB, in the message's own type."""
    if not _is_compressed(message):
        values, conversion = _rows(message, where), _ENCODINGS[encoding_of(message)][2]
        return values if conversion is None else cv2.cvtColor(values, conversion)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    values, encoding = decode(_payload(message), Path(where), flags), encoding_of(message)
    if encoding == "32fc1":  # It holds inverse depth, in steps that its header gives.
        scale, offset = np.frombuffer(message.data[4:_DEPTH_HEADER].tobytes(), "<f4")
        with np.errstate(divide="ignore"):
            return np.where(values > 0, scale / (values - offset), 0).astype(np.float32)
    if encoding.startswith("bayer") and values.ndim == 2:
        return cv2.cvtColor(values, _ENCODINGS[encoding][2] or 0)
    # `rgb8; jpeg compressed rgb8` was handed to the encoder with red in the place of blue.
    exchanged = re.search(r"compressed rgb", message.format.lower())
    return values if values.ndim == 2 or exchanged else cv2.cvtColor(values, cv2.COLOR_BGR2RGB)


def camera_fields(message: Any) -> dict[str, Any]:
    """A CameraInfo as plain values. ROS 1 writes its matrices' names in capitals."""
    fields = {name: getattr(message, name) for name in ("distortion_model", "width", "height")}
    for name in "dkp":
        fields[name] = getattr(message, name if hasattr(message, name) else name.upper()).tolist()
    return fields


def pose_of(message: Any) -> list[float]:
    """As `tx ty tz qx qy qz qw`."""
    if hasattr(message, "transform"):
        at, turn = message.transform.translation, message.transform.rotation
    else:
        pose = getattr(message.pose, "pose", message.pose)
        at, turn = pose.position, pose.orientation
    return [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w]


def _is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _payload(message: Any) -> bytes:
    start = _DEPTH_HEADER if "compresseddepth" in message.format.lower() else 0
    return message.data[start:].tobytes()


def _rows(message: Any, where: str) -> Array:
    if (encoding := encoding_of(message)) not in _ENCODINGS:
        raise UserError(
            f"{where} has the encoding {encoding[:40]!r}, which is not mono, RGB, BGR, Bayer, "
            "YUV 4:2:2 or depth; choose another topic."
        )
    kind, channels, _ = _ENCODINGS[encoding]
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    height, length = message.height, message.width * channels * dtype.itemsize
    if not 0 < length <= message.step or len(message.data) != height * message.step:
        raise UserError(f"{where} holds other data than its size says; repair the bag.")
    rows = np.ascontiguousarray(message.data.reshape(height, -1)[:, :length]).view(dtype)
    shape = (height, message.width, channels) if channels > 1 else (height, message.width)
    return rows.astype(kind, copy=False).reshape(shape)
