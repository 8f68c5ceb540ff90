"""Video files. Each is one recording."""

from pathlib import Path

import numpy as np

from dbcli.ingest.containers.video import describe_frames
from dbcli.ingest.files import find_images, plain_name
from dbcli.ingest.recordings.finding import find_files, refuse_both_sides
from dbcli.ingest.recordings.footage import Footage, Inside, Place, Query, Shot, Stream
from dbcli.ingest.recordings.timing import retimed
from dbcli.manifests.data import TIMING_OPTIONS

NAME = "video"
LAYOUTS = "videos"
ORDER = 3
OPTIONS = TIMING_OPTIONS

#: Among more images than this for each, a video is a preview of the data, and not the data.
_MOST_STILLS = 3
_SUFFIXES = {
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv",
    ".y4m", ".ts",
}  # fmt: skip


def find(path: Path, query: Query) -> list[Place]:
    files = find_files(path, _SUFFIXES)
    if files and path.is_dir() and len(find_images(path)) > _MOST_STILLS * len(files):
        return []
    refuse_both_sides(path, files, query)
    return [Place(plain_name(file.stem), file.parent, (file,)) for file in files]


def describe(place: Place, query: Query) -> Footage:
    [path] = place.files
    found = describe_frames(path, query.index)
    shots = [
        Shot(f"{number:06d}", path, Inside(locator, digest, *found["size"]))
        for number, (locator, digest) in enumerate(found["frames"])
    ]
    times = retimed(np.array(found["times"]), query.options.fps, query.options.start_s)
    return Footage(Stream(path.name, times, shots), containers={path: query.index.digest(path)})
