"""The recordings on which a study's trackers are judged, with what is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.context import Context
from dbcli.compute.trackers.colmap import is_colmap, options_of
from dbcli.compute.trackers.layouts import EurocLayout
from dbcli.compute.trackers.sequence_files import thinned, unbroken
from dbcli.ingest.clips import Clip, Frame
from dbcli.vision.geometry import Camera
from dbcli.vision.lenses import Lens
from dbcli.warehouse.reader import Row

_OF_SCOPE = "where study = $study and dataset = $dataset"
_RECORDINGS = f"""select item_id, g.digest as truth,
    coalesce(g.camera_in_body, s.camera_in_body) as camera_in_body
from tracked_recordings join sequences as s using (dataset, item_id)
left join ground_truths as g using (dataset, item_id) {_OF_SCOPE}"""
#: Runs made elsewhere stand for the exposure that their recording had when they were named.
FILES = (
    f"(from tracker_files semi join sequences using (dataset, item_id, exposure_ms) {_OF_SCOPE})"
)
OUTPUTS = f"(from tracker_plan join tracker_outputs using (key) {_OF_SCOPE})"


@dataclass(frozen=True)
class Tracked:
    clip: Clip
    #: The digest of its ground truth, if it has one.
    truth: str | None
    #: Where the recording says so, the camera's pose in its body's frame, as 4×4.
    camera_in_body: Array | None
    #: Its rows of `found_cameras`, by their trackers.
    found_cameras: dict[str, Row]

    def frames(self, tracker: Row) -> Sequence[Frame]:
        """The frames that the tracker is given. Only COLMAP gets the camera that it has found."""
        if tracker["kind"] == "files":
            return self.clip.frames
        options, frames, rig = options_of(tracker), unbroken(self.clip), self.clip.rig
        if options.layout == "euroc" and rig:
            frames = EurocLayout(rig).paired(frames)
        frames = thinned(frames, options.max_frames)
        if is_colmap(tracker) and tracker["tracker"] in self.found_cameras:
            camera, lens = self.optics(tracker)
            return [replace(frame, camera=camera, lens=lens) for frame in frames]
        return frames

    def mount(self, tracker: Row) -> Array | None:
        """The camera's pose on the body whose poses it may give. With an IMU, that is the IMU."""
        rig = self.clip.rig
        if options_of(tracker).layout == "euroc" and rig and rig.camera_in_imu:
            return np.reshape(rig.camera_in_imu, (4, 4))
        return self.camera_in_body

    def optics(self, tracker: Row) -> tuple[Camera | None, Lens | None]:
        """The camera and lens that COLMAP has found, or else those of the recording."""
        cameras = self.found_cameras
        if row := cameras.get(tracker["tracker"]) or next(iter(cameras.values()), None):
            camera = Camera(row["focal_px"], row["focal_px"], row["cx"], row["cy"])
            return camera, Lens("radtan", (row["radial"], 0, 0, 0))
        return next(((frame.camera, frame.lens) for frame in self.clip.frames), (None, None))


def study_trackers(context: Context) -> dict[str, Row]:
    rows = context.rows("from trackers where study = $study order by tracker")
    return {row["tracker"]: row for row in rows}


def tracked_recordings(context: Context) -> dict[str, Tracked]:
    rows = {row["item_id"]: row for row in context.rows(_RECORDINGS)}
    cameras = context.rows(f"from found_cameras {_OF_SCOPE} order by tracker")
    return {
        clip.group_id: Tracked(
            clip,
            row["truth"],
            np.reshape(row["camera_in_body"], (4, 4)) if row["camera_in_body"] else None,
            {camera["tracker"]: camera for camera in cameras if camera["item_id"] == clip.group_id},
        )
        for clip in context.clips()
        if (row := rows.get(clip.group_id)) and not clip.problem
    }


def stored_runs(context: Context, runs: str) -> list[Row]:
    """`runs` is `FILES` or `OUTPUTS`. The poses are left out."""
    columns = "item_id, tracker, method, run, fault, digest, declared"
    return context.rows(f"select {columns} from {runs} order by all")


def stored_poses(context: Context, runs: str, item: str) -> dict[str, Array]:
    """Each trajectory on a recording as (n, 8) rows, by its digest."""
    sql = f"select digest, poses from {runs} where item_id = $item and digest is not null"
    study, _, dataset = context.scope
    table = context.warehouse.arrow(sql, study=study, dataset=dataset, item=item)
    poses = (column.values.to_numpy().reshape(-1, 8) for column in table["poses"])
    return dict(zip(table["digest"].to_pylist(), poses, strict=True))
