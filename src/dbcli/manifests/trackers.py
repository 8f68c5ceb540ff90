"""What a user can say about a tracker, with `--tracker-option`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from dbcli.manifests.data import Axes
from dbcli.manifests.explain import validated_options
from dbcli.manifests.study import Positive, Settings

_STARTING_S, _FRAME_S = 600, 2


class TrackerOptions(Settings):
    """Where `scale` or a convention is unstated, poses that belie its default get no answer."""

    #: Whether the alignment also fits a scale, as a monocular tracker needs.
    scale: bool | None = None
    pose_direction: Literal["camera_to_world", "world_to_camera"] | None = None
    quaternion_order: Literal["xyzw", "wxyz"] | None = None
    pose_axes: Axes | None = None
    position_scale: Positive | None = None
    #: The most time between a pose and the ground truth that it is matched with.
    max_gap_s: Annotated[float, Field(gt=0, le=1)] = 0.01
    #: Whether it writes only keyframes. A frame between two of them then lacks nothing.
    keyframes: bool | None = None
    #: A command is given at most so many frames of a recording, evenly spaced.
    max_frames: Annotated[int, Field(ge=3)] | None = None
    time_limit_s: Positive | None = None
    #: How `{sequence}` is laid out. Only EuRoC's has a second camera and an IMU.
    layout: Literal["tum", "euroc"] = "tum"

    def for_scoring(self) -> dict[str, Any]:
        """The options that decide a stored trajectory's scores, and so enter their keys."""
        return self.model_dump(exclude={"time_limit_s", "max_frames"}, exclude_defaults=True)

    def limit_s(self, n_frames: int) -> float:
        return self.time_limit_s or _STARTING_S + _FRAME_S * n_frames


def tracker_options(label: str, values: Mapping[str, Any]) -> TrackerOptions:
    return validated_options(TrackerOptions, label, values)
