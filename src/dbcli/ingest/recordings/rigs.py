"""A recording's row of `rigs`: its second camera, its IMU and their calibration."""

import json
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from types import ModuleType

import numpy as np

from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.images import Reading
from dbcli.ingest.recordings.calibration import Calibration, read_second_camera
from dbcli.ingest.recordings.euroc_text import camera_yaml, imu_csv, imu_yaml
from dbcli.ingest.recordings.footage import Footage, Place, Query, Sensors, Stream
from dbcli.ingest.recordings.rows import inspect_shots, one_size
from dbcli.ingest.recordings.setup import NONE, Recording, set_up
from dbcli.ingest.recordings.timing import pair_streams
from dbcli.ingest.recordings.truth import stored_path
from dbcli.messages import count
from dbcli.vision.geometry import Camera
from dbcli.warehouse.reader import Row

_IMU = "imu0/data.csv"
#: It gives each byte a character, so a file of any encoding is stored as text and comes back whole.
BYTES_AS_TEXT = "latin-1"


def rig_row(reader: ModuleType, place: Place, query: Query) -> Row:
    footage = reader.describe(place, query)
    sensors = (
        reader.sensors_of(place, footage, query) if hasattr(reader, "sensors_of") else Sensors()
    )
    defaults = reader.defaults(query.dataset) if hasattr(reader, "defaults") else {}
    footage, recording = set_up(footage, query, defaults)
    sensors, frames = _as_stated(sensors, footage, recording, query), footage.frames
    stamps = frames.stamps_ns or [round(Decimal(repr(t)).scaleb(9)) for t in frames.times.tolist()]
    row: Row = {"item_id": place.name, "timestamps": frames.times.tolist(), "stamps_ns": stamps}
    if sensors.second:
        row |= _second_frames(place, frames, sensors.second, recording, query)
    files = _files(sensors, frames, recording, row, query)
    has_imu, originals = _IMU in files, sensors.originals.values()
    on_imu = sensors.mount if has_imu else None
    return row | {
        "files": json.dumps(files),
        "digest": digest(files, stamps),
        "camera_in_imu": None if on_imu is None else on_imu.ravel().tolist(),
        "source_paths": [stored_path(file, place.folder) for file in originals],
        "source_digests": list(map(query.index.digest, originals)),
        "lacks": _lacks(sensors, recording, has_imu),
    }


def _as_stated(sensors: Sensors, footage: Footage, recording: Recording, query: Query) -> Sensors:
    """The sensors, with the user's options applied."""
    if query.options.calibration not in (None, NONE):
        first, second = footage.calibration, sensors.second
        file, name = Path(query.options.calibration or ""), second.label if second else ""
        stated = second and read_second_camera(file, first, name.removesuffix("/data.csv"))
        replaced = ("cam0/", "cam1/") if stated or first.mount is not None else ("cam0/",)
        sensors = replace(
            sensors,
            mount=sensors.mount if first.mount is None else first.mount,
            second_calibration=stated or sensors.second_calibration,
            originals={k: v for k, v in sensors.originals.items() if not k.startswith(replaced)},
        )
    # A blurred left view beside a sharp right one is what no camera records.
    return replace(sensors, second=None) if recording.exposure_ms else sensors


def _second_frames(
    place: Place, first: Stream, second: Stream, recording: Recording, query: Query
) -> Row:
    """The lists have an entry for each frame of the first camera that has a partner."""
    gap_s = min(recording.max_pairing_gap_s, float(np.median(np.diff(first.times))) / 4)
    partners = pair_streams(first.times, second.times, gap_s)
    if len(partners) < max(2, len(first.times) / 2):
        raise UserError(
            f"In {place.path}, only {len(partners):,} of {count(len(first.times), 'frame')} of "
            f"{first.label} have one of {second.label} within {gap_s:.2g} s; put both on one "
            f"clock, or add {query.flag('second_camera=none')}."
        )
    shots = [second.shots[index] for index in partners.values()]
    infos, bits = inspect_shots(shots, query.index), query.options.bit_depths()[0]
    return {
        "second_size": list(one_size(infos)),
        "second_timestamps": first.times[list(partners)].tolist(),
        "second_paths": [stored_path(shot.path, place.folder) for shot in shots],
        "second_digests": [info.digest for info in infos],
        "second_locators": [shot.inside and shot.inside.locator for shot in shots],
        "second_readings": [Reading(bool(info.revised), bits).stored() for info in infos],
    }


def _files(
    sensors: Sensors, frames: Stream, recording: Recording, row: Row, query: Query
) -> dict[str, str]:
    """Text files by their paths from `mav0`. Without an IMU's pose, the camera is the body."""
    body = np.eye(4) if sensors.mount is None else sensors.mount
    camera = Camera(*(getattr(recording, key) for key in Camera._fields)) if recording.fx else None
    size = one_size(inspect_shots(frames.shots[:1], query.index))
    first = Calibration(camera, recording.lens, mount=body)
    files = {"cam0/sensor.yaml": camera_yaml(first, size, frames.times)}
    if sensors.second:
        second = sensors.second_calibration
        second = second if second.mount is None else replace(second, mount=body @ second.mount)
        files["cam1/sensor.yaml"] = camera_yaml(second, row["second_size"], frames.times)
    if sensors.imu:
        files[_IMU] = imu_csv(sensors.imu)
    files |= {k: file.read_bytes().decode(BYTES_AS_TEXT) for k, file in sensors.originals.items()}
    if _IMU in files:
        stamps = np.unique(np.array(re.findall(r"(?m)^\d+", files[_IMU]), float))
        if len(stamps) < 2:
            raise UserError(
                f"The IMU of {frames.shots[0].path} has under two readings that start with a stamp "
                "in whole nanoseconds; restore them as they were recorded."
            )
        files.setdefault("imu0/sensor.yaml", imu_yaml(stamps / 1e9, sensors.mount is not None))
    return files


def _lacks(sensors: Sensors, recording: Recording, has_imu: bool) -> list[str]:
    second, copied = sensors.second_calibration, sensors.originals
    lacking = {
        "second camera, which a synthetic exposure cannot blur": recording.exposure_ms,
        "second camera": not (sensors.second or recording.exposure_ms),
        "IMU": not has_imu,
        "intrinsics": not (recording.fx or "cam0/sensor.yaml" in copied),
        "calibration of the second camera": sensors.second
        and "cam1/sensor.yaml" not in copied
        and (second.problem or not second.camera or second.mount is None),
        "pose of the camera on the IMU": has_imu and sensors.mount is None,
    }
    return [part for part, lacks in lacking.items() if lacks]
