"""Every data set is read as clips of frames, whatever its format and whatever it lacks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Protocol

from dbcli.arrays import Array
from dbcli.digests import digest
from dbcli.vision.geometry import Camera
from dbcli.vision.lenses import Lens

#: The kinds of data set beside `pairs`. Only `rgbd` has all that the built-in tracker is scored
#: with: depth, intrinsics and poses.
RGBD, VIDEO = RECORDING_KINDS = ("rgbd", "video")


class Source(Protocol):
    """An image that is read on demand. It need not be a file."""

    @property
    def digest(self) -> str: ...

    def read(self, reader: "Reader") -> Array:
        """An image that is made from others gets them from `reader`."""


class Reader:
    """Reads each source once, however many views, methods and renderings ask for it."""

    def __init__(self) -> None:
        self._images: dict[Source, Array] = {}

    def __call__(self, source: Source) -> Any:
        if source not in self._images:
            self._images[source] = source.read(self)
        return self._images[source]


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """The image that methods are given, and whatever else is known of that moment."""

    #: `dataset/group/frame`. Seeded methods derive their random numbers from it.
    name: str
    #: `dataset/frame_id`, by which a user's folder of outputs knows it.
    input_name: str
    group_id: str
    #: The item under which its results are stored: the pair itself, or the whole sequence.
    item_id: str
    #: Its place in its clip, from 0.
    place: int
    pixels: int
    #: Identifies the input together with its reference.
    digest: str
    input: Source
    reference: Source | None = None
    #: In metres, with zero where nothing was measured.
    depth: Source | None = None
    camera: Camera | None = None
    #: The true pose, as `tx ty tz qx qy qz qw`.
    pose: Array | None = None
    #: The frame's time in its recording. None for a pair.
    time_s: float | None = None
    #: Why it cannot be used.
    problem: str | None = None
    #: The distortion of the input, the reference and the depth alike.
    lens: Lens | None = None
    #: How many gaps in the ground truth were cut out before it. No step joins two pieces.
    piece: int = 0
    #: Whether results of its reference alone are shared by all exposures. See `unexposed`.
    shares_reference: bool = False
    #: The input's height and width, where they are known without reading it.
    input_shape: tuple[int, int] | None = None
    #: Whether the option `trim` keeps it from being scored. Video methods are still given it.
    trimmed: bool = False

    @property
    def has(self) -> frozenset[str]:
        """The optional fields that this frame has, to be compared with a measure's `needs`."""
        optional = ("reference", "depth", "camera", "pose", "time_s")
        return frozenset(name for name in optional if getattr(self, name) is not None)

    def unexposed(self) -> "Frame":
        """A copy whose key ignores the exposure, for work that reads only the reference."""
        if not (self.shares_reference and self.reference):
            return self
        return replace(self, digest=f"reference:{self.reference.digest}", input_name=self.name)

    def digest_with(self, needs: frozenset[str]) -> str:
        """Identifies its input and reference, and whatever else is among these needs."""
        if needs <= {"reference"}:
            return self.digest
        depth = self.depth and (self.depth.digest, getattr(self.depth, "units_per_metre", None))
        pose = None if self.pose is None else self.pose.tolist()
        known = {"depth": depth, "camera": self.camera, "pose": pose, "time_s": self.time_s}
        needed = {name: known[name] for name in needs & known.keys()}
        if self.lens and "camera" in needs:
            needed["lens"] = self.lens
        return digest(self.digest, needed)


@dataclass(frozen=True)
class Rig:
    """What stereo and visual-inertial trackers get beside a clip."""

    #: Identifies its stamps, its IMU and its calibration.
    digest: str
    #: Each frame's time in whole nanoseconds, by its time in seconds.
    stamps_ns: Mapping[float, int]
    #: The second camera's frames. Each has its partner's time, and a place after all of the clip's.
    second: "Clip | None"
    #: The first camera's pose as the IMU sees it, as 16 values.
    camera_in_imu: Sequence[float] | None


@dataclass(frozen=True)
class Clip:
    """One group's frames in order: a sequence, or the pairs of one scene."""

    group_id: str
    frames: Sequence[Frame]
    #: Why the whole clip cannot be used. It then has no frames.
    problem: str | None = None
    #: Reads the camera's whole ground truth, as rows of a time and a pose. None without any.
    pose_rows: Callable[[], Array] | None = field(default=None, compare=False)
    #: It is read only for a tracker that asks for EuRoC's layout.
    rig: Rig | None = None

    @property
    def pieces(self) -> list[list[Frame]]:
        """The frames, split at the gaps in the ground truth. The pieces are still one group."""
        return [list(piece) for _, piece in groupby(self.frames, lambda frame: frame.piece)]
