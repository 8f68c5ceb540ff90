"""A tiny warehouse with every table filled, which later releases must be able to open.

`python -m tests.warehouse.format_sample` writes it to `formats/<format version>.zip`. Do that for
each new format version. The file of a released version is never written again.
"""

import json
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import pyarrow as pa
import pyarrow.compute

import dbcli
from dbcli.compute.analyses import updating
from dbcli.ingest import demo_sequences
from dbcli.warehouse import commits
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import table_columns
from dbcli.warehouse.store import open_store
from tests.helpers.support import make_pair, query, write_image, write_pairs, write_study

FORMATS = Path(__file__).parent / "formats"
RECORDED_VIEWS = ("measurements", "bootstrap_effects", "scores")

_SIZE, _SEQUENCE_WIDTH = (112, 128), 160
_BOOTSTRAP = {"seed": 20260711, "replicates": 100}
_STAGES = {
    "calibration": 'methods = ["blur", "tensor", "true"]',
    "restoration": 'methods = ["blur", "fixed_l5", "random_l5", "adaptive"]',
    "oracle": 'methods = ["blur"]',
    "features": 'methods = ["blur", "placebo", "fixed_l5"]\nmeasures = ["matches", "edges"]',
    "orb_cap": 'methods = ["blur", "fixed_l5"]',
    "stopping": 'methods = ["blur", "discrepancy_l5"]',
    "distortion": 'methods = ["blur", "fixed_l5"]',
    "odometry": 'methods = ["blur", "sharp", "fixed_l5"]',
}
#: Stages that format 1 lacks.
_LATER_STAGES = {
    "two_view": 'methods = ["blur"]\nmeasures = ["net_anchored"]',
}
_SETTINGS = """
seeds = { random = [1, 2], placebo = [1, 2] }
pixels.crop_px = 64
subset.per_group = 1
features.detectors = ["orb"]
edges.tolerances_px = [2, 1]
calibration = { lengths_px = [7], angles_deg = [15], noise_sigmas = [0] }
oracle = { lengths_px = [13], angle_step_deg = 60 }
statistics.confidence.replicates = 100
orb_cap.caps = [1000]
stopping = { tv_weights = [0.001], multipliers = [1, 2], max_iterations = 4 }
"""
_POSE = [0.0] * 7 + [1.0]
#: A sound run without LPIPS leaves these tables empty.
_ADDED = {
    "failures": {"dataset": "retired", "unit": "g0/0", "message": "A sample.", "in_input": True},
    "left_out": {"study": "retired", "stage": "rgb", "measure": "psnr", "reason": "A sample."},
    "matchers": {"study": "retired", "matcher": "aliked", "digest": "0" * 64},
    "user_measures": {"study": "retired", "user_measure": "edge", "details": "{}", "source": ""},
    "trackers": {"study": "retired", "tracker": "slam", "kind": "files", "digest": "0" * 64},
    "tracker_files": {"study": "retired", "tracker": "slam", "run": 1, "poses": _POSE},
    "tracker_outputs": {"timed_out": False, "log": "A sample.", "poses": _POSE},
    "tracker_errors": {"fault": "A sample.", "n_poses": 1, "seconds": [0.0]},
    "tracker_flows": {"n_triples": 6, "n_dropped": 1, "as_camera": 0.5},
    "corner_triples": {"time_s": [0.0, 0.2, 0.4], "pixels": []},
    "found_cameras": {"study": "retired", "tracker": "colmap", "focal_px": 500.0},
    "tracker_tests": {"study": "retired", "tracker": "slam", "p_value": 1.0},
    "run_tests": {"study": "retired", "n_runs": 5, "p_value": 1.0},
    "sampled_methods": {"study": "retired", "stage": "pixels", "method": "ours"},
    "frame_gaps": {"dataset": "retired", "digest": "0" * 64, "usual_gap": 6, "gap": 12},
    "ground_truths": {"dataset": "retired", "item_id": "arc", "poses": _POSE},
    "timings": {"model": "0" * 64, "pixels": 1, "device": "cpu", "sample": 0, "restore_ms": 1.0},
    "recording_files": {"dataset": "retired", "item_id": "arc", "path": "arc.mp4"},
    "rigs": {"dataset": "retired", "item_id": "arc", "stamps_ns": [1], "files": "{}"},
    "repairs": {"dataset": "retired", "repair": "sample"},
    "resources": {"resource": "sample", "path": "/sample/weights", "digest": "0" * 64},
}


