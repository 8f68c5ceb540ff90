"""The `dbcli` command with seeded random numbers in place of image work, to fill a large warehouse.

Scanning, planning, writing and statistics are the product's own. Use it with `--workers 0`.
"""

import random

from dbcli.cli import main
from dbcli.compute.engine import runner
from dbcli.compute.engine.outcomes import Rows
from dbcli.compute.engine.scoring import compute_cells
from dbcli.compute.measures.matches import SETTINGS, Matches

_METRICS = {
    "psnr": ("psnr",),
    "ssim": ("ssim",),
    "interior": ("psnr_interior", "border_rmse"),
    "estimates": ("angle_deg", "length_px", "confidence", "restore_ms"),
    "edges": ("edge_precision", "edge_recall", "edge_f1"),
    "distortion": ("envelope_violation", "gradient_distortion", "laplacian_residual"),
}


def _made_up(cells, *given):
    rng = random.Random(cells[0].key)
    real = [c for c in cells if c.measure not in _METRICS and not isinstance(c.scorer, Matches)]
    outcome = compute_cells(real, *given)
    for cell in cells:
        if isinstance(cell.scorer, Matches):
            inliers = rng.randrange(100, 500)
            row = {name: getattr(cell.scorer, name) for name in SETTINGS.split()}
            row |= {"keypoints": 900, "reference_keypoints": 900, "matches": 600, "success": True}
            row |= {"inliers": inliers, "distinct_inliers": inliers}
            outcome.add(cell.key, Rows("match_facts", [row]))
        elif metrics := _METRICS.get(cell.measure):
            suffix = "_rgb" if cell.view.colour else ""
            values = {m + suffix: 13 if m == "length_px" else rng.random() for m in metrics}
            outcome.add(cell.key, values)
    return outcome


if __name__ == "__main__":
    runner.compute_cells = _made_up
    main()
