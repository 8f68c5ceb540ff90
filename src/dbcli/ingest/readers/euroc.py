"""EuRoC's layout, which TUM-VI's export shares: `mav0/cam0/data.csv`, in nanoseconds."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dbcli.errors import UserError
from dbcli.ingest.files import find_folders, subfolders
from dbcli.ingest.frame_times import rising
from dbcli.ingest.recordings.calibration import (
    Calibration,
    read_calibration,
    read_mount,
    read_second_camera,
    seen_from,
)
from dbcli.ingest.recordings.footage import Footage, Place, Query, Sensors, Stream
from dbcli.ingest.recordings.second_camera import second_camera
from dbcli.ingest.recordings.truth import Truth
from dbcli.ingest.tum_text import in_seconds, read_stamped_files
from dbcli.messages import listing

NAME = "EuRoC's layout"
LAYOUTS = "EuRoC and TUM-VI (mav0/cam0/data.csv)"

#: The sensors that give whole poses, the best first. A laser tracker gives only positions.
_TRUTHS = ("state_groundtruth_estimate0", "mocap0", "vicon0")


def find(path: Path, query: Query) -> list[Place]:
    def named(sensors: Path) -> Place:
        """The folder around `mav0` has the sequence's name."""
        place = Place.of_folder(sensors)
        return (
            place._replace(name=Place.of_folder(sensors.parent).name)
            if place.name == "mav0"
            else place
        )

    return list(map(named, find_folders(path, lambda folder: bool(_cameras(folder)), levels=3)))


def describe(place: Place, query: Query) -> Footage:
    sensors, cameras = place.folder, _cameras(place.folder)
    if (camera := query.options.camera or cameras[0]) not in cameras:
        raise UserError(
            f"{sensors} has no camera {camera}; set {query.dataset}.camera to one of "
            f"{listing(cameras)}."
        )
    frames = _stream(sensors / camera)
    homes = (sensors / camera / "sensor.yaml", sensors.resolve().parent / "dso" / "camchain.yaml")
    file = next(filter(Path.is_file, homes), None)
    calibration = read_calibration(file, camera) if file else Calibration()
    return Footage(frames, calibration=calibration, truth=_truth(sensors, calibration))


def sensors_of(place: Place, footage: Footage, query: Query) -> Sensors:
    folder, first = place.folder, footage.calibration
    camera = query.options.camera or _cameras(folder)[0]
    files = {name: folder / name for name in ("body.yaml", "imu0/data.csv", "imu0/sensor.yaml")}
    files["cam0/sensor.yaml"] = folder / camera / "sensor.yaml"
    sensors = Sensors(first.mount)
    if second := second_camera(camera, _cameras(folder), folder, query):
        file = files["cam1/sensor.yaml"] = folder / second / "sensor.yaml"
        if file.is_file():
            calibration = seen_from(first, read_calibration(file))
        else:
            in_camchain = first.file and read_second_camera(first.file, first, second)
            calibration = in_camchain or Calibration()
        sensors = Sensors(first.mount, _stream(folder / second), calibration)
    return replace(sensors, originals={name: f for name, f in files.items() if f.is_file()})


def _stream(camera: Path) -> Stream:
    files = read_stamped_files(listed := camera / "data.csv", in_ns=True)
    times = in_seconds(rising([stamp / 10**9 for stamp in files]), listed)
    paths = [camera / "data" / file for file in files.values()]
    stream = Stream.of_files(f"{camera.name}/data.csv", times, paths)
    return stream._replace(stamps_ns=list(map(int, files)))


def _cameras(folder: Path) -> list[str]:
    inner = subfolders(folder) if folder.is_dir() else []
    return [f.name for f in inner if f.name.startswith("cam") and (f / "data.csv").is_file()]


def _truth(sensors: Path, camera: Calibration) -> Truth | None:
    """The poses are those of a sensor, which has its own place on the body, as the camera has."""
    for folder in (sensors / name for name in _TRUTHS):
        if (folder / "data.csv").is_file():
            sensor_mount = read_mount(file) if (file := folder / "sensor.yaml").is_file() else None
            body = None if sensor_mount is None else np.linalg.inv(sensor_mount)
            files = (folder / "data.csv",)
            return Truth(files, "euroc", mount=camera.mount, body=body, shift_s=camera.shift_s)
    return None
