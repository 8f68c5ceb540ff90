"""Stored steps, joined into trajectories and compared with the ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.models.restoration import Restoration
from dbcli.compute.odometry.errors import align, relative_errors
from dbcli.compute.odometry.geometry import chain, to_matrices
from dbcli.compute.running.tasks import Failure, Outcome, Restored, Rows
from dbcli.compute.tracking import POSE_COLUMNS
from dbcli.warehouse.reader import Snapshot


class Trajectory(NamedTuple):
    """One result: the errors of one stream with one detector."""

    key: str
    seed: int | None
    detector: str
    #: Why it must not be scored.
    refusal: str | None


def read_steps(
    warehouse: Snapshot, study: str, dataset: str, item_id: str, method: str
) -> dict[tuple[int | None, str], Array]:
    """A method's (n, 7) steps through a sequence, by seed and detector."""
    steps = warehouse.arrow(
        "from stream_steps where study = $study and dataset = $dataset and item_id = $item_id "
        "and method = $method order by seed, detector, frame",
        study=study,
        dataset=dataset,
        item_id=item_id,
        method=method,
    )
    poses = np.column_stack([steps[name].to_numpy() for name in POSE_COLUMNS])
    streams = steps.group_by(["seed", "detector"], use_threads=False).aggregate([([], "count_all")])
    names = zip(streams["seed"].to_pylist(), streams["detector"].to_pylist(), strict=True)
    return dict(zip(names, np.split(poses, np.cumsum(streams["count_all"])[:-1]), strict=True))


@dataclass(frozen=True)
class TrajectoryTask:
    #: (n + 1, 7).
    truth: Array
    steps: dict[tuple[int | None, str], Array]
    cells: Sequence[Trajectory]

    def needs(self) -> list[Restoration]:
        return []

    def run(self, restored: Restored, outcome: Outcome) -> None:
        truth = to_matrices(self.truth)
        for key, seed, detector, refusal in self.cells:
            if refusal:
                outcome.failures.add(Failure(refusal, in_input=True))
                continue
            steps = to_matrices(self.steps[seed, detector])
            aligned = align(chain(steps)[:, :3, 3], truth[:, :3, 3])
            translation_m, rotation_deg = relative_errors(steps, truth)
            row = dict(zip(("x_m", "y_m", "z_m"), aligned.T, strict=True)) | {
                "detector": detector,
                "ate_m": np.linalg.norm(aligned - truth[:, :3, 3], axis=1),
                "rpe_translation_m": translation_m,
                "rpe_rotation_deg": rotation_deg,
            }
            outcome.add(key, Rows("trajectory_facts", [row]))
