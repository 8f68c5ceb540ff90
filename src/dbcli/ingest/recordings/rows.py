"""One recording's rows, and the digest of its content."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.containers import image_at, refuse_too_long
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.files import FileIndex, FileInfo
from dbcli.ingest.images import Reading
from dbcli.ingest.pose_files import FrameTimes
from dbcli.ingest.recordings.choosing import FRAME_COUNTS, choose_frames, references
from dbcli.ingest.recordings.exposing import exposed_rows, refuse_unrenderable
from dbcli.ingest.recordings.footage import Footage, Place, Query, Shot
from dbcli.ingest.recordings.setup import Recording, check_size
from dbcli.ingest.recordings.timing import interpolate
from dbcli.ingest.recordings.truth import Poses, stored_path
from dbcli.messages import count, listing, say
from dbcli.warehouse.reader import Row


class Written(NamedTuple):
    #: Its columns of `sequences`, and its rows of `sequence_frames`.
    sequence: Row
    frames: list[Row]
    #: No path enters it.
    digest: str


def settings_row(recording: Recording) -> dict[str, Any]:
    """Returns the recording's settings that are not None, as columns of `sequences`."""
    row = {key: value for key, value in asdict(recording).items() if value is not None}
    if lens := row.pop("lens", None):
        row |= {"distortion_model": lens.model, "distortion": list(lens.coefficients)}
    return row


def write(place: Place, footage: Footage, recording: Recording, query: Query) -> Written:
    where, stream, options = place.path, footage.frames, query.options
    refuse_too_long(len(stream.times), where)
    refuse_unrenderable(where, footage, recording, query)
    poses, truth_source = _read_truth(place, footage, query)
    if poses and not stream.shots:
        counts = dict.fromkeys(FRAME_COUNTS, 0)
        return Written(settings_row(recording) | counts | truth_source, [], digest(poses.digest))
    split = bool(recording.exposure_ms) or options.gaps == "split"
    choice = choose_frames(where, footage, poses.times if poses else None, recording, split)
    times, sides = stream.times[choice.kept], {"rgb": [stream.shots[i] for i in choice.kept]}
    if twins := [name for name, uses in Counter(s.name for s in sides["rgb"]).items() if uses > 1]:
        raise UserError(f"{where} has two frames called {listing(twins)}; rename one.")
    if choice.depth:
        sides["depth"] = choice.depth
    if footage.reference:
        sides["reference"] = references(where, stream, footage.reference, choice.kept)
    infos = {side: inspect_shots(shots, query.index) for side, shots in sides.items()}
    size = one_size([info for of_side in infos.values() for info in of_side])
    check_size(where, size, footage, recording, query)
    frames: list[Row] = [
        {
            "item_id": place.name,
            "frame": frame,
            "timestamp": time,
            "frame_name": shot.name,
            "frame_id": f"{place.name}/{shot.name}",
            "blur_digest": infos["rgb"][frame].digest,
            "sub_poses": [],
            "after_gap": choice.after_gap[frame] or None,
        }
        for frame, (time, shot) in enumerate(zip(times.tolist(), sides["rgb"], strict=True))
    ]
    bits = dict(zip(("rgb", "reference"), options.bit_depths(), strict=True))
    keys = {
        side: _add_images(frames, side, shots, infos[side], bits.get(side), place.folder)
        for side, shots in sides.items()
    }
    if choice.depth:
        first, row = choice.depth[0], frames[0]
        DepthFile(image_at(first.path, row["depth_digest"], row["depth_locator"]), 1).read()
    if poses:
        at_frames = interpolate(poses.times, poses.poses, times, np.zeros(1))[:, 0]
        for row, pose, posed in zip(frames, at_frames, choice.posed, strict=True):
            row["true_pose"] = pose if posed else None
        if recording.exposure_ms:
            frames = exposed_rows(frames, keys["rgb"], poses, recording)
    sequence = settings_row(recording) | choice.counts
    sequence |= {"width": size[0], "height": size[1]} | truth_source
    if not poses and footage.calibration.mount is not None:
        sequence["camera_in_body"] = footage.calibration.mount.ravel().tolist()
    images = [key for of_frame in zip(*keys.values(), strict=True) for key in of_frame]
    cuts = [row["frame"] for row in frames if row["after_gap"]]
    content = times.tolist(), images, *([cuts] if cuts else [])
    return Written(sequence, frames, digest(recording, poses and poses.digest, content))


def _read_truth(place: Place, footage: Footage, query: Query) -> tuple[Poses | None, Row]:
    """The poses, and the column that says where they lie."""
    if not (truth := footage.truth):
        return None, {}
    times, names = footage.frames.times, [shot.name for shot in footage.frames.shots]
    frames = FrameTimes([times], [dict(zip(names, times.tolist(), strict=True))])
    poses = Poses.of(truth, query.options, frames)
    if poses.note:
        say(poses.note)
    truth = truth if poses.has_stamps else replace(truth, form="kitti")
    return poses, {"truth_source": truth.stored(place.folder)}


def inspect_shots(shots: Sequence[Shot], index: FileIndex) -> list[FileInfo]:
    files = iter(index.inspect([shot.path for shot in shots if not shot.inside]))
    return [
        FileInfo(f"image {shot.name} of {shot.path}", "", *shot.inside[1:], problem=None)
        if shot.inside
        else next(files)
        for shot in shots
    ]


def one_size(infos: Sequence[FileInfo]) -> tuple[int, int]:
    if problems := [problem for info in infos if (problem := info.problem_as_data)]:
        more = (
            f" The sequence has {count(len(problems), 'such file')}." if len(problems) > 1 else ""
        )
        raise UserError(problems[0] + more)
    first = infos[0]
    for info in infos:
        if (info.width, info.height) != (first.width, first.height):
            raise UserError(
                f"{info.path} is {info.width}x{info.height} but {first.path} is {first.width}x"
                f"{first.height}; a sequence's frames and registered depth need one size."
            )
    return first.width or 0, first.height or 0


def _add_images(
    frames: list[Row],
    side: str,
    shots: Sequence[Shot],
    infos: Sequence[FileInfo],
    bits: int | None,
    folder: Path,
) -> list[str]:
    """Fills in that side's columns, and gives what identifies each of its images."""
    keys = []
    for row, shot, info in zip(frames, shots, infos, strict=True):
        row[f"{side}_path"], row[f"{side}_digest"] = stored_path(shot.path, folder), info.digest
        row[f"{side}_locator"] = shot.inside and shot.inside.locator
        if side == "depth":
            keys.append(info.digest)
        else:
            reading = Reading(bool(info.revised), bits)
            row[f"{side}_reading"] = reading.stored()
            keys.append(reading.key(info.digest))
    return keys
