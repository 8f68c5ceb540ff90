"""Video files. Each is one recording, unless its camera cut a take into several."""

from functools import partial
from pathlib import Path

import numpy as np

from dbcli.ingest.containers.video import describe_frames
from dbcli.ingest.files import find_images, plain_name
from dbcli.ingest.recordings.finding import find_files, refuse_both_sides
from dbcli.ingest.recordings.footage import Footage, Inside, Place, Query, Shot, Stream
from dbcli.ingest.recordings.takes import takes
from dbcli.ingest.recordings.timing import retimed, rising
from dbcli.manifests.data import TIMING_OPTIONS
from dbcli.messages import listing, say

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
    found = takes(files, partial(describe_frames, index=query.index))
    return [Place(plain_name(own[0].stem), own[0].parent, tuple(own)) for own in found]


def describe(place: Place, query: Query) -> Footage:
    times, shots = np.empty(0), list[Shot]()
    for path in place.files:
        found = describe_frames(path, query.index)
        own = np.array(found["times"])
        if shots:  # Each part has its own clock, and follows the last by one usual interval.
            intervals = np.r_[np.diff(times), np.diff(own)]
            own += times[-1] - own[0] + (np.median(intervals) if len(intervals) else 0)
        times = np.r_[times, own]
        shots += [
            Shot(f"{number:06d}", path, Inside(locator, digest, *found["size"]))
            for number, (locator, digest) in enumerate(found["frames"], len(shots))
        ]
    if len(place.files) > 1 and not query.sharp:
        say(
            f"{query.dataset}: {listing([file.name for file in place.files], 8)} go on from each "
            "other, and count as one recording; if they are separate takes, give each a folder."
        )
    times = retimed(rising(times.tolist()), query.options.fps, query.options.start_s)
    digests = {path: query.index.digest(path) for path in place.files}
    return Footage(Stream(place.path.name, times, shots), containers=digests)
