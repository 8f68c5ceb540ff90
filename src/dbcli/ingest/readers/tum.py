"""Sequences in TUM's layout, which ETH3D's share: lists of images, and a trajectory."""

from pathlib import Path
from typing import Any

from dbcli.ingest.files import find_folders
from dbcli.ingest.recordings.calibration import Calibration, read_calibration
from dbcli.ingest.recordings.footage import Footage, Place, Query, Stream
from dbcli.ingest.recordings.setup import states_camera
from dbcli.ingest.recordings.truth import Truth
from dbcli.ingest.tum_text import read_image_list

NAME, PLAIN_NAME = "TUM RGB-D", "TUM's layout"
LAYOUTS = "sequences in the layout of TUM RGB-D and ETH3D (rgb.txt)"
HOMES = {
    "depth": "depth.txt",
    "poses": "groundtruth.txt",
    "intrinsics": "calibration.txt",
    "reference": "sharp.txt",
}

_DEPTH_SCALE = 5000.0
_PAPER = {"fx": 525.0, "fy": 525.0, "cx": 319.5, "cy": 239.5, "depth_scale": _DEPTH_SCALE}


def defaults(dataset: str) -> dict[str, Any]:
    return _PAPER | {"exposure_ms": 20.0} if dataset == "tum" else {}


def find(path: Path, query: Query) -> list[Place]:
    folders = find_folders(path, lambda f: any((f / n).is_file() for n in ("rgb.txt", "depth.txt")))
    return list(map(Place.of_folder, folders))


def describe(place: Place, query: Query) -> Footage:
    folder, options = place.folder, query.options
    truth, lens = folder / "groundtruth.txt", folder / "calibration.txt"
    calibrated = lens.is_file() and not options.calibration and not states_camera(query)
    return Footage(
        _stream(folder / "rgb.txt"),
        _stream(file) if (file := folder / "depth.txt").exists() else None,
        _stream(file) if (file := folder / "sharp.txt").exists() else None,
        read_calibration(lens) if calibrated else Calibration(),
        Truth((truth,), "tum") if truth.exists() else None,
        _DEPTH_SCALE if calibrated else None,
    )


def _stream(listing: Path) -> Stream:
    times, files = read_image_list(listing)
    return Stream.of_files(listing.name, times, [listing.parent / file for file in files])
