"""The `dbcli` command with seeded random numbers in place of image work, to fill a large warehouse.

Scanning, planning, writing and statistics are the product's own. Use it with `--workers 0`.
"""

import random
from dataclasses import asdict

from dbcli.cli import main
from dbcli.compute import scoring
from dbcli.compute.probes.matches import Matches
from dbcli.compute.running.tasks import Rows

_METRICS = {
    "Psnr": ("psnr",),
    "Ssim": ("ssim",),
    "Interior": ("psnr_interior", "border_rmse"),
    "Estimates": ("angle_deg", "length_px", "confidence", "restore_ms"),
    "Edges": ("edge_precision", "edge_recall", "edge_f1"),
    "Distortion": ("envelope_violation", "gradient_distortion", "laplacian_residual"),
}


def _run(task: scoring.ImageTask, restored, outcome) -> None:
    rng = random.Random(task.cells[0].key)
    real = []
    for cell in task.cells:
        if isinstance(cell.probe, Matches):
            inliers = rng.randrange(100, 500)
            counts = {"keypoints": 900, "reference_keypoints": 900, "matches": 600, "success": True}
            row = asdict(cell.probe) | counts | {"inliers": inliers, "distinct_inliers": inliers}
            outcome.add(cell.key, Rows("match_facts", [row]))
        elif metrics := _METRICS.get(type(cell.probe).__name__):
            suffix = "_rgb" if cell.view.colour else ""
            values = {m + suffix: 13 if m == "length_px" else rng.random() for m in metrics}
            outcome.add(cell.key, values)
        else:
            real.append(cell)
    if real:
        scoring.score(task.source.load(restored), real, outcome)


if __name__ == "__main__":
    scoring.ImageTask.run = _run
    main()
