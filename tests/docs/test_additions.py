"""The recipes of docs/architecture.md: each part is one file, and nothing else changes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dbcli
from dbcli.compute.registry.declarations import declarations
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.support import query, write_pairs, write_study

PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"
STUDY = """
only_stages = ["restoration", "features", "odometry"]
features.detectors = ["soft"]
odometry.trackers = ["pnp", "still"]
[stages]
restoration = { methods = ["blur", "fixed_l5"], measures = ["psnr", "mae"], contrasts = [] }
features = { methods = ["blur", "fixed_l5"], measures = ["matches"], contrasts = [] }
odometry = { methods = ["blur", "fixed_l5"], measures = ["mae"] }
"""
ADDED = {"mae": "MAE", "soft_inliers": "Soft SIFT inliers", "still_ate_rmse_m": "Still ATE"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs the command from a copy of the package that has the page's three files."""
    home = tmp_path_factory.mktemp("additions")
    package = shutil.copytree(Path(dbcli.__file__).parent, home / "dbcli")
    files = re.findall(r"(?s)```python\n# (compute/\S+)\n(.*?)```", PAGE.read_text("utf-8"))
    assert len(files) == 3
    for name, code in files:
        (package / name).write_text(code, "utf-8")

    def command(*arguments):
        line = [sys.executable, "-m", "dbcli", *arguments]
        environment = os.environ | {"PYTHONPATH": str(home)}
        return subprocess.run(
            line, cwd=home, env=environment, capture_output=True, encoding="utf-8"
        )

    write_pairs(home / "a", frames=1)
    write_sequences(home / "walk")
    options = [f"--data-option=walk.{key}={value}" for key, value in OPTIONS.items()]
    study = f"--study={write_study(home, STUDY)}"
    done = command("compute", "--workers=1", study, "--data=a=a", "--data=walk=walk", *options)
    assert done.returncode == 0, done.stderr
    command.home = home
    return command


def test_their_values_are_in_measurements(run):
    rows = query(run.home / "warehouse", "from scores where method = 'blur'")
    found = {(row["dataset"], row["metric"]): row["mean"] for row in rows}
    assert 0 < found["a", "mae"] < 0.1
    assert found["a", "soft_inliers"] > 4  # Unit-length descriptors, which our kernels cannot take.
    assert found["walk", "soft_ate_rmse_m"] < found["walk", "still_ate_rmse_m"] / 2
    assert ("walk", "still_pnp_matches") not in found


def test_the_checks_and_the_report_know_them(run):
    done = run("report")
    assert "Every check passed" in done.stdout, done.stdout + done.stderr
    page = (run.home / "reports/index.html").read_text("utf-8")
    for label in ADDED.values():
        assert f"Δ{label}" in page
        assert re.search(f"{label} [↑↓]", page)
    ranges = query(run.home / "warehouse", "from metric_ranges")
    assert ADDED.keys() <= {row["metric"] for row in ranges}


def test_one_name_means_one_quantity():
    rows = list(declarations())
    assert len(rows) == len({row["metric"] for row in rows}) == len({row["label"] for row in rows})
