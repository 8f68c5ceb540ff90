"""Video files. Each is one recording, unless its camera cut a take into several."""

from functools import partial
from pathlib import Path

import numpy as np

from dbcli.errors import UserError
from dbcli.ingest.containers.video import SUFFIXES, describe_frames
from dbcli.ingest.files import find_images, images_in, plain_name
from dbcli.ingest.frame_times import retimed, rising
from dbcli.ingest.recordings.finding import find_files, refuse_both_sides
from dbcli.ingest.recordings.footage import Footage, Inside, Place, Query, Shot, Stream
from dbcli.ingest.recordings.takes import takes
from dbcli.manifests.data import TIMING_OPTIONS
from dbcli.messages import count, listing, say

NAME = "video"
LAYOUTS = "videos"
ORDER = 3
OPTIONS = TIMING_OPTIONS

#: Among more images than this for each, a video is a preview of the data, and not the data.
_MOST_STILLS = 3


def find(path: Path, query: Query) -> list[Place]:
    files = find_files(path, SUFFIXES)
    stills = find_images(path) if files and path.is_dir() else []
    if len(stills) > _MOST_STILLS * len(files):
        if images_in(path) and not (query.options.fps or query.sharp):
            raise UserError(
                f"{path} holds both {listing([file.name for file in files], 3)} and "
                f"{count(len(stills), 'image')} ({listing(stills, 3)}); name a video itself, or "
                f"add {query.flag('fps=VALUE')} to read the images as a recording."
            )
        return []
    if stills:
        say(f"{query.dataset}: only the videos in {path} are read, not {listing(stills, 5)}.")
    refuse_both_sides(path, files, query)
    recordings = takes(files, partial(describe_frames, index=query.index))
    return [Place(plain_name(parts[0].stem), parts[0].parent, tuple(parts)) for parts in recordings]


def describe(place: Place, query: Query) -> Footage:
    times, shots = np.empty(0), list[Shot]()
    for path in place.files:
        video = describe_frames(path, query.index)
        stamps = np.array(video["times"])
        if shots:  # Each part has its own clock, and follows the last by one usual interval.
            intervals = np.r_[np.diff(times), np.diff(stamps)]
            stamps += times[-1] - stamps[0] + (np.median(intervals) if len(intervals) else 0)
        times = np.r_[times, stamps]
        shots += [
            Shot(f"{number:06d}", path, Inside(locator, digest, *video["size"]))
            for number, (locator, digest) in enumerate(video["frames"], len(shots))
        ]
    if len(place.files) > 1 and not query.sharp:
        say(
            f"{query.dataset}: {listing([file.name for file in place.files], 8)} go on from each "
            "other, and count as one recording; if they are separate takes, give each a folder."
        )
    times = retimed(rising(times.tolist()), query.options.fps, query.options.start_s)
    digests = {path: query.index.digest(path) for path in place.files}
    return Footage(Stream(place.path.name, times, shots, is_video=True), containers=digests)
