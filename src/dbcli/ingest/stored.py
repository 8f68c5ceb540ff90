"""A registered data set as clips, from the rows that its reader stored."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from dbcli.ingest.clips import Clip, Frame
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.exposure import exposed
from dbcli.ingest.images import ImageFile, Reading
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.tum_text import read_pose_rows
from dbcli.manifests.data import DataOptions
from dbcli.vision.geometry import Camera
from dbcli.warehouse.reader import Row, Snapshot


def read_clips(warehouse: Snapshot, dataset: str, root: Path) -> list[Clip]:
    """In the order of their names. No file is opened."""
    rows = warehouse.rows("from sequences where dataset = $name order by item_id", name=dataset)
    if not rows:
        return list(_groups_of_pairs(warehouse, dataset, root))
    options = read_options(warehouse, dataset)
    return [_sequence(warehouse, row, root / row["folder"], options) for row in rows]


def read_options(warehouse: Snapshot, dataset: str) -> DataOptions:
    [stored] = warehouse.column("select options from datasets where dataset = $name", name=dataset)
    return DataOptions.model_validate_json(stored)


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
    blur, sharp = (
        ImageFile(root / row[f"{s}_path"], row[f"{s}_digest"], Reading.of(row[f"{s}_reading"]))
        for s in ("blur", "sharp")
    )
    return Frame(
        name,
        name,
        row["group_id"],
        row["item_id"],
        place,
        (row["width"] or 0) * (row["height"] or 0),
        # All unusable files have one digest. Their names keep them apart, so each is reported.
        name if row["problem"] else f"{blur.digest}:{sharp.digest}",
        blur,
        sharp,
        problem=row["problem"],
    )


def _sequence(warehouse: Snapshot, sequence: Row, folder: Path, options: DataOptions) -> Clip:
    dataset, item_id = sequence["dataset"], sequence["item_id"]
    camera = Camera(*(sequence[name] for name in Camera._fields))
    frames, renderings = [], []
    for row in warehouse.stream(
        "from sequence_frames where dataset = $dataset and item_id = $item_id order by frame",
        dataset=dataset,
        item_id=item_id,
    ):
        rgb = ImageFile(folder / row["rgb_path"], row["rgb_digest"], Reading.of(row["rgb_reading"]))
        frame = Frame(
            f"{dataset}/{item_id}/{row['frame_name']}",
            f"{dataset}/{row['frame_id']}",
            item_id,
            item_id,
            row["frame"],
            sequence["width"] * sequence["height"],
            rgb.digest,
            rgb,
            depth=DepthFile(
                ImageFile(folder / row["depth_path"], row["depth_digest"]), sequence["depth_scale"]
            ),
            camera=camera,
            pose=np.array(row["true_pose"]),
            time_s=row["timestamp"],
        )
        frames.append(frame)
        renderings.append((row["blur_digest"], np.reshape(row["sub_poses"], (-1, 7))))
    rows = partial(
        read_pose_rows, folder / "groundtruth.txt", Convention.of(options), options.truth_run
    )
    clip = Clip(item_id, frames, sequence["problem"], rows)
    return exposed(clip, renderings) if sequence["exposure_ms"] else clip
