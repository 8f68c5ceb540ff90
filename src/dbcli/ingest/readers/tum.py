"""RGB-D sequences in TUM's layout, read into the frame lists that every method is run on."""

import hashlib
from collections import Counter
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.digests import digest, keyed
from dbcli.errors import UserError
from dbcli.ingest.decoders.levels import TooLargeError
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.files import FileIndex, FileInfo, plain_name, subfolders
from dbcli.ingest.images import ImageFile, Reading
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.scan import Scan
from dbcli.ingest.tum_text import read_image_list, read_trajectory
from dbcli.ingest.tum_timing import covered, interpolate, pair_streams
from dbcli.manifests.data import DataOptions, refuse_other_options
from dbcli.messages import count, listing, say
from dbcli.textfiles import refuse_unspellable

LAYOUTS = "RGB-D sequences in TUM's layout (rgb.txt, depth.txt and groundtruth.txt)"
MAX_FRAMES = 100_000
_PAIRED_SETS = ("gopro", "realblur_j", "realblur_r")

_CAMERA = {"fx": 525.0, "fy": 525.0, "cx": 319.5, "cy": 239.5, "depth_scale": 5000.0}
_PAPER: dict[str, Any] = _CAMERA | {"exposure_ms": 20.0}
_PAPER_SIZE = (640, 480)
#: These options enter keys through the poses and pixels that they give.
_READING = ("bit_depth", "truth_run", *Convention._fields)

Row = dict[str, Any]


@keyed(
    "Recording",
    "fx fy cx cy depth_scale exposure_ms exposure_samples max_pairing_gap_s max_truth_gap_s",
)
class Recording:
    """The options of an RGB-D set, with their defaults."""

    fx: float
    fy: float
    cx: float
    cy: float
    depth_scale: float
    exposure_ms: float = 0.0
    exposure_samples: int = 9
    max_pairing_gap_s: float = 0.02
    max_truth_gap_s: float = 0.1

    def offsets_s(self) -> Array:
        """The times of the sub-poses, from the frame's timestamp."""
        samples = self.exposure_samples if self.exposure_ms else 0
        return np.linspace(-0.5, 0.5, samples) * self.exposure_ms / 1000


def find_sequences(folder: Path, levels: int = 2) -> list[Path]:
    """The folder itself if it is a sequence, else those in it. Unpacking may add a level."""
    if any((folder / name).is_file() for name in ("rgb.txt", "depth.txt")):
        return [folder]
    inner = subfolders(folder) if levels else []
    return [found for each in inner for found in find_sequences(each, levels - 1)]


def read(dataset: str, root: Path, options: DataOptions, index: FileIndex) -> Scan | None:
    if dataset in _PAIRED_SETS or not (folders := find_sequences(root)):
        return None
    known = [field.name for field in fields(Recording)]
    refuse_other_options(dataset, options, [*known, *_READING], f"{root} holds RGB-D sequences")
    given = options.model_dump(include=set(known), exclude_none=True)
    if dataset != "tum" and (missing := [key for key in _CAMERA if key not in given]):
        raise UserError(
            f"{dataset} holds RGB-D sequences, so it must state its camera; add --data-option "
            f"{dataset}.KEY=VALUE for {', '.join(missing)}."
        )
    recording = Recording(**(_PAPER if dataset == "tum" else {}) | given)
    for folder in folders:
        refuse_unspellable(str(folder))
    names = [plain_name((f.resolve() if f.name == ".." else f).name) for f in folders]
    if twins := [name for name, uses in Counter(names).items() if uses > 1]:
        raise UserError(f"In {root}, two sequences are called {listing(twins)}; rename one.")
    sequences, frames, items = [], [], {}
    for name, folder in sorted(zip(names, folders, strict=True)):
        row = {"item_id": name, "folder": folder.relative_to(root).as_posix()} | asdict(recording)
        try:
            counts, own, content = _read_sequence(name, folder, recording, options, index)
            _check_intrinsics(dataset, folder, counts, recording, {"cx", "cy"} <= given.keys())
            _report_drops(dataset, name, counts)
        except TooLargeError:
            raise
        except UserError as error:
            counts, own, content = {"problem": str(error)}, [], "unusable"
        sequences.append(row | counts)
        frames += own
        items[name] = (name, content)
    tables = {"sequences": sequences, "sequence_frames": frames}
    problems = [row["problem"] for row in sequences if "problem" in row]
    details = asdict(recording) | options.model_dump(include=set(_READING), exclude_none=True)
    return Scan("rgbd", root, "TUM RGB-D", details, tables, items, problems)


