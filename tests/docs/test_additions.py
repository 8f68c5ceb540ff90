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
PIXELS = """
only_stages = ["pixels"]
stages.pixels = { methods = ["blur", "sharpen"], measures = ["psnr", "mae"] }
"""
ADDED = {"mae": "MAE", "soft_inliers": "Soft SIFT inliers", "still_ate_rmse_m": "Still ATE"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs the command from a copy of the package that has the page's five files."""
    home = tmp_path_factory.mktemp("additions")
    package = shutil.copytree(Path(dbcli.__file__).parent, home / "dbcli")
    files = re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", PAGE.read_text("utf-8"))
    assert len(files) == 5
    for name, code in files:
        (package / name).write_text(code, "utf-8")
    build = package / "reports" / "build.py"
    listed = "from dbcli.reports.sections import errors\n_FURTHER = errors,"
    build.write_text(build.read_text("utf-8").replace("_FURTHER =", listed), "utf-8")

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


def test_a_new_format_is_read_in_the_order_of_time_and_a_new_figure_is_drawn(run):
    (clocked := run.home / "clocked").mkdir()
    for name, source in zip("xyz", sorted(run.home.glob("a/*/blur/*")), strict=False):
        shutil.copyfile(source, clocked / f"{name}.png")
    (clocked / "clock.txt").write_text("x.png 0.2\ny.png 0.1\n")
    study = write_study(run.home, PIXELS, "pixels")
    named = "--warehouse=w", f"--study={study}", "--data=a=a", "--data=clocked=clocked"
    done = run("compute", "--workers=0", *named)
    assert "clocked: 1 sequence (clocked frames)" in done.stderr, done.stderr
    rows = query(run.home / "w", "select frame_name, timestamp from sequence_frames order by frame")
    assert [tuple(row.values()) for row in rows] == [("y", 0.1), ("x", 0.2)]
    assert run("report", "--warehouse=w", "--out=page").returncode == 0
    assert "MAE by frame" in (run.home / "page/index.html").read_text("utf-8")


def test_one_name_means_one_quantity():
    rows = list(declarations())
    assert len(rows) == len({row["metric"] for row in rows}) == len({row["label"] for row in rows})
