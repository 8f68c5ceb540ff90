"""What is known of a recording's camera, and the files that say so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.tum_text import number_lines
from dbcli.textfiles import read_text
from dbcli.vision.geometry import Camera
from dbcli.vision.lenses import Lens

#: What EuRoC, Kalibr, ROS and RealSense call the two models. RealSense's modified and inverse
#: models take the tangential terms after the radial ones, which differs only by their product.
_RADTAN = (
    "radtan", "radial-tangential", "plumb-bob", "rational-polynomial", "brown-conrady",
    "modified-brown-conrady", "inverse-brown-conrady",
)  # fmt: skip
_EQUIDISTANT = ("equidistant", "equi", "fisheye", "kannala-brandt", "kannala-brandt4")
_MOUNTS = ("T_BS", "T_cam_imu", "T_imu_cam")


class UnknownModelError(UserError):
    """Its message is a clause, which says what the camera has."""


@dataclass(frozen=True)
class Calibration:
    camera: Camera | None = None
    lens: Lens | None = None
    #: The width and height that it was made for.
    size: tuple[int, int] | None = None
    #: The camera's pose on the body whose poses the ground truth gives, as 4×4.
    mount: Array | None = None
    #: Why its intrinsics cannot be used, as a clause. It matters only if no option replaces them.
    problem: str | None = None
    #: The text file that it was read from.
    file: Path | None = None
    #: The time on that body's clock, less that on the camera's.
    shift_s: float = 0.0


def lens_of(model: str, coefficients: Sequence[float]) -> Lens | None:
    """None for a lens that does not distort."""
    name = model.strip().lower().replace("_", "-").replace(" ", "-")
    values = tuple(float(value) + 0.0 for value in coefficients)
    if name in _EQUIDISTANT and len(values) >= 4 and not any(values[4:]):
        return Lens("equidistant", values[:4])
    if name in (*_RADTAN, "none", "") and not any(values):
        return None
    if name in _RADTAN and len(values) in (4, 5, 8):
        return Lens("radtan", values[: next(n for n in (4, 5, 8) if not any(values[n:]))])
    if name in (*_RADTAN, *_EQUIDISTANT):
        raise UnknownModelError(
            f"{len(values)} coefficients for the model {model}, where radtan has 4, 5 or 8 and "
            "equidistant 4"
        )
    raise UnknownModelError(f"the distortion model {model[:40]!r}, not radtan or equidistant")


def pinhole(
    source: object,
    intrinsics: Sequence[float],
    model: str = "none",
    coefficients: Sequence[float] = (),
    size: tuple[int, int] | None = None,
    mount: Array | None = None,
) -> Calibration:
    """`intrinsics` are fx, fy, cx and cy, and `source` is for messages."""
    camera = Camera(*map(float, intrinsics))
    if not (np.isfinite([*camera, *map(float, coefficients)]).all() and min(camera) > 0):
        return Calibration(mount=mount, problem=f"{source} has intrinsics that no camera has")
    try:
        return Calibration(camera, lens_of(model, coefficients), size, mount)
    except UnknownModelError as error:
        return Calibration(camera, None, size, mount, f"{source} has {error}")


def is_rectified(topic: str) -> bool:
    return bool({"rect", "rectified"} & {*re.split(r"[\W_]", topic.lower())})


def of_ros_camera(source: object, info: dict[str, Any], topic: str) -> Calibration:
    """`info` has the fields of a CameraInfo in lower case. Rectified images have the matrix P."""
    rectified = is_rectified(topic)
    matrix = np.reshape(info["p"], (3, 4)) if rectified else np.reshape(info["k"], (3, 3))
    if not matrix[0, 0]:  # So ROS marks a camera that was never calibrated.
        return Calibration()
    model, coefficients = ("none", ()) if rectified else (info["distortion_model"], info["d"])
    size = int(info["width"]), int(info["height"])
    return pinhole(source, matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist(), model, coefficients, size)


def read_calibration(path: Path, camera: str | None = None, topic: str = "") -> Calibration:
    """EuRoC's sensor.yaml, Kalibr's camchain, a ROS camera's file, or a line of `fx fy cx cy`.

    `topic` is that of the frames, where they lie in a bag.
    """
    return replace(_read(path, camera, topic), file=path)


def _read(path: Path, camera: str | None, topic: str) -> Calibration:
    if path.suffix.lower() not in (".yaml", ".yml"):
        values = [value for _, line in number_lines(path) for value in line]
        if len(values) not in (4, 8, 9, 12):
            raise UserError(
                f"{path} has {len(values)} numbers; it needs `fx fy cx cy`, with decimal points, "
                "and after those perhaps OpenCV's distortion coefficients."
            )
        return pinhole(path, values[:4], "radtan", values[4:])
    document = _read_yaml(path)
    camera = camera or _camera_of(document, topic)
    try:
        if "camera_matrix" in document:
            return _of_ros_file(path, document, topic)
        sensor = document.get(camera, document)
        if not np.isfinite(shift_s := float(sensor.get("timeshift_cam_imu") or 0)):
            raise UserError(f"In {path}, timeshift_cam_imu is no time in seconds; correct it.")
        return replace(_of_sensor(path, sensor), shift_s=shift_s)
    except KeyError as error:
        raise UserError(f"{path} has no entry {error} for the camera {camera}; add it.") from None
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise UserError(f"{path} has an entry of the wrong shape; check its numbers.") from None


def read_mount(path: Path) -> Array | None:
    """Where a sensor.yaml puts its sensor on the body."""
    try:
        return _mount(path, _read_yaml(path))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise UserError(f"In {path}, T_BS is no 4×4 matrix; correct it.") from None


def read_second_camera(path: Path, first: Calibration, name: str) -> Calibration | None:
    """A camchain's second camera, if any, with its pose as the first camera sees it.

    `name` is that of its folder, or its topic.
    """
    document = _read_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else {}
    if (camera := name if name in document else _camera_of(document, name, "cam1")) not in document:
        return None
    second = seen_from(first, read_calibration(path, camera))
    if second.mount is not None:
        return second
    try:  # Without an IMU, Kalibr gives only the step from the camera before.
        return replace(second, mount=_mount(path, document[camera], ("T_cn_cnm1",)))
    except (KeyError, TypeError, ValueError, OverflowError):
        raise UserError(f"In {path}, T_cn_cnm1 is no 4×4 matrix; correct it.") from None


def seen_from(first: Calibration, second: Calibration) -> Calibration:
    """The second camera, with its pose on the first in place of that on their body."""
    if first.mount is None or second.mount is None:
        return replace(second, mount=None)
    return replace(second, mount=np.linalg.inv(first.mount) @ second.mount)


def _camera_of(camchain: dict[str, Any], topic: str, default: str = "cam0") -> str:
    """The camera that was calibrated on this topic."""
    names = {topic.strip("/"), topic.removesuffix("/compressed").strip("/")}
    for name, entry in camchain.items():
        if isinstance(entry, dict) and str(entry.get("rostopic")).strip("/") in names:
            return name
    return default


def _of_sensor(path: Path, sensor: dict[str, Any]) -> Calibration:
    mount = _mount(path, sensor)
    if (model := str(sensor.get("camera_model", "pinhole")).lower()) != "pinhole":
        problem = f"{path} has the camera model {model[:40]!r}, not pinhole"
        return Calibration(mount=mount, problem=problem)
    coefficients = sensor.get("distortion_coefficients") or sensor.get("distortion_coeffs") or ()
    model, size = str(sensor.get("distortion_model") or "none"), None
    if model.lower() != "none" and not coefficients:
        raise KeyError("distortion_coefficients")
    if "resolution" in sensor:
        width, height = map(int, sensor["resolution"])
        size = width, height
    return pinhole(path, sensor["intrinsics"], model, coefficients, size, mount)


def _of_ros_file(path: Path, document: dict[str, Any], topic: str) -> Calibration:
    info = {
        "k": np.array(document["camera_matrix"]["data"], float),
        "p": np.array(document.get("projection_matrix", {}).get("data", np.zeros(12)), float),
        "d": document["distortion_coefficients"]["data"],
        "distortion_model": document.get("distortion_model", "plumb_bob"),
        "width": document["image_width"],
        "height": document["image_height"],
    }
    return of_ros_camera(path, info, topic)


def _mount(path: Path, sensor: dict[str, Any], keys: Sequence[str] = _MOUNTS) -> Array | None:
    """EuRoC and OpenVINS give the sensor in the body, and Kalibr the body in the sensor."""
    if not (key := next((k for k in keys if k in sensor), None)):
        return None
    values = sensor[key]["data"] if isinstance(sensor[key], dict) else sensor[key]
    matrix = np.array(values, float).reshape(4, 4)
    turn = matrix[:3, :3].clip(-2, 2)
    rigid = np.allclose(turn @ turn.T, np.eye(3), atol=0.01) and np.linalg.det(turn) > 0
    if not (rigid and np.isfinite(matrix).all() and np.allclose(matrix[3], [0, 0, 0, 1])):
        raise UserError(f"In {path}, {key} is no rotation with a translation; correct it.")
    return np.linalg.inv(matrix) if key in ("T_cam_imu", "T_cn_cnm1") else matrix


def _read_yaml(path: Path) -> dict[str, Any]:
    from ruamel.yaml import YAML

    # OpenCV writes a directive and a tag of its own, which are no YAML.
    text = read_text(path).replace("%YAML", "#").replace("!!opencv-matrix", "")
    try:
        document = YAML(typ="safe", pure=True).load(text)
    except Exception as error:  # The parser meets odd tags and keys with errors of many types.
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}," if mark else ""
        raise UserError(f"{path}{line} is not valid YAML; correct it.") from None
    if not isinstance(document, dict):
        raise UserError(f"{path} holds no calibration; restore the file.")
    return document