def _read_sequence(
    name: str, folder: Path, recording: Recording, options: DataOptions, index: FileIndex
) -> tuple[Row, list[Row], str]:
    """The sequence's counts, its frames and its digest."""
    times, rgb_files = read_image_list(folder / "rgb.txt")
    depth_times, depth_files = read_image_list(folder / "depth.txt")
    truth_times, truth = read_trajectory(
        folder / "groundtruth.txt", Convention.of(options), options.truth_run
    )
    if len(times) > MAX_FRAMES:
        raise UserError(f"{folder} has more than the limit of {MAX_FRAMES:,} frames; split it.")
    partners, kept = _choose_frames(folder, times, depth_times, truth_times, recording)
    stems = [plain_name(rgb_files[i].stem) for i in kept]
    if twins := [stem for stem, uses in Counter(stems).items() if uses > 1]:
        raise UserError(f"{folder / 'rgb.txt'} has two frames called {listing(twins)}; rename one.")
    files = [(rgb_files[i], depth_files[partners[i]]) for i in kept]
    infos = index.inspect([folder / file for both in files for file in both])
    _check_images(infos, recording)
    poses = interpolate(truth_times, truth, times[kept], np.r_[0, recording.offsets_s()])
    truth_digest = hashlib.sha256(np.column_stack([truth_times, truth]).tobytes()).hexdigest()
    rendering = [truth_digest, *(getattr(recording, key) for key in (*_PAPER, "exposure_samples"))]
    frames, keys = [], []
    for frame, (rgb, depth) in enumerate(zip(infos[::2], infos[1::2], strict=True)):
        time, blurred, tag = float(times[kept[frame]]), rgb.digest, ""
        reading = Reading(bool(rgb.revised), options.bit_depths()[0])
        keys += [rgb_key := reading.key(rgb.digest), depth.digest]
        if recording.exposure_ms:
            # The tag ties a user's restored file to the very frame that it was made from.
            blurred = digest(rendering, time, rgb_key, depth.digest)
            tag = f"-{blurred[:8]}"
        frames.append(
            {
                "item_id": name,
                "frame": frame,
                "timestamp": time,
                "frame_name": stems[frame],
                "frame_id": f"{name}/{stems[frame]}{tag}",
                "rgb_path": str(files[frame][0]),
                "depth_path": str(files[frame][1]),
                "rgb_digest": rgb.digest,
                "depth_digest": depth.digest,
                "blur_digest": blurred,
                "true_pose": poses[frame, 0],
                "sub_poses": poses[frame, 1:].ravel(),
                "rgb_reading": reading.stored(),
            }
        )
    counts = {
        "width": infos[0].width,
        "height": infos[0].height,
        "listed_frames": len(times),
        "dropped_without_depth": len(times) - len(partners),
        "dropped_without_truth": len(partners) - len(kept),
        "n_frames": len(kept),
    }
    return counts, frames, digest(recording, truth_digest, (times[kept].tolist(), keys))


def _choose_frames(
    folder: Path, times: Array, depth_times: Array, truth_times: Array, recording: Recording
) -> tuple[dict[int, int], list[int]]:
    """Each RGB frame's depth frame, and the frames whose whole exposure has ground truth too."""
    partners = pair_streams(times, depth_times, recording.max_pairing_gap_s)
    if 2 * len(partners) < min(len(times), len(depth_times)):
        raise UserError(
            f"In {folder}, rgb.txt and depth.txt hardly overlap: {len(partners):,} of "
            f"{count(len(times), 'frame')} have depth within {recording.max_pairing_gap_s:g} s; "
            "put both on one clock, or raise max_pairing_gap_s."
        )
    paired, half = np.array(list(partners)), recording.exposure_ms / 2000
    at = times[paired]
    if 2 * (within := covered(truth_times, at, at, np.inf).sum()) < len(paired):
        raise UserError(
            f"In {folder}, rgb.txt and groundtruth.txt hardly overlap: {within:,} of "
            f"{count(len(paired), 'frame')} lie within the ground truth's times; put both on one "
            "clock, or trim rgb.txt."
        )
    kept = paired[covered(truth_times, at - half, at + half, recording.max_truth_gap_s)]
    if len(kept) < 2 or len(truth_times) < 2:
        raise UserError(
            f"{folder} has fewer than two frames with depth and ground truth; add frames or, if "
            f"its poses are over {recording.max_truth_gap_s:g} s apart, raise max_truth_gap_s."
        )
    return partners, kept.tolist()


def _check_images(infos: list[FileInfo], recording: Recording) -> None:
    """`infos` has each frame's RGB file, then its depth file."""
    if problems := [problem for info in infos if (problem := info.problem_as_data)]:
        more = f" The sequence has {count(len(problems), 'such file')}." * (len(problems) > 1)
        raise UserError(problems[0] + more)
    first = infos[0]
    for info in infos:
        if (info.width, info.height) != (first.width, first.height):
            raise UserError(
                f"{info.path} is {info.width}x{info.height} but {first.path} is {first.width}x"
                f"{first.height}; a sequence's frames and registered depth need one size."
            )
    DepthFile(ImageFile(Path(infos[1].path), infos[1].digest), recording.depth_scale).read()


def _check_intrinsics(
    dataset: str, folder: Path, counts: Row, recording: Recording, stated: bool
) -> None:
    width, height = counts["width"], counts["height"]
    central = 0.3 < recording.cx / width < 0.7 and 0.3 < recording.cy / height < 0.7
    if not central or not (stated or (width, height) == _PAPER_SIZE):
        raise UserError(
            f"The {width}x{height} frames of {folder} do not fit intrinsics with the principal "
            f"point ({recording.cx:g}, {recording.cy:g}); state fx, fy, cx and cy for this size, "
            f"as in --data-option {dataset}.cx=VALUE."
        )


def _report_drops(dataset: str, name: str, counts: Row) -> None:
    if counts["n_frames"] < counts["listed_frames"]:
        say(
            f"{dataset}: {name} keeps {counts['n_frames']:,} of {counts['listed_frames']:,} frames "
            f"({counts['dropped_without_depth']:,} without depth, "
            f"{counts['dropped_without_truth']:,} without ground truth)."
        )
