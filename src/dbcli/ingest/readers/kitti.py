"""KITTI odometry: `sequences/00/` with times.txt, calib.txt and image_0, and `poses/00.txt`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.files import find_folders, images_in
from dbcli.ingest.recordings.calibration import Calibration, pinhole, seen_from
from dbcli.ingest.recordings.footage import Footage, Place, Query, Sensors, Stream
from dbcli.ingest.recordings.second_camera import second_camera
from dbcli.ingest.recordings.truth import Truth
from dbcli.ingest.tum_text import numbers, read_times
from dbcli.messages import listing
from dbcli.textfiles import read_text

NAME = "KITTI odometry"
LAYOUTS = "KITTI odometry (times.txt and image_0)"

#: The left cameras first, grey and then colour.
_CAMERAS = ("image_0", "image_2", "image_1", "image_3")


def find(path: Path, query: Query) -> list[Place]:
    def is_sequence(folder: Path) -> bool:
        return bool(_cameras(folder)) and any(
            (folder / name).is_file() for name in ("times.txt", "calib.txt")
        )

    return list(map(Place.of_folder, find_folders(path, is_sequence, levels=3)))


def describe(place: Place, query: Query) -> Footage:
    folder, cameras = place.folder, _cameras(place.folder)
    if (camera := query.options.camera or cameras[0]) not in cameras:
        raise UserError(
            f"{folder} has no camera {camera}; set {query.dataset}.camera to one of "
            f"{listing(cameras)}."
        )
    frames, calibration = _camera(folder, camera)
    tops = folder.parent.parent, folder.resolve().parent.parent
    homes = [folder / "poses.txt", *(top / "poses" / f"{place.name}.txt" for top in tops)]
    poses = next(filter(Path.is_file, homes), None)
    return Footage(
        frames,
        calibration=calibration,
        truth=Truth((poses,), "kitti", mount=calibration.mount) if poses else None,
    )


def sensors_of(place: Place, footage: Footage, query: Query) -> Sensors:
    folder, first = place.folder, footage.calibration
    if not (second := second_camera(footage.frames.label, _cameras(folder), folder, query)):
        return Sensors(first.mount)
    frames, calibration = _camera(folder, second)
    return Sensors(first.mount, frames, seen_from(first, calibration))


def _camera(folder: Path, camera: str) -> tuple[Stream, Calibration]:
    files = images_in(folder / camera)
    times = read_times(folder / "times.txt", len(files), folder / camera)
    file = folder / "calib.txt"
    calibration = _calibration(file, f"P{camera[-1]}") if file.exists() else Calibration()
    return Stream.of_files(camera, times, files), calibration


def _cameras(folder: Path) -> list[str]:
    return [name for name in _CAMERAS if (folder / name).is_dir()]


def _calibration(path: Path, name: str) -> Calibration:
    """A projection takes points from the first camera, whose poses the ground truth gives."""
    lines = re.findall(rf"(?im)^\W*{name}\b\W*?:(.*)$", read_text(path))
    distinct = {tuple(numbers(line, f"In {path}, the line {name}")) for line in lines}
    if len(distinct) != 1 or len(values := distinct.pop()) != 12:
        raise UserError(f"{path} needs one line `{name}:` with 12 numbers; restore the file.")
    projection: Array = np.reshape(values, (3, 4))
    intrinsics, mount = projection[[0, 1, 0, 1], [0, 1, 2, 2]], np.eye(4)
    mount[:3, 3] -= np.linalg.lstsq(projection[:, :3], projection[:, 3])[0]
    return replace(pinhole(path, intrinsics.tolist(), mount=mount), file=path)
