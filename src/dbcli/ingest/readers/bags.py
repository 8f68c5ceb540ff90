"""ROS 1 bags, ROS 2 bags and MCAP files. Each is one recording, unless its recorder split it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers import check_frame_size
from dbcli.ingest.containers.bag import list_images, list_imus, list_topics, read_imu, read_poses
from dbcli.ingest.files import files_in, plain_name
from dbcli.ingest.frame_times import rising
from dbcli.ingest.recordings.calibration import Calibration, is_rectified, of_ros_camera
from dbcli.ingest.recordings.finding import find_files
from dbcli.ingest.recordings.footage import (
    NO_FRAMES,
    Footage,
    Inside,
    Place,
    Query,
    Sensors,
    Shot,
    Stream,
)
from dbcli.ingest.recordings.topics import Topics
from dbcli.ingest.recordings.truth import Truth
from dbcli.manifests.data import BAG_OPTIONS
from dbcli.messages import count, say

NAME = "ROS bag"
LAYOUTS = "ROS 1 and ROS 2 bags and MCAP files"
ORDER = 2
OPTIONS = BAG_OPTIONS
HOMES = {
    "depth": "the option depth_topic",
    "poses": "the option pose_topic",
    "intrinsics": "the option camera_info_topic",
}

_SUFFIXES = {".bag", ".mcap", ".db3", ".zstd"}
#: The parts of one recording follow each other closer than this.
_SEAM_NS = 2 * 10**9
_PART = r"(?<=.)_\d+$"


class _Image(NamedTuple):
    #: Both in nanoseconds.
    stamp: int
    logged: int
    digest: str
    width: int
    height: int
    bag: Path


def find(path: Path, query: Query) -> list[Place]:
    """A ROS 2 bag is a folder with metadata.yaml, which names its files."""
    files = (f for f in find_files(path, _SUFFIXES, 3) if f.suffix != ".zstd" or _in_folder(f))
    bags = dict.fromkeys(f.parent if f != path and _in_folder(f) else f for f in files)
    runs: list[list[Path]] = []
    for bag in bags:
        if runs and _goes_on(runs[-1][-1], bag, query):
            runs[-1].append(bag)
        else:
            runs.append([bag])
    return [_place(run) for run in runs]


def describe(place: Place, query: Query) -> Footage:
    topics, bags = _topics(place, [_contents(bag, query) for bag in place.files], query)
    frames, poses = topics.frames(), topics.poses()
    digests = {file: query.index.digest(file) for bag in place.files for file in _files(bag)}
    if not frames:
        if not poses:
            raise UserError(
                f"{place.path} has no topic of camera images; to score trajectories against its "
                f"poses, add {query.flag('pose_topic=NAME')}."
            )
        return Footage(NO_FRAMES, truth=_truth(bags(poses), poses, None, query), containers=digests)
    depth, sharp = topics.depth(frames), topics.reference()
    calibration = Calibration()
    if camera := topics.camera(frames):
        info = topics.known[camera]["camera"]
        calibration = of_ros_camera(f"{camera} in {place.path}", info, frames)
    return Footage(
        _stream(bags(frames), frames, query),
        _stream(bags(depth), depth, query) if depth else None,
        _stream(bags(sharp), sharp, query) if sharp else None,
        calibration,
        _truth(bags(poses), poses, topics.mount(poses, frames), query) if poses else None,
        _depth_scale(topics.known[depth]) if depth else None,
        digests,
        frames,
    )


def sensors_of(place: Place, footage: Footage, query: Query) -> Sensors:
    parts = [_contents(bag, query) for bag in place.files]
    for bag, part in zip(place.files, parts, strict=True):
        part["topics"] = part["topics"] | _listed(bag, "imus", partial(list_imus, bag), query)
    (topics, bags), first, sensors = _topics(place, parts, query), footage.topic, Sensors()
    if imu := topics.imu():
        rows = {row[0]: row for bag in bags(imu) for row in read_imu(bag, imu)}
        if not all(any(any(row[at : at + 3]) for row in rows.values()) for at in (1, 4)):
            raise UserError(
                f"{imu} in {place.path} lacks the angular velocity or the acceleration; name a "
                f"topic that has both with {query.flag('imu_topic=NAME')}, or none."
            )
        sensors = Sensors(topics.mount(imu, first), imu=sorted(rows.values()))
    if not (second := topics.second(first)):
        return sensors
    info, beside = topics.second_info(second), topics.mount(first, second)
    calibration = of_ros_camera(second, info, second) if info else Calibration()
    if info and is_rectified(second) and info["p"][0] and info["p"][3]:
        beside = np.eye(4)
        beside[0, 3] = -info["p"][3] / info["p"][0]
    elif topics.known[first]["frame"] == topics.known[second]["frame"]:
        beside = None  # Some drivers give both cameras the left one's frame.
    stream = _stream(bags(second), second, query)
    return replace(sensors, second=stream, second_calibration=replace(calibration, mount=beside))


def _topics(
    place: Place, parts: list[dict[str, Any]], query: Query
) -> tuple[Topics, Callable[[str], tuple[Path, ...]]]:
    """The topics of all of a recording's bags, and which bags have each. `parts` is per bag."""
    merged = {
        key: {k: v for p in parts[::-1] for k, v in p[key].items()} for key in ("topics", "static")
    }

    def bags(topic: str) -> tuple[Path, ...]:
        return tuple(b for b, p in zip(place.files, parts, strict=True) if topic in p["topics"])

    return Topics(place.path, merged, query), bags


