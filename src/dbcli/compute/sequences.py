"""A registered RGB-D sequence, and the reading and blurring of its frames."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.measure.conversion import to_bytes
from dbcli.compute.odometry.exposure import expose
from dbcli.compute.odometry.geometry import Camera, relative, to_matrices
from dbcli.ingest.depth import read_depth
from dbcli.ingest.images import ImageFile, to_unit_range
from dbcli.warehouse.reader import Row, Snapshot


@dataclass(frozen=True, slots=True)
class RgbdFrame:
    #: `dataset/group/frame`, from which seeded methods draw.
    name: str
    #: `dataset/frame_id`, by which users' methods know it.
    input_name: str
    #: Identifies the blurred frame.
    digest: str
    rgb: ImageFile
    depth: ImageFile
    camera: Camera
    depth_scale: float
    #: The true pose, then the exposure's sub-poses if it has any. Only `load` reads them.
    poses: Array = field(compare=False)

    def load(self) -> tuple[Image, Image, Array]:
        """The blurred frame, the recorded frame, and the depth in metres."""
        recorded, depth_m = self.rgb.read_rgb(), read_depth(self.depth, self.depth_scale)
        if len(self.poses) == 1:
            return recorded, recorded, depth_m
        poses = to_matrices(self.poses)
        blurred = expose(to_bytes(recorded), depth_m, self.camera, relative(poses[1:], poses[0]))
        return to_unit_range(blurred), recorded, depth_m

    def read_rgb(self) -> Image:
        return self.load()[0]


@dataclass(frozen=True)
class RgbdSequence:
    item_id: str
    pixels: int
    exposed: bool
    #: Empty where there is a problem.
    frames: list[RgbdFrame]
    problem: str | None


def read_sequences(warehouse: Snapshot, dataset: str, root: Path) -> list[RgbdSequence]:
    rows = warehouse.rows("from sequences where dataset = $name order by item_id", name=dataset)
    return [
        RgbdSequence(
            row["item_id"],
            (row["width"] or 0) * (row["height"] or 0),
            row["exposure_ms"] > 0,
            _frames(warehouse, row, root / row["folder"]),
            row["problem"],
        )
        for row in rows
    ]


def _frames(warehouse: Snapshot, sequence: Row, folder: Path) -> list[RgbdFrame]:
    dataset, item_id = sequence["dataset"], sequence["item_id"]
    camera = Camera(*(sequence[name] for name in Camera._fields))
    rows = warehouse.stream(
        "from sequence_frames where dataset = $dataset and item_id = $item_id order by frame",
        dataset=dataset,
        item_id=item_id,
    )
    return [
        RgbdFrame(
            f"{dataset}/{item_id}/{row['frame_name']}",
            f"{dataset}/{row['frame_id']}",
            row["blur_digest"],
            ImageFile(folder / row["rgb_path"], row["rgb_digest"]),
            ImageFile(folder / row["depth_path"], row["depth_digest"]),
            camera,
            sequence["depth_scale"],
            np.reshape(row["true_pose"] + row["sub_poses"], (-1, 7)),
        )
        for row in rows
    ]
