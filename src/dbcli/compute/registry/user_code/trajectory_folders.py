"""What the FOLDER of `--trajectories LABEL=FOLDER` holds."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np

from dbcli.compute.registry.data.ground_truths import NOTHING_TO_JUDGE
from dbcli.compute.registry.state import Registry
from dbcli.compute.trackers.sequence_files import exported_names
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import file_digest, stamped
from dbcli.ingest.files import counting_order
from dbcli.ingest.pose_files import NoPosesError
from dbcli.ingest.trajectories import Run, read_run
from dbcli.manifests.labels import is_built_in, is_valid_name
from dbcli.messages import count, listing, say
from dbcli.warehouse.reader import Row

_SUFFIXES = (".txt", ".csv", ".tum", ".kitti")
#: The other files of a COLMAP model.
_NO_RUNS = ("cameras.txt", "points3d.txt", "frames.txt", "rigs.txt")
_LAYOUT = "<sequence>/<method>.txt or <sequence>/<method>/<run>.txt"
_RUN_NAME = re.compile(r"(run|traj\w*?)?[_ -]?\d+", re.IGNORECASE)
_JUDGED = """from tracked_recordings join sequences using (dataset, item_id)
left join ground_truths using (dataset, item_id) where study = $study"""

#: A data set and one of its sequences.
RecordingId = tuple[str, str]


def folder_rows(registry: Registry, study: str, label: str, folder: Path) -> tuple[Row, list[Row]]:
    """The row of `trackers`, and those of `tracker_files`. Every file is used or named."""
    if not folder.is_dir():
        raise UserError(f"{folder}, given for the trajectories of {label}, is no folder.")
    store = registry.store
    truths = {(row["dataset"], row["item_id"]): row for row in store.rows(_JUDGED, study=study)}
    if not truths:
        raise UserError(NOTHING_TO_JUDGE.format(study=study))
    methods = store.column("select method from study_methods where study = $study", study=study)
    placed, passed_over = _placed(folder, truths)
    rows: list[Row] = []
    for dataset in sorted({dataset for dataset, _ in placed}):
        for clip in (c for c in registry.clips(dataset) if (dataset, c.group_id) in placed):
            truth = truths[dataset, clip.group_id]
            true_times = np.array(truth["poses"] or [])[::8]
            times = np.array([frame.time_s for frame in clip.frames]), true_times
            recorded = {f.name.rpartition("/")[2]: f.time_s or 0 for f in clip.frames}
            namings = recorded, exported_names(clip.frames)
            where = {name: truth[name] for name in ("dataset", "item_id", "exposure_ms")}
            runs: dict[str, int] = defaultdict(int)
            for name, file in placed[dataset, clip.group_id]:
                method = _method(name, methods, file)
                try:
                    run = read_run(file, *times, namings)
                except NoPosesError as error:
                    meant = file.stem in (*methods, "blur") or _RUN_NAME.fullmatch(file.stem)
                    if not meant:
                        passed_over.append(file)
                        continue
                    run = Run.lost(error.fault, str(error))
                if run.detail:
                    say(f"Lost run: {run.detail}" if run.fault else run.detail)
                runs[method] += 1
                run_id = {"method": method, "run": runs[method]}
                rows.append(
                    where | run_id | run.row() | {"file": file.relative_to(folder).as_posix()}
                )
    if not rows:
        raise UserError(
            f"{folder} holds no {_LAYOUT} for the sequences {listing({i for _, i in truths}, 5)}; "
            "name its folders after them."
        )
    _say_what_was_found(label, folder, rows, passed_over, methods)
    files = {str(folder / row["file"]): file_digest(folder / row["file"]) for row in rows}
    identity = digest([{k: v for k, v in r.items() if k not in ("file", "poses")} for r in rows])
    details = json.dumps({"files": stamped(files)})
    return {"kind": "files", "source": str(folder), "digest": identity, "details": details}, rows


def _placed(
    folder: Path, recordings: Collection[RecordingId]
) -> tuple[dict[RecordingId, list[tuple[str, Path]]], list[Path]]:
    """Each recording's files with their methods' names, and the files that have no place."""
    homes = defaultdict(list)
    for dataset, item in recordings:
        homes[tuple(item.split("/"))].append((dataset, item))
        homes[dataset, *item.split("/")].append((dataset, item))
    placed, passed_over = defaultdict(list), []
    for file in sorted(_text_files(folder), key=lambda file: counting_order(file.as_posix())):
        # `export frames` writes the names of data sets and methods percent-encoded.
        parts = tuple(normalize("NFC", unquote(p)) for p in file.relative_to(folder).parts)
        if file.name == "images.txt":  # A COLMAP model's folder stands in the place of a file.
            parts = (*parts[:-2], f"{''.join(parts[-2:-1])}.txt")
        depth = next((n for n in (1, 2) if parts[:-n] in homes), None)
        if not depth or file.name.lower() in _NO_RUNS or file.stem.lower() == "groundtruth":
            passed_over.append(file)
            continue
        if len(owners := homes[parts[:-depth]]) > 1:
            raise UserError(
                f"{file} could be a run on {listing(dataset for dataset, _ in owners)}; put the "
                "sequences' folders in a folder named after their data set."
            )
        name = parts[-2] if depth == 2 else parts[-1][: -len(file.suffix)]
        placed[owners[0]].append((name, file))
    return placed, passed_over


def _text_files(folder: Path, depth: int = 6) -> Iterator[Path]:
    """Exported sequences, which the runs may have been saved beside, are not entered."""
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if not path.is_dir():
            if path.suffix.lower() in _SUFFIXES:
                yield path
        elif depth and not (
            path.name.isdigit() and any(map(Path.exists, (path / "rgb.txt", path / "mav0")))
        ):
            yield from _text_files(path, depth - 1)


def _method(name: str, registered: Collection[str], file: Path) -> str:
    """A method's label in any letter case is that method."""
    if not is_valid_name(name):
        raise UserError(f"The method's name in {file} must be 1 to 100 printable characters.")
    alike = [label for label in registered if label.casefold() == name.casefold()]
    if name in alike or len(alike) > 1:
        return name
    return alike[0] if alike else name.lower() if is_built_in(name) else name


def _say_what_was_found(
    label: str, folder: Path, rows: list[Row], passed_over: list[Path], registered: Collection[str]
) -> None:
    methods = {row["method"] for row in rows}
    sequences = count(len({(row["dataset"], row["item_id"]) for row in rows}), "sequence")
    say(f"{label}: {count(len(rows), 'run')} of {listing(methods)}, on {sequences}.")
    if new := [name for name in methods - {*registered} if not is_built_in(name)]:
        say(f"{label}: known only from these trajectories: {listing(new)}.")
    if "blur" not in methods:
        say(f"{label}: no run is called blur, so nothing is set against the input.")
    if passed_over:
        names = listing(file.relative_to(folder).as_posix() for file in passed_over)
        say(
            f"{label}: passed over, as no trajectory of a registered sequence with ground truth "
            f"or intrinsics ({_LAYOUT}): {names}."
        )