def _depth_scale(topic: dict[str, Any]) -> float:
    if (unit_m := topic.get("depth_unit_m") or 0) > 0:
        return float(f"{1 / unit_m:.6g}")  # It is stored in single precision.
    return 1.0 if topic["encoding"] == "32fc1" else 1000.0


def _in_folder(file: Path) -> bool:
    return file.suffix.lower() != ".bag" and (file.parent / "metadata.yaml").is_file()


def _place(run: list[Path]) -> Place:
    if run[0].is_dir():
        return Place.of_folder(run[0])._replace(files=(run[0],))
    name = re.sub(_PART, "", run[0].stem) if len(run) > 1 else run[0].stem
    return Place(plain_name(name), run[0].parent, tuple(run))


def _series(bag: Path) -> str:
    """A recorder numbers the parts, and may put each one's date before that, or nothing else."""
    return re.sub(rf"(_?[-\d]{{19}})?{_PART}", "", bag.stem)


def _goes_on(before: Path, bag: Path, query: Query) -> bool:
    """The parts of one recording must not count as independent recordings."""
    if before.is_dir() or bag.is_dir() or before.parent != bag.parent:
        return False
    if _series(before) != _series(bag):
        return False
    with suppress(UserError):  # The error is reported when that bag is read as a recording.
        (began, end), (start, _) = (_contents(part, query)["span_ns"] for part in (before, bag))
        return bool(began < start and abs(start - end) < _SEAM_NS)
    return False


def _files(bag: Path) -> list[Path]:
    return files_in(bag, _SUFFIXES) if bag.is_dir() else [bag]


def _listed(bag: Path, question: str, work: Callable[[], Any], query: Query) -> Any:
    first, *others = _files(bag)
    return query.index.listed(first, repr([question, *map(query.index.digest, others)]), work)


def _contents(bag: Path, query: Query) -> dict[str, Any]:
    if any(file.suffix == ".zstd" for file in _files(bag)):
        raise UserError(
            f"{bag} is compressed as a whole, so no frame can be read by itself; write it anew "
            "with `ros2 bag convert`, without compression_mode: file."
        )
    return _listed(bag, "topics", partial(list_topics, bag), query)


def _stream(bags: Sequence[Path], topic: str, query: Query) -> Stream:
    """In the order of their header stamps. An image that was logged twice counts once."""
    images = [
        _Image._make([*image, bag])
        for bag in bags
        for image in _listed(bag, f"images {topic}", partial(list_images, bag, topic), query)
    ]
    subject = f"{query.dataset}: in {topic} of {bags[0].name},"
    once = list(
        {(image.stamp, image.digest): image for image in _stamped(images, subject)}.values()
    )
    if repeats := len(images) - len(once):
        say(f"{subject} {count(repeats, 'image')} logged twice will count once.")
    once.sort(key=lambda image: (image.stamp, image.logged))
    shots = []
    for number, image in enumerate(once):
        check_frame_size(image.width, image.height, image.bag)
        inside = Inside(f"bag {image.logged} {topic}", image.digest, image.width, image.height)
        shots.append(Shot(f"{number:06d}", image.bag, inside))
    stamps = [image.stamp for image in once]
    return Stream(topic, rising([stamp / 10**9 for stamp in stamps]), shots, stamps_ns=stamps)


def _stamped(images: list[_Image], subject: str) -> list[_Image]:
    """An image without a stamp is taken to have been logged as late as its neighbours were."""
    n_distinct = len({(image.stamp, image.digest) for image in images})
    if 2 * len({image.stamp for image in images} - {0}) < n_distinct:
        say(f"{subject} most images have no stamp of their own, so the times of logging count.")
        return [image._replace(stamp=image.logged) for image in images]
    # A simulation's clock starts at zero.
    first = 1 if not images[0].stamp and images[1:] and 0 < images[1].stamp < 10**9 else 0
    known = [image for image in images if image.stamp]
    if not (n_unstamped := len(images) - len(known) - first):
        return images
    say(f"{subject} {count(n_unstamped, 'image')} with a stamp of zero will stay where logged.")
    logged, leads = [image.logged for image in known], [i.stamp - i.logged for i in known]
    return images[:first] + [
        image._replace(
            stamp=image.stamp or image.logged + int(np.interp(image.logged, logged, leads))
        )
        for image in images[first:]
    ]


def _truth(bags: tuple[Path, ...], topic: str, mount: Array | None, query: Query) -> Truth:
    def listed(bag: Path) -> list[list[float]]:
        return _listed(bag, f"poses {topic}", lambda: read_poses(bag, topic).tolist(), query)

    rows = np.reshape([row for bag in bags for row in listed(bag)], (-1, 8))
    if not np.isfinite(rows).all(axis=1).any():
        raise UserError(
            f"{topic} in {bags[0]} holds no pose with a unit quaternion; choose another."
        )
    return Truth(bags, "bag", topic, mount, listed=rows)
