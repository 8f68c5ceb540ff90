"""Stores the whole ground truth of the recordings on which users' trackers are judged.

Runs can then be scored, and scored in another way, whatever becomes of the recording's files.
"""

from collections.abc import Collection, Iterator

import numpy as np

from dbcli.compute.registry.state import Registry
from dbcli.digests import digest
from dbcli.warehouse.reader import Row

TRACKED = "select dataset from study_datasets semi join trackers using (study)"
#: The data sets of a study on which its trackers are judged.
TRACKED_IN = "select distinct dataset from tracked_recordings where study = $study"
NOTHING_TO_JUDGE = (
    "No recording of the study {study} has ground-truth poses or intrinsics, one of which a "
    "tracker is judged by; add one with --data, give the data option calibration, or add "
    "--tracker colmap to find the camera."
)


def store_truths(registry: Registry, named: Collection[str] = (), study: str | None = None) -> None:
    """Stores missing truths, and renews the `named` sets'. `study` is about to get a tracker."""
    store = registry.store
    if not (wanted := {*store.column(TRACKED), *(registry.datasets_of(study) if study else ())}):
        return
    stored, roots = store.column("select distinct dataset from ground_truths"), registry.roots()
    for name, row in registry.datasets().items():
        rescanned = {name, row["derived_from"]} & {*named, *registry.changed_datasets}
        due = name in wanted and row["kind"] != "pairs" and (rescanned or name not in stored)
        if due and roots[name].exists():
            rows = list(_truths(registry, name))
            if store.replace("ground_truths", rows, dataset=name):
                registry.changed_datasets.add(name)


def _truths(registry: Registry, dataset: str) -> Iterator[Row]:
    sql = "select item_id, (truth_source -> 'mount')::double[][] as mount from sequences"
    rows = registry.store.rows(f"{sql} where dataset = $dataset", dataset=dataset)
    mounts = {row["item_id"]: np.ravel(row["mount"]).tolist() for row in rows if row["mount"]}
    for clip in registry.clips(dataset):
        if clip.pose_rows:
            truth, mount = clip.pose_rows(), mounts.get(clip.group_id)
            # Of a repeated timestamp, the first line counts.
            poses = truth[np.unique(truth[:, 0], return_index=True)[1]].ravel().tolist()
            row = {"item_id": clip.group_id, "poses": poses, "camera_in_body": mount}
            yield row | {"digest": digest(poses, mount)}
