"""A registered data set as clips, from the rows that its reader stored."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dbcli.ingest.clips import Clip, Frame
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.exposure import exposed
from dbcli.ingest.images import ImageFile
from dbcli.vision.geometry import Camera
from dbcli.warehouse.reader import Row, Snapshot


def read_clips(warehouse: Snapshot, dataset: str, root: Path) -> list[Clip]:
    """In the order of their names. No file is opened."""
    rows = warehouse.rows("from sequences where dataset = $name order by item_id", name=dataset)
    sequences = [_sequence(warehouse, row, root / row["folder"]) for row in rows]
    return sequences or list(_groups_of_pairs(warehouse, dataset, root))


def _groups_of_pairs(warehouse: Snapshot, dataset: str, root: Path) -> Iterator[Clip]:
    groups = defaultdict(list)
    for row in warehouse.stream("from pairs where dataset = $name", name=dataset):
        groups[row["group_id"]].append(row)
    for group_id, rows in sorted(groups.items()):
        rows.sort(key=lambda row: (_counting_order(row["item_id"]), row["item_id"]))
        yield Clip(group_id, [_pair(row, place, root) for place, row in enumerate(rows)])


def _counting_order(name: str) -> str:
    """Puts frame 2 before frame 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), name)


def _pair(row: Row, place: int, root: Path) -> Frame:
    name = f"{row['dataset']}/{row['item_id']}"
    return Frame(
        name,
        name,
        row["group_id"],
        row["item_id"],
        place,
        (row["width"] or 0) * (row["height"] or 0),
        # All unusable files have one digest. Their names keep them apart, so each is reported.
        name if row["problem"] else f"{row['blur_digest']}:{row['sharp_digest']}",
        ImageFile(root / row["blur_path"], row["blur_digest"]),
        ImageFile(root / row["sharp_path"], row["sharp_digest"]),
        problem=row["problem"],
    )


def _sequence(warehouse: Snapshot, sequence: Row, folder: Path) -> Clip:
    dataset, item_id = sequence["dataset"], sequence["item_id"]
    camera = Camera(*(sequence[name] for name in Camera._fields))
    frames, renderings = [], []
    for row in warehouse.stream(
        "from sequence_frames where dataset = $dataset and item_id = $item_id order by frame",
        dataset=dataset,
        item_id=item_id,
    ):
        frame = Frame(
            f"{dataset}/{item_id}/{row['frame_name']}",
            f"{dataset}/{row['frame_id']}",
            item_id,
            item_id,
            row["frame"],
            sequence["width"] * sequence["height"],
            row["rgb_digest"],
            ImageFile(folder / row["rgb_path"], row["rgb_digest"]),
            depth=DepthFile(
                ImageFile(folder / row["depth_path"], row["depth_digest"]), sequence["depth_scale"]
            ),
            camera=camera,
            pose=np.array(row["true_pose"]),
            time_s=row["timestamp"],
        )
        frames.append(frame)
        renderings.append((row["blur_digest"], np.reshape(row["sub_poses"], (-1, 7))))
    clip = Clip(item_id, frames, sequence["problem"])
    return exposed(clip, renderings) if sequence["exposure_ms"] else clip
