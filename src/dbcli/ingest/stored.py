"""A registered data set as clips, from the rows that its reader stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np

from dbcli.ingest.clips import Clip, Frame, Rig
from dbcli.ingest.containers import Contained, image_at
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.exposure import exposed
from dbcli.ingest.files import counting_order
from dbcli.ingest.images import ImageFile, Reading
from dbcli.ingest.recordings.truth import PoseRows, Truth
from dbcli.manifests.data import DataOptions
from dbcli.vision.geometry import Camera
from dbcli.vision.lenses import Lens
from dbcli.warehouse.reader import Row, Snapshot


def read_clips(
    warehouse: Snapshot, dataset: str, root: Path, rigs: Sequence[Row] = ()
) -> list[Clip]:
    """The data set's clips, by name. No file is opened. `rigs` stand in for the stored ones."""
    rows = warehouse.rows("from sequences where dataset = $name order by item_id", name=dataset)
    options = read_options(warehouse, dataset)
    if rows:
        name = named_as(warehouse, dataset)
        clips = [_sequence(warehouse, row, name, root / row["folder"], options) for row in rows]
        sql = "select * exclude (files) from rigs where dataset = $name"
        rig_of = {row["item_id"]: row for row in rigs or warehouse.rows(sql, name=dataset)}
        for at, (clip, row) in enumerate(zip(clips, rows, strict=True)):
            if clip.frames and (rig := rig_of.get(clip.group_id)):
                clips[at] = replace(clip, rig=_rig(clip, rig, root / row["folder"], options))
    else:
        clips = list(_groups_of_pairs(warehouse, dataset, root))
    return [_trimmed(clip, options.trim) for clip in clips] if options.trim else clips


def named_as(warehouse: Snapshot, dataset: str) -> str:
    """What the user calls a stored data set. Frames have that name at every exposure."""
    sql = "select coalesce(derived_from, dataset) from datasets where dataset = $name"
    return warehouse.column(sql, name=dataset)[0]


def read_options(warehouse: Snapshot, dataset: str) -> DataOptions:
    [stored] = warehouse.column("select options from datasets where dataset = $name", name=dataset)
    return DataOptions.model_validate_json(stored)


def _trimmed(clip: Clip, trim: int) -> Clip:
    usable = [frame.place for frame in clip.frames if not frame.problem]
    ends = {*usable[:trim], *usable[-trim:]}
    return replace(clip, frames=[replace(f, trimmed=f.place in ends) for f in clip.frames])


def _groups_of_pairs(warehouse: Snapshot, dataset: str, root: Path) -> Iterator[Clip]:
    groups = defaultdict(list)
    for row in warehouse.stream("from pairs where dataset = $name", name=dataset):
        groups[row["group_id"]].append(row)
    for group_id, rows in sorted(groups.items()):
        rows.sort(key=lambda row: (counting_order(row["item_id"]), row["item_id"]))
        yield Clip(group_id, [_pair(row, place, root) for place, row in enumerate(rows)])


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
        input_shape=(row["height"], row["width"]) if row["width"] else None,
    )


def _sequence(
    warehouse: Snapshot, sequence: Row, name: str, folder: Path, options: DataOptions
) -> Clip:
    dataset, item_id, model = sequence["dataset"], sequence["item_id"], sequence["distortion_model"]
    camera = Camera(*(sequence[name] for name in Camera._fields)) if sequence["fx"] else None
    lens = Lens(model, tuple(sequence["distortion"])) if model else None
    frames, renderings, piece = [], [], 0
    for row in warehouse.stream(
        "from sequence_frames where dataset = $dataset and item_id = $item_id order by frame",
        dataset=dataset,
        item_id=item_id,
    ):
        rgb, depth, sharp = (_image(row, side, folder) for side in ("rgb", "depth", "reference"))
        assert rgb
        piece += bool(row["after_gap"])
        frame = Frame(
            f"{name}/{item_id}/{row['frame_name']}",
            f"{name}/{row['frame_id']}",
            item_id,
            item_id,
            row["frame"],
            sequence["width"] * sequence["height"],
            f"{rgb.digest}:{sharp.digest}" if sharp else rgb.digest,
            rgb,
            sharp,
            depth=DepthFile(depth, scale) if depth and (scale := sequence["depth_scale"]) else None,
            camera=camera,
            pose=None if row["true_pose"] is None else np.array(row["true_pose"]),
            time_s=row["timestamp"],
            lens=lens,
            piece=piece,
        )
        frames.append(frame)
        renderings.append((row["blur_digest"], np.reshape(row["sub_poses"], (-1, 7))))
    clip = Clip(item_id, frames, sequence["problem"], _pose_rows(sequence, frames, folder, options))
    return (
        exposed(clip, renderings, bool(sequence["rendering"])) if sequence["exposure_ms"] else clip
    )


def _rig(clip: Clip, row: Row, folder: Path, options: DataOptions) -> Rig | None:
    """None where the row is from before the recording changed."""
    stamps = dict(zip(row["timestamps"], row["stamps_ns"], strict=True))
    if any(frame.time_s not in stamps for frame in clip.frames):
        return None
    index_of = {time: index for index, time in enumerate(row.get("second_timestamps") or ())}
    group, frames = f"{clip.group_id} (second camera)", []
    for frame in (frame for frame in clip.frames if frame.time_s in index_of):
        path, sha256, locator, reading = (
            row[f"second_{column}"][index_of[frame.time_s]]
            for column in ("paths", "digests", "locators", "readings")
        )
        image = image_at(folder / path, sha256, locator, Reading.of(reading))
        name, place = f"{frame.name} (second camera)", len(clip.frames) + frame.place
        known = name, name, group, frame.item_id, place, prod(row["second_size"])
        frames.append(Frame(*known, image.digest, image, time_s=frame.time_s))
    second = _trimmed(Clip(group, frames), options.trim) if options.trim else Clip(group, frames)
    return Rig(row["digest"], stamps, second if frames else None, row["camera_in_imu"])


def _image(row: Row, side: str, folder: Path) -> ImageFile | Contained | None:
    if (path := row[f"{side}_path"]) is None:
        return None
    reading = Reading.of(row.get(f"{side}_reading"))
    return image_at(folder / path, row[f"{side}_digest"], row[f"{side}_locator"], reading)


def _pose_rows(
    sequence: Row, frames: list[Frame], folder: Path, options: DataOptions
) -> PoseRows | None:
    if not sequence["truth_source"]:
        return None
    truth = Truth.of_stored(sequence["truth_source"], folder)
    if truth.form != "kitti":
        return PoseRows(truth, options)
    posed = [frame for frame in frames if frame.pose is not None]
    return PoseRows(truth, options, np.array([np.r_[f.time_s, f.pose] for f in posed]))
