"""The layouts in which a SLAM system can be given a stream: TUM's, and EuRoC's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from dbcli.arrays import Array, Image
from dbcli.compute.engine.samples import Scene
from dbcli.compute.trackers import sequence_files as tum
from dbcli.compute.trackers.sequence_files import Files
from dbcli.ingest.clips import Frame, Rig
from dbcli.ingest.recordings.rigs import BYTES_AS_TEXT
from dbcli.vision.conversion import to_bytes, to_grey


class Layout:
    """TUM's layout. Images are written with each run's noise, and other files unchanged."""

    #: What it adds to the keys of runs.
    identity: tuple[str, ...] = ()

    def frames(self, tracked: Sequence[Frame]) -> Sequence[Frame]:
        """All that a method must restore for these frames of the recording, by rising place."""
        return tracked

    def image_name(self, frame: Frame) -> str:
        return tum.image_name(frame)

    def pixels(self, output: Image) -> Array:
        return to_bytes(output)

    def frame_files(self, scene: Scene) -> Files:
        return tum.depth_files(scene)

    def text_files(self, frames: Sequence[Frame]) -> Files:
        return tum.text_files(frames)


TUM = Layout()


@dataclass(eq=False)
class EurocLayout(Layout):
    """Both cameras in grey, with the IMU and the calibration.

    ORB-SLAM3 looks for both images under one stamp, and Kimera pairs them by their lines. So only
    the frames that both cameras have are written, each pair under the first camera's stamp.
    """

    rig: Rig
    #: The column `files` of `rigs`. It is large, and so is filled in only for a run that is made.
    files: str = ""

    def __post_init__(self) -> None:
        self.identity = "euroc", self.rig.digest

    def frames(self, tracked: Sequence[Frame]) -> Sequence[Frame]:
        paired, partners = self.paired(tracked), self._partners()
        return [*paired, *(partners[frame.time_s] for frame in paired if partners)]

    def paired(self, tracked: Sequence[Frame]) -> Sequence[Frame]:
        """Those of the first camera's frames that are written."""
        partners = self._partners()
        return [frame for frame in tracked if not self.rig.second or frame.time_s in partners]

    def _partners(self) -> dict[float | None, Frame]:
        frames = self.rig.second.frames if self.rig.second else ()
        return {frame.time_s: frame for frame in frames if not frame.trimmed}

    def image_name(self, frame: Frame) -> str:
        return f"mav0/{self._camera(frame)}/data/{self._stamp(frame)}.png"

    def pixels(self, output: Image) -> Array:
        return to_bytes(to_grey(output))

    def frame_files(self, scene: Scene) -> Files:
        return iter(())

    def text_files(self, frames: Sequence[Frame]) -> Files:
        for name, text in json.loads(self.files).items():
            yield f"mav0/{name}", text.encode(BYTES_AS_TEXT)
        stamps = sorted(set(map(self._stamp, frames)))
        listed = "#timestamp [ns],filename\n" + "".join(f"{ns},{ns}.png\n" for ns in stamps)
        for camera in sorted(set(map(self._camera, frames))):
            yield f"mav0/{camera}/data.csv", listed.encode()
        yield "times.txt", "".join(f"{ns}\n" for ns in stamps).encode()  # For ORB-SLAM3.

    def _camera(self, frame: Frame) -> str:
        return "cam1" if self.rig.second and frame.group_id == self.rig.second.group_id else "cam0"

    def _stamp(self, frame: Frame) -> int:
        return self.rig.stamps_ns[frame.time_s or 0]
