"""A synthetic exposure turns a clip of recorded frames into blurred ones with references."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.images import to_unit_range
from dbcli.vision.conversion import to_bytes
from dbcli.vision.exposure import expose
from dbcli.vision.geometry import relative, to_matrices


@dataclass(frozen=True, slots=True)
class Exposed:
    digest: str
    recorded: Frame = field(compare=False)
    #: Where the camera was during the exposure, as (n, 7).
    sub_poses: Array = field(compare=False)

    def read(self, reader: Reader) -> Image:
        frame = self.recorded
        assert frame.depth and frame.camera and frame.pose is not None  # noqa: PT018
        poses = to_matrices(np.vstack([frame.pose, self.sub_poses]))
        recorded, depth_m = to_bytes(reader(frame.input)), reader(frame.depth)
        return to_unit_range(expose(recorded, depth_m, frame.camera, relative(poses[1:], poses[0])))


def exposed(clip: Clip, renderings: Sequence[tuple[str, Array]]) -> Clip:
    """`renderings` has each blurred frame's digest and sub-poses."""
    frames = [
        replace(frame, digest=digest, input=Exposed(digest, frame, poses), reference=frame.input)
        for frame, (digest, poses) in zip(clip.frames, renderings, strict=True)
    ]
    return replace(clip, frames=frames)
