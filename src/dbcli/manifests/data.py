"""What a user can say about a data set, in `[data.NAME]` or with `--data-option`."""

import itertools
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from dbcli.errors import UserError
from dbcli.manifests.explain import validated_options
from dbcli.manifests.study import Positive, Rendering, Settings

GROUPINGS = ("hyphen", "independent", "none")
MOST_EXPOSURES = 16

_DIRECTIONS = {
    "right": (1, 0, 0), "down": (0, 1, 0), "forward": (0, 0, 1),
    "left": (-1, 0, 0), "up": (0, -1, 0), "back": (0, 0, -1),
}  # fmt: skip
OPTICAL_AXES = "right,down,forward"
#: The 24 right-handed frames, each with its x, y and z axes in the camera's coordinates.
AXES = {
    ",".join(names): axes
    for names in itertools.permutations(_DIRECTIONS, 3)
    if np.linalg.det(axes := [_DIRECTIONS[name] for name in names]) > 0.5
}


def _as_text(value: object) -> str:
    """`10`, `[10, 16]` and `"10, 16"` are all written without spaces."""
    parts = value if isinstance(value, list | tuple) else [value]
    return ",".join(map(str, parts)).replace(" ", "").lower()


def _axes(value: str) -> str:
    if value not in AXES:
        raise ValueError(
            "must say where x, y and z of a right-handed frame point, as in forward,left,up, "
            f"not {value}"
        )
    return value


def _bit_depths(value: str) -> str:
    depths = value.split(",")
    if len(depths) > 2 or not set(depths) <= set(map(str, range(8, 17))):
        raise ValueError(f"must be from 8 to 16, or one such number for each side, not {value}")
    return value


def _numbers(value: str) -> str:
    try:
        if np.isfinite(np.array(value.split(","), float)).all():
            return value
    except ValueError:
        pass
    raise ValueError(f"must be numbers with commas between them, not {value}")


Axes = Annotated[str, BeforeValidator(_as_text), AfterValidator(_axes)]


class DataOptions(Settings):
    """An option that is left out takes the layout's default."""

    bit_depth: Annotated[str, BeforeValidator(_as_text), AfterValidator(_bit_depths)] | None = None
    trim: Annotated[int, Field(ge=0, le=100)] | None = None
    # Pairs.
    split: str | None = None
    blur_folder: str | None = None
    sharp_folder: str | None = None
    pairs: str | None = None
    sides: Literal["as_named", "exchanged"] | None = None
    copies: Literal["keep", "merge"] | None = None
    groups: str | None = None
    list_file: str | None = None
    unaligned: bool | None = None
    aligned_metrics: bool | None = None
    # Recordings.
    fx: Positive | None = None
    fy: Positive | None = None
    cx: Positive | None = None
    cy: Positive | None = None
    depth_scale: Positive | None = None
    exposure_ms: Annotated[float, Field(ge=0, le=1000)] | None = None
    exposure_samples: Annotated[int, Field(ge=3, le=99)] | None = None
    rendering: Rendering | None = None
    max_pairing_gap_s: Annotated[float, Field(gt=0, le=1)] | None = None
    max_truth_gap_s: Annotated[float, Field(gt=0, le=10)] | None = None
    pose_direction: Literal["camera_to_world", "world_to_camera"] | None = None
    quaternion_order: Literal["xyzw", "wxyz"] | None = None
    pose_axes: Axes | None = None
    position_scale: Positive | None = None
    truth_run: Annotated[int, Field(ge=1)] | None = None
    gaps: Literal["track", "split"] | None = None
    camera: str | None = None
    second_camera: str | None = None
    calibration: str | None = None
    distortion_model: Literal["none", "radtan", "equidistant"] | None = None
    distortion: Annotated[str, BeforeValidator(_as_text), AfterValidator(_numbers)] | None = None
    poses: str | None = None
    reference: str | None = None
    share: Annotated[float, Field(gt=0, le=1)] | None = None
    # Videos and folders of frames.
    fps: Annotated[float, Field(ge=0.1, le=100_000)] | None = None
    start_s: Annotated[float, Field(ge=-1e11, le=1e11)] | None = None
    # Bags.
    topic: str | None = None
    depth_topic: str | None = None
    camera_info_topic: str | None = None
    pose_topic: str | None = None
    reference_topic: str | None = None
    imu_topic: str | None = None

    def bit_depths(self) -> tuple[int | None, int | None]:
        """The bits in use in the blurred and in the sharp images. None if it is all 16."""
        depths = [None if d == "16" else int(d) for d in (self.bit_depth or "16").split(",")]
        return depths[0], depths[-1]


PAIR_OPTIONS = (
    "split", "blur_folder", "sharp_folder", "pairs", "groups", "list_file", "sides", "copies",
    "unaligned", "aligned_metrics",
)  # fmt: skip
TIMING_OPTIONS = ("fps", "start_s")
BAG_OPTIONS = (
    "topic",
    "depth_topic",
    "camera_info_topic",
    "pose_topic",
    "reference_topic",
    "imu_topic",
)
#: The options that recordings of every format take.
RECORDING_OPTIONS = DataOptions.model_fields.keys() - {*PAIR_OPTIONS, *TIMING_OPTIONS, *BAG_OPTIONS}


def refuse_other_options(
    dataset: str, options: DataOptions, taken: Collection[str], at: str
) -> None:
    """`taken` are the options that a reader takes, and `at` says what it found."""
    for key in (key for key in options.model_dump(exclude_none=True) if key not in taken):
        raise UserError(
            f"{at}, so the option {dataset}.{key} does not apply; check the path, or remove the "
            "option."
        )


def data_options(dataset: str, values: dict[str, Any]) -> DataOptions:
    return validated_options(DataOptions, dataset, values)


def exposure_list(dataset: str, value: object) -> list[float]:
    """The option `exposure_ms`, which may be a list, in rising order."""
    if isinstance(value, str):
        value = re.split(r"[,;\s]+", value.strip("[](),; "))
    given = list(value) if isinstance(value, Collection) else [value]
    if not 0 < len(given) <= MOST_EXPOSURES:
        raise UserError(
            f"In the options of {dataset}, exposure_ms has {len(given):,} values; give 1 to "
            f"{MOST_EXPOSURES}."
        )
    checked = (data_options(dataset, {"exposure_ms": exposure}).exposure_ms for exposure in given)
    return sorted({exposure + 0 for exposure in checked if exposure is not None})


def anchor_paths(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The options with their file names made absolute, so that they hold from any folder."""
    files = {
        key: str((folder / Path(value).expanduser()).absolute())
        for key in ("groups", "list_file", "pairs", "calibration", "poses", "reference")
        if isinstance(value := values.get(key), str | Path) and value not in ("", *GROUPINGS)
    }
    return values | files
