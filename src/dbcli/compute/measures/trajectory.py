"""Stored steps, joined into trajectories and compared with the ground truth."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.measures import HIGHER, LOWER, Metric
from dbcli.compute.measures.steps import POSE_COLUMNS
from dbcli.errors import UserError
from dbcli.vision.geometry import to_matrices
from dbcli.vision.tracks import Track, placed, step_errors
from dbcli.warehouse.reader import Snapshot

#: The view `trajectory_scores` works these out from the stored steps and errors.
_make = partial(Metric, bounds=(0, None), question="trajectory", per="tracker")
_metres = partial(_make, unit="m", decimals=4)
_ATE, _RPE = "absolute trajectory error after rigid alignment", "relative pose error over one frame"
METRICS = (
    _metres("ate_rmse_m", "ATE", LOWER, f"{_ATE}: root mean square.", verdict=10, leaderboard=10),
    _metres("ate_median_m", "median ATE", LOWER, f"{_ATE}: median."),
    _metres("rpe_translation_m", "RPE", LOWER, f"{_RPE}: RMS translation."),
    _make("rpe_rotation_deg", "rotational RPE", LOWER, f"{_RPE}: RMS rotation.", unit="°"),
    _make("pnp_success", "PnP success", HIGHER, "share of steps with a pose."),
    _make("pnp_failures", "PnP failures", LOWER, "steps without a pose, which count as no motion."),
    _make("init_failures", "initial failures", LOWER, "failed steps before the first pose."),
    _make("coverage", "coverage", HIGHER, "share of frames that take part in a step with a pose."),
    _make("pnp_matches", "PnP matches", HIGHER, "matches with depth, per step."),
    _make("pnp_inliers", "PnP inliers", HIGHER, "PnP inliers, per step."),
    _make("pnp_inlier_ratio", "PnP inlier ratio", HIGHER,
          "PnP inliers over matches with depth, averaged over steps."),
    _make("odometry_ms", "odometry time", LOWER, "odometry time for a frame pair.", unit="ms"),
)  # fmt: skip


def read_steps(
    warehouse: Snapshot, study: str, dataset: str, item_id: str, method: str
) -> dict[tuple[int | None, str], Track]:
    """A method's steps through a sequence, by seed and detector."""
    steps = warehouse.arrow(
        "from stream_steps where study = $study and dataset = $dataset and item_id = $item_id "
        "and method = $method order by seed, detector, frame",
        study=study,
        dataset=dataset,
        item_id=item_id,
        method=method,
    )
    poses = to_matrices(np.column_stack([steps[name].to_numpy() for name in POSE_COLUMNS]))
    whole = Track(steps["frame"].to_numpy(), poses)
    streams = steps.group_by(["seed", "detector"], use_threads=False).aggregate([([], "count_all")])
    names = zip(streams["seed"].to_pylist(), streams["detector"].to_pylist(), strict=True)
    parts = (np.split(column, np.cumsum(streams["count_all"])[:-1]) for column in whole)
    return dict(zip(names, map(Track, *parts), strict=True))


@dataclass(frozen=True, eq=False)
class TrajectoryErrors(Measure):
    """Scores stored steps, and reads no frame. The arrays are filled in just before it runs."""

    detector: str
    #: Why the trajectory must not be scored.
    refusal: str | None
    steps: Track | None = None
    #: See `true_poses`.
    truth: Array | None = None

    def finish(self, kept: None) -> Result:
        if self.refusal:
            raise UserError(self.refusal)
        assert self.steps is not None and self.truth is not None  # noqa: PT018
        frames, poses = placed(self.steps, self.truth)
        aligned = poses[:, :3, 3]
        translation_m, rotation_deg = step_errors(self.steps, self.truth)
        row = dict(zip(("x_m", "y_m", "z_m"), aligned.T, strict=True)) | {
            "detector": self.detector,
            "frames": None if len(frames) == len(self.truth) else frames,
            "ate_m": np.linalg.norm(aligned - self.truth[frames, :3, 3], axis=1),
            "rpe_translation_m": translation_m,
            "rpe_rotation_deg": rotation_deg,
        }
        return Rows("trajectory_facts", [row])
