"""A recording as its reader describes it, whatever the format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.ingest.files import FileIndex, plain_name
from dbcli.ingest.frame_times import rising
from dbcli.ingest.recordings.calibration import Calibration
from dbcli.ingest.recordings.truth import Truth
from dbcli.manifests.data import DataOptions
from dbcli.manifests.study import PAPER


@dataclass(frozen=True)
class Query:
    """The data set that a reader is asked about."""

    dataset: str
    options: DataOptions
    index: FileIndex
    #: Whether it is asked for the set's sharp reference.
    sharp: bool = False
    #: Where the format would have `depth`, `poses`, `intrinsics` and a `reference`.
    homes: Mapping[str, str] = field(default_factory=dict)
    #: That of a synthetic exposure, if there is one.
    rendering: str = PAPER

    def parts(self, names: Iterable[str]) -> str:
        """For a message on what a recording lacks."""
        return " or ".join(f"{n} ({self.homes[n]})" if n in self.homes else n for n in names)

    def flag(self, setting: str) -> str:
        """What to type for an option, given as `key=VALUE`."""
        return f"--data-option {self.dataset}.{setting}"


class Place(NamedTuple):
    """Where a reader has found one recording."""

    name: str
    #: What its stored paths start from.
    folder: Path
    #: The videos or bags that hold its frames, in order.
    files: tuple[Path, ...] = ()

    @classmethod
    def of_folder(cls, folder: Path) -> "Place":
        return cls(plain_name((folder.resolve() if folder.name == ".." else folder).name), folder)

    @property
    def path(self) -> Path:
        return self.files[0] if self.files else self.folder


class Inside(NamedTuple):
    """An image that lies inside a video or a bag."""

    #: How to find it there. See `ingest.containers`.
    locator: str
    #: Of its pixels, as that file holds them.
    digest: str
    width: int
    height: int


class Shot(NamedTuple):
    name: str
    path: Path
    #: None where the file is the image.
    inside: Inside | None = None


class Stream(NamedTuple):
    """The images of one sensor."""

    #: What messages call it, such as `rgb.txt`.
    label: str
    #: In seconds, and rising.
    times: Array
    shots: Sequence[Shot]
    #: A video's first timestamp is its container's choice, and says nothing of its moment.
    is_video: bool = False
    #: Its times in whole nanoseconds, where the format has those. A float cannot hold them.
    stamps_ns: Sequence[int] = ()

    @classmethod
    def of_files(cls, label: str, times: Iterable[float], paths: Sequence[Path]) -> "Stream":
        """Puts the files in the order of their times."""
        timed = sorted(zip(times, paths, strict=True), key=itemgetter(0))
        shots = [Shot(plain_name(path.stem), path) for _, path in timed]
        return cls(label, rising([time for time, _ in timed]), shots)


#: Those of a ground truth without images.
NO_FRAMES = Stream("no images", np.empty(0), ())


@dataclass(frozen=True)
class Footage:
    frames: Stream
    #: Registered to the frames.
    depth: Stream | None = None
    #: The sharp view of each frame's moment.
    reference: Stream | None = None
    calibration: Calibration = field(default_factory=Calibration)
    truth: Truth | None = None
    #: The depth's units per metre, where the format says.
    depth_scale: float | None = None
    #: The SHA-256 of each video's or bag's file that it is read from.
    containers: dict[Path, str | None] = field(default_factory=dict)
    #: That of the frames, in a bag.
    topic: str = ""

    @property
    def descriptions(self) -> set[Path]:
        """The files that its camera and its poses come from."""
        lens = [self.calibration.file] if self.calibration.file else []
        return {*lens, *(self.truth.files if self.truth and self.truth.form != "bag" else ())}


@dataclass(frozen=True)
class Sensors:
    """What a recording has beside its footage, for stereo and visual-inertial trackers."""

    #: The pose of the footage's camera on the body, as 4×4. With an IMU, that is the body.
    mount: Array | None = None
    second: Stream | None = None
    #: Its `mount` is the second camera's pose as the first sees it.
    second_calibration: Calibration = field(default_factory=Calibration)
    #: Rows of a stamp in nanoseconds, the angular velocity and the acceleration.
    imu: Sequence[Sequence[float]] = ()
    #: The files that it has in EuRoC's form already, by their paths from `mav0`.
    originals: Mapping[str, Path] = field(default_factory=dict)