def unpack(folder, version=commits.FORMAT_VERSION):
    """The warehouse's folder. `recorded.json` lies beside it.

    The version `1-screen` is the built-in study `screen` as format 1's release computed it, with a
    folder of outputs, on seven groups of pairs and two sequences.
    """
    with zipfile.ZipFile(FORMATS / f"{version}.zip") as archive:
        archive.extractall(folder)
    return folder / "warehouse"


def label_as_format(warehouse, version):
    """Have the latest commit taken for one of that format, so that it is migrated."""
    commit = commits.latest_commit(warehouse)
    commits.write_commit(warehouse, replace(commit, format_version=version))


def study_text(version=commits.FORMAT_VERSION):
    chosen = _STAGES | (_LATER_STAGES if version > 1 else {})
    bootstrap = "".join(f"bootstrap.{key} = {value}\n" for key, value in _BOOTSTRAP.items())
    stages = "".join(
        f"[stages.{name}]\n{own}\n{'' if name == 'calibration' else bootstrap}"
        for name, own in chosen.items()
    )
    return f"only_stages = {json.dumps(list(chosen))}{_SETTINGS}{stages}"


def write(target):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        _compute(folder)
        _copy_tables(folder / "computed", folder / "warehouse", folder.as_posix())
        recorded = {
            view: query(folder / "computed", f"from {view} order by all") for view in RECORDED_VIEWS
        }
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("recorded.json", json.dumps(recorded))
            for path in sorted((folder / "warehouse").glob("*/*")):
                if path.suffix in (".json", ".parquet"):
                    archive.write(path, path.relative_to(folder))


def _compute(folder):
    write_pairs(folder / "pairs", size=_SIZE)
    for group in range(3):
        for frame in range(2):
            sharp = make_pair([0, group, frame], _SIZE)[1]
            write_image(folder / "outputs" / f"g{group}-{frame}.png", cv2.blur(sharp, (3, 1)))
    demo_sequences.write_sequences(folder / "rgbd", ["arc", "slide"], 3, _SEQUENCE_WIDTH)
    # The draws that a warehouse keeps for `cluster_interval` would take megabytes.
    with patch.object(updating, "_MACRO_DRAWS", {}):
        summary = dbcli.run(
            warehouse=folder / "computed",
            study=write_study(folder, study_text(), "sample"),
            data={"pairs": folder / "pairs", "rgbd": folder / "rgbd"},
            data_options={"rgbd": demo_sequences.options(_SEQUENCE_WIDTH)},
            methods={"ours@pairs": folder / "outputs"},
            contrasts=[("ours", "fixed_l5")],
            workers=0,
            lpips_weights="off",
        )
    assert not summary.failures, summary.failures


def _copy_tables(source, target, home):
    """One part a table, with `/sample` in place of the folder that it was computed in."""
    snapshot = Snapshot.of(source)
    [result] = snapshot.column("select min(key)::varchar from trajectory_facts")
    with open_store(target) as store:
        for table in table_columns():
            rows = snapshot.arrow(f"from {table}")
            for index, column in enumerate(rows.schema):
                if pa.types.is_string(column.type):
                    moved = pyarrow.compute.replace_substring(rows[index], home, "/sample")
                    rows = rows.set_column(index, column, moved)
            assert rows.num_rows or table in _ADDED, f"Extend the sample's study to fill {table}."
            owner = {"key": result} if "key" in rows.column_names else {}
            store.append(table, rows if rows.num_rows else [owner | _ADDED[table]])
        store.commit()
    snapshot.close()


if __name__ == "__main__":
    write(FORMATS / f"{commits.FORMAT_VERSION}.zip")
