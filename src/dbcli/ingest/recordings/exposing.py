"""What a synthetic exposure needs of a recording, and what it adds to each frame's row."""

import math
from pathlib import Path

import numpy as np

from dbcli.arrays import Array
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.recordings.footage import Footage, Query
from dbcli.ingest.recordings.setup import Recording
from dbcli.ingest.recordings.timing import interpolate
from dbcli.ingest.recordings.truth import Poses
from dbcli.warehouse.reader import Row

_RENDERING = ("fx", "fy", "cx", "cy", "depth_scale", "exposure_ms", "exposure_samples")
#: As often as motion capture measures the path.
_POSE_EVERY_MS = 10


def refuse_unrenderable(where: Path, footage: Footage, recording: Recording, query: Query) -> None:
    if not recording.exposure_ms:
        return
    as_recorded = f"use the frames as recorded with {query.flag('exposure_ms=0')}"
    has = {"depth": footage.depth, "poses": footage.truth, "intrinsics": recording.fx}
    if lacks := [name for name, present in has.items() if not present]:
        raise UserError(
            f"A synthetic exposure needs depth, poses and intrinsics, and {where} has no "
            f"{query.parts(lacks)}; {as_recorded}."
        )
    if footage.reference:
        raise UserError(f"{where} has a sharp reference, so its blur is real; {as_recorded}.")
    if recording.lens:
        raise UserError(
            f"A synthetic exposure needs a camera without distortion, and that of {where} has "
            f"some; ignore it with {query.flag('distortion_model=none')}, or {as_recorded}."
        )


def offsets_s(recording: Recording) -> Array:
    """The times of the sub-poses, from the frame's timestamp. The dense rendering adds its own."""
    samples = recording.exposure_samples
    if recording.rendering:
        samples = max(samples, math.ceil(recording.exposure_ms / _POSE_EVERY_MS) + 1)
    return np.linspace(-0.5, 0.5, samples) * recording.exposure_ms / 1000


def exposed_rows(
    frames: list[Row], keys: list[str], poses: Poses, recording: Recording
) -> list[Row]:
    """`frames` are rows of `sequence_frames` as recorded, and `keys` their images' digests."""
    times = np.array([row["timestamp"] for row in frames])
    sub_poses = interpolate(poses.times, poses.poses, times, offsets_s(recording))
    rendering = [poses.digest, *(getattr(recording, key) for key in _RENDERING)]
    rendering += [recording.rendering] if recording.rendering else []
    rows = []
    for row, key, motion in zip(frames, keys, sub_poses, strict=True):
        blurred = digest(rendering, row["timestamp"], key, row["depth_digest"])
        # The tag ties a user's restored file to the very frame that it was made from.
        name = f"{row['frame_id']}-{blurred[:8]}"
        rows.append(row | {"frame_id": name, "blur_digest": blurred, "sub_poses": motion.ravel()})
    return rows
