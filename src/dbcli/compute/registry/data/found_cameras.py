"""The intrinsics that COLMAP finds on the input, for a recording that has none.

They are found once, and every run is then given them. If each run found its own, flow agreement
would hold a method's other focal length against its poses.
"""

import json
from collections.abc import Sequence

from dbcli.compute.engine.scratch import scratch_folder, task_scratch, writing_scratch
from dbcli.compute.registry.state import Registry
from dbcli.compute.trackers.colmap import Colmap, is_colmap, options_of
from dbcli.compute.trackers.command import filled
from dbcli.compute.trackers.programs import run_program
from dbcli.compute.trackers.sequence_files import image_name, text_files, thinned, unbroken
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.clips import Frame, Reader
from dbcli.ingest.images import encode_png
from dbcli.messages import say
from dbcli.vision.conversion import to_bytes
from dbcli.warehouse.reader import Row

#: COLMAP's own first guess of a focal length, in parts of the frame's longer side.
_USUAL_FOCAL = 1.2
_WITHOUT_CAMERA = """from sequences semi join (from study_datasets where study = $study)
using (dataset) where fx is null and n_frames > 0 and problem is null order by dataset, item_id"""


def find_cameras(registry: Registry, dry_run: bool) -> None:
    """Fills `found_cameras` for all studies, since a run can change a data set that they share."""
    store = registry.store
    stored = store.rows("from found_cameras")
    known, cameras = {row["digest"]: row for row in stored}, []
    for tracker in filter(is_colmap, store.rows("from trackers order by study, tracker")):
        for recording in store.rows(_WITHOUT_CAMERA, study=tracker["study"]):
            dataset, item = recording["dataset"], recording["item_id"]
            [clip] = (clip for clip in registry.clips(dataset) if clip.group_id == item)
            frames = thinned(unbroken(clip), options_of(tracker).max_frames)
            identity = digest(tracker["digest"], [frame.digest for frame in frames])
            if identity not in known:
                figures = {} if dry_run else _calibrate(tracker, item, frames)
                known[identity] = _camera(recording, figures) | {"digest": identity}
            owner = {"study": tracker["study"], "tracker": tracker["tracker"]}
            cameras.append(known[identity] | owner | {"dataset": dataset, "item_id": item})
    for study in {row["study"] for row in (*stored, *cameras)}:
        of_study = [row for row in cameras if row["study"] == study]
        if store.replace("found_cameras", of_study, study=study):
            registry.changed_studies.add(study)


def _camera(recording: Row, figures: Row) -> Row:
    width, height = recording["width"], recording["height"]
    return {
        "focal_px": figures.get("focal_px", _USUAL_FOCAL * max(width, height)),
        "cx": (width - 1) / 2,
        "cy": (height - 1) / 2,
        "radial": figures.get("radial", 0.0),
        "is_guess": "focal_px" not in figures,
    }


def _calibrate(tracker: Row, name: str, frames: Sequence[Frame]) -> Row:
    """What COLMAP writes to `{metrics}` when it is given no calibration."""
    command = Colmap.of(tracker)
    command.refuse_unless_runnable()
    say(f"Finding the camera of {name} with COLMAP, on {len(frames)} frames...")
    with task_scratch(), writing_scratch():
        home = scratch_folder()
        (home / "rgb").mkdir()
        for frame in frames:
            (home / image_name(frame)).write_bytes(encode_png(to_bytes(Reader()(frame.input))))
        for file, content in text_files(frames):
            (home / file).write_bytes(content)
        metrics = home / "metrics.json"
        values = {"sequence": home, "trajectory": home / "poses.txt", "metrics": metrics, "run": 0}
        limit_s = options_of(tracker).limit_s(len(frames))
        ending = run_program(filled(command, values), home, home / "log", limit_s)
        if ending.status != 0:
            timed_out = ending.status is None
            cause = "passed its time limit" if timed_out else f"failed ({ending.last_line})"
            raise UserError(
                f"COLMAP {cause} while finding the camera of {name}; try again, or give the "
                "data option calibration."
            )
        figures = json.loads(metrics.read_text(encoding="utf-8"))
    if "focal_px" not in figures:
        say(
            f"COLMAP finds no model on the input of {name}, so all runs get a guessed camera; "
            "give the true one with the data option calibration."
        )
    return figures
