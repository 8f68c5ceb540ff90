"""A folder of numbered images, as one recording.

Nearly any folder of images could pass for one, so this is asked last and takes only plain cases.
"""

import re
from pathlib import Path

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.files import find_folders, find_images, images_in, subfolders
from dbcli.ingest.frame_times import retimed, rising
from dbcli.ingest.naming import BLURRED, SHARP
from dbcli.ingest.recordings.finding import refuse_both_sides
from dbcli.ingest.recordings.footage import Footage, Place, Query, Stream
from dbcli.ingest.tum_text import read_times
from dbcli.manifests.data import TIMING_OPTIONS
from dbcli.messages import say

NAME = "folder of frames"
LAYOUTS = "one recording's numbered frames, or with the data option fps a folder of such folders"
ORDER = 4
OPTIONS = TIMING_OPTIONS

_USUAL_FPS = 30.0
#: A name's last number, which may have decimals, with what stands around it.
_NUMBERED = re.compile(r"(.*?)([0-9]+(?:\.[0-9]+)?)([^0-9]*)")
#: By its number of digits, the units per second of a date since 1970.
_UNITS = {13: 10**3, 16: 10**6, 19: 10**9}


def find(path: Path, query: Query) -> list[Place]:
    if not path.is_dir():
        return []
    if not images_in(path):
        # Such folders may as well be the two sides of pairs, under names that are not known.
        wanted = query.options.fps or query.sharp
        folders = find_folders(path, lambda folder: bool(images_in(folder))) if wanted else []
        refuse_both_sides(path, folders, query)
    else:
        folders = [] if any(map(find_images, subfolders(path))) else [path]
        _refuse_one_side(path, query)
    return list(map(Place.of_folder, folders)) if all(map(_numbers, folders)) else []


def describe(place: Place, query: Query) -> Footage:
    folder, options, numbers = place.folder, query.options, _numbers(place.folder)
    files = sorted(numbers, key=lambda file: _in_order(numbers[file]))
    if len(set(map(_in_order, numbers.values()))) < len(files):
        raise UserError(f"In {folder}, two files have one number; keep one for each frame.")
    stated = _stated_times(folder, [numbers[file] for file in files])
    if stated is not None:
        times = retimed(stated, options.fps, options.start_s)
    else:
        # A number that is skipped is a frame that was dropped.
        places = np.array([int(numbers[file]) - int(numbers[files[0]]) for file in files], object)
        times = (places // (np.gcd.reduce(places) or 1)).astype(float) / (options.fps or _USUAL_FPS)
        times = retimed(times, None, options.start_s)
        if not (options.fps or query.sharp):
            say(
                f"{query.dataset}: the images in {folder} are taken as one recording's blurred "
                f"frames, at {_USUAL_FPS:g} a second; {query.flag('fps=VALUE')} sets another rate."
            )
    return Footage(Stream.of_files(place.name, times, files))


def _numbers(folder: Path) -> dict[Path, str]:
    """Maps each image to its number. Empty unless the names differ only in that number."""
    files = images_in(folder)
    matches = [match for file in files if (match := _NUMBERED.fullmatch(file.stem))]
    if len(matches) < max(len(files), 2) or len({match.group(1, 3) for match in matches}) > 1:
        return {}
    numbers = [match[2] for match in matches]
    wholes, _, decimals = zip(*(number.partition(".") for number in numbers), strict=True)
    # In `take1.0001` and `take1.0002`, the point only parts the name from the frame's number.
    if matches[0][1] and len(set(wholes)) == 1 and all(decimals):
        numbers = list(decimals) if np.median(np.diff(sorted(map(int, decimals)))) == 1 else numbers
    return dict(zip(files, numbers, strict=True))


def _in_order(number: str) -> tuple[int, float]:
    whole, _, decimals = number.partition(".")
    return int(whole), float(f"0.{decimals}")


def _stated_times(folder: Path, numbers: list[str]) -> Array | None:
    if (folder / "times.txt").is_file():
        return read_times(folder / "times.txt", len(numbers), folder)
    if any("." in number for number in numbers):
        return rising(list(map(float, numbers)))
    if all(len(number) in _UNITS and number[0] == "1" for number in numbers):
        return rising([int(number) / _UNITS[len(number)] for number in numbers])
    return None


def _refuse_one_side(folder: Path, query: Query) -> None:
    resolved = folder.resolve()
    if query.sharp or query.options.fps or query.options.reference:
        return
    if resolved.name.lower() in (*BLURRED, *SHARP):
        other = SHARP if resolved.name.lower() in BLURRED else BLURRED
        if any(sibling.name.lower() in other for sibling in subfolders(resolved.parent)):
            raise UserError(
                f"{folder} is one side of a set of pairs; name the folder above it, or add "
                f"{query.flag('fps=VALUE')} to read it as a recording."
            )
