"""The text files with which EuRoC's layout describes its sensors."""

from collections.abc import Iterable, Sequence

import numpy as np

from dbcli.arrays import Array
from dbcli.ingest.recordings.calibration import Calibration

_IMU_HEADER = (
    "#timestamp [ns],w_RS_S_x [rad s^-1],w_RS_S_y [rad s^-1],w_RS_S_z [rad s^-1],"
    "a_RS_S_x [m s^-2],a_RS_S_y [m s^-2],a_RS_S_z [m s^-2]"
)


def imu_csv(rows: Sequence[Sequence[float]]) -> str:
    return _text([_IMU_HEADER, *(",".join(map(repr, row)) for row in rows)])


def imu_yaml(times: Array, is_body: bool) -> str:
    return _text(_sensor("imu", np.eye(4) if is_body else None, times))


def camera_yaml(calibration: Calibration, size: tuple[int, int], times: Array) -> str:
    """What is not known is left out."""
    lines = [*_sensor("camera", calibration.mount, times), f"resolution: {list(size)}"]
    if calibration.camera and not calibration.problem:
        lens = calibration.lens
        model = "equidistant" if lens and lens.model == "equidistant" else "radial-tangential"
        lines += [
            "camera_model: pinhole",
            f"intrinsics: {_numbers(calibration.camera)}",
            f"distortion_model: {model}",
            f"distortion_coefficients: {_numbers(lens.coefficients if lens else [0] * 4)}",
        ]
    return _text(lines)


def _sensor(kind: str, mount: Array | None, times: Array) -> list[str]:
    lines = ["%YAML:1.0", f"sensor_type: {kind}"]  # OpenCV reads no file without its directive.
    if mount is not None:
        lines += ["T_BS:", "  cols: 4", "  rows: 4", f"  data: {_numbers(mount.ravel())}"]
    return [*lines, f"rate_hz: {max(1, round(1 / np.median(np.diff(times))))}"]


def _numbers(values: Iterable[float]) -> str:
    """YAML 1.1 takes `1e-05` for text."""
    return f"[{', '.join(np.format_float_positional(value + 0.0, trim='0') for value in values)}]"


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
