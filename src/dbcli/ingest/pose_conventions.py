"""The ways in which a file can write a camera's pose, and how each becomes ours."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.manifests.data import AXES, OPTICAL_AXES, DataOptions
from dbcli.manifests.trackers import TrackerOptions
from dbcli.vision.geometry import to_matrices, to_rows

_BODY_FRAMES = ("forward,left,up", "right,up,back", "forward,right,down")
#: For messages: how the poses would fit if that option were changed.
MEANINGS = {
    "pose_direction": "inverted",
    "quaternion_order": "with qw at the other end",
    "pose_axes": "with other axes",
    "position_scale": "with positions in another unit",
}


class Convention(NamedTuple):
    """The fields are the options of the same names. The defaults are TUM's."""

    pose_direction: str = "camera_to_world"
    quaternion_order: str = "xyzw"
    #: Where the x, y and z axes of the posed frame point, as the camera sees it.
    pose_axes: str = OPTICAL_AXES
    #: The file's units per metre.
    position_scale: float = 1.0

    @classmethod
    def of(
        cls, options: DataOptions | TrackerOptions, declared: Collection[str] = ()
    ) -> "Convention":
        """What a file has `declared` is applied as it is read, and must not be applied twice."""
        return cls(**options.model_dump(include={*cls._fields} - {*declared}, exclude_none=True))

    def changes_from(self, other: "Convention") -> dict:
        return {key: value for key, value in self._asdict().items() if value != getattr(other, key)}

    def to_camera(self, rows: Array) -> Array:
        """From (n, 7) rows as the file has them to the camera in the world, in metres."""
        if self.quaternion_order == "wxyz":
            rows = rows[:, [0, 1, 2, 4, 5, 6, 3]]
        if self.pose_direction == "world_to_camera" or self.pose_axes != OPTICAL_AXES:
            poses = to_matrices(rows)
            poses = np.linalg.inv(poses) if self.pose_direction == "world_to_camera" else poses
            rows = to_rows(poses @ _axes(self.pose_axes))
        return np.column_stack([rows[:, :3] / self.position_scale, rows[:, 3:]])

    def to_camera_rows(self, rows: Array) -> Array:
        """The same for (n, 8) rows that start with a time, with one spelling for each pose."""
        table = np.column_stack([rows[:, 0], self.to_camera(rows[:, 1:])])
        # A quaternion and its negative are one rotation. Adding zero turns -0.0 into 0.0.
        turns = table[:, 4:]
        turns *= np.sign(np.take_along_axis(turns, np.abs(turns).argmax(axis=1)[:, None], axis=1))
        return table + 0.0

    def to_file(self, rows: Array) -> Array:
        """The reverse of `to_camera`."""
        poses = to_matrices(rows) @ _axes(self.pose_axes).T
        rows = to_rows(np.linalg.inv(poses) if self.pose_direction == "world_to_camera" else poses)
        rows[:, :3] *= self.position_scale
        return rows[:, [0, 1, 2, 6, 3, 4, 5]] if self.quaternion_order == "wxyz" else rows


def conventions() -> list[Convention]:
    """Every combination of direction, quaternion order and axes."""
    directions, orders = ("camera_to_world", "world_to_camera"), ("xyzw", "wxyz")
    return list(itertools.starmap(Convention, itertools.product(directions, orders, AXES)))


def other_conventions(options: TrackerOptions, now: Convention) -> list[Convention]:
    """The conventions that a tracker's poses may be in, given the options that the user has set."""
    stated = options.model_dump(exclude_none=True).keys()
    every = (other._replace(position_scale=now.position_scale) for other in conventions())
    return [other for other in every if not other.changes_from(now).keys() & stated]


def misfit_words(
    fitting: Iterable[Convention], now: Convention, declared: Collection[str], against: str
) -> str:
    """Says that a tracker's poses fit only in another convention, and names the likeliest."""
    changes = min((other.changes_from(now) for other in fitting), key=rarity)
    remedy = " and ".join(f"option {key} to {value}" for key, value in changes.items())
    remedy = f"set the tracker's {remedy}"
    if changes.keys() & declared:
        remedy = "write them under a header that names their columns"
    how = " and ".join(MEANINGS[key] for key in changes)
    return f"the poses fit {against} only {how}; {remedy}"


def rarity(changes: Mapping[str, object]) -> float:
    """How unusual these changes are. Of several that fit, a message names the most usual."""
    if "pose_axes" not in changes:
        return len(changes)
    return len(changes) + (0.1 if changes["pose_axes"] in _BODY_FRAMES else 0.5)


def _axes(name: str) -> Array:
    """Takes the camera's coordinates to those of the posed frame."""
    matrix = np.eye(4)
    matrix[:3, :3] = AXES[name]
    return matrix
