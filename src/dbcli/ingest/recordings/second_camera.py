"""Which of a recording's cameras makes a stereo pair with the one that is scored."""

from collections.abc import Collection
from pathlib import Path

from dbcli.errors import UserError
from dbcli.ingest.recordings.footage import Query
from dbcli.ingest.recordings.setup import NONE
from dbcli.messages import listing

#: What the left and the right camera are called by ROS, EuRoC, KITTI and RealSense.
_SIDES = {
    "left": "right", "Left": "Right", "cam0": "cam1", "cam2": "cam3", "image_0": "image_1",
    "image_2": "image_3", "infra1": "infra2", "fisheye1": "fisheye2", "Infrared_1": "Infrared_2",
    "Fisheye_1": "Fisheye_2",
}  # fmt: skip


def second_camera(first: str, cameras: Collection[str], where: Path, query: Query) -> str | None:
    """Cameras are named by their folders or topics. None where there is none, or is to be none."""
    others, wanted = [name for name in cameras if name != first], query.options.second_camera
    if wanted is None:
        right = {first.replace(*sides) for sides in _SIDES.items()}
        return next((name for name in others if name in right), None)
    chosen = next((name for name in others if name.strip("/") == wanted.strip("/")), None)
    if chosen is None and wanted != NONE:
        raise UserError(
            f"{where} has no second camera {wanted}; set {query.dataset}.second_camera to one of "
            f"{listing([*others, NONE])}."
        )
    return chosen
