"""A synthetic exposure turns a clip of recorded frames into blurred ones with references."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.images import to_unit_range
from dbcli.vision.conversion import to_bytes
from dbcli.vision.dense_exposure import blur_length_px, expose_densely
from dbcli.vision.exposure import expose
from dbcli.vision.geometry import Camera, relative, to_matrices


@dataclass(frozen=True, slots=True)
class Exposed:
    digest: str
    recorded: Frame = field(compare=False)
    #: Where the camera was during the exposure, as (n, 7).
    sub_poses: Array = field(compare=False)
    dense: bool = field(compare=False)

    def read(self, reader: Reader) -> Image:
        recorded, scene = to_bytes(reader(self.recorded.input)), self._scene(reader)
        if self.dense:
            return to_unit_range(expose_densely(recorded, *scene, least=len(self.sub_poses)))
        return to_unit_range(expose(recorded, *scene))

    def length_px(self, reader: Reader) -> float:
        return blur_length_px(*self._scene(reader))

    def _scene(self, reader: Reader) -> tuple[Array, Camera, Array]:
        """The depth, the camera and its path."""
        frame = self.recorded
        assert frame.depth and frame.camera and frame.pose is not None  # noqa: PT018
        poses = to_matrices(np.vstack([frame.pose, self.sub_poses]))
        return reader(frame.depth), frame.camera, relative(poses[1:], poses[0])


def exposed(clip: Clip, renderings: Sequence[tuple[str, Array]], dense: bool) -> Clip:
    """`renderings` has each blurred frame's digest and sub-poses."""
    frames = [
        replace(
            frame,
            digest=digest,
            input=Exposed(digest, frame, poses, dense),
            reference=frame.input,
            shares_reference=dense,
        )
        for frame, (digest, poses) in zip(clip.frames, renderings, strict=True)
    ]
    return replace(clip, frames=frames)
