"""A recording that the release of format 2 scored on a sample of its frames, run from git."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import cheats
from tests.helpers.clips import answered, by_name, pan, write_clip
from tests.helpers.support import cli, compute, query

RELEASE = "688eb8c"
#: `gone` is a model in memory, which no later run can call.
SCRIPT = """
import cv2, dbcli
dbcli.run(
    warehouse="w", study="screen", workers=0,
    data={"long": "long/blurred/take", "short": "short/blurred/take"},
    data_options={n: {"fps": 15, "reference": f"{n}/sharp/take"} for n in ("long", "short")},
    methods={
        "good@long": "good",
        "gone": lambda x: (1.5 * x - 0.5 * cv2.blur(x, (7, 1))).clip(0, 1),
    },
)
"""
VALUES = "from cell_values where setting = 'primary' and method = $method order by all"


@pytest.fixture
def warehouse(tmp_path):
    folder, git = tmp_path, shutil.which("git")
    command = [git, "archive", RELEASE, "src"]
    archive = git and subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if not archive or archive.returncode:
        pytest.skip("git's history is not at hand")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    pairs = pan([7] * 42)
    write_clip(folder / "long", pairs)
    write_clip(folder / "short", pairs[:24], first=100)
    cheats.write_outputs(folder, by_name(pairs), good=cheats.good)
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=environment, check=True)
    return folder / "w"


@pytest.mark.usefixtures("unpublished")
def test_its_next_run_scores_the_missing_frames_and_keeps_every_value(warehouse, tmp_path):
    """All in one test, since each run of the release takes long."""
    assert answered(warehouse)["long", "good", "matches"]["reason_code"] == "untested"
    assert cli("check", "--warehouse", warehouse).exit_code == 0
    facts, kept = query(warehouse, "from facts"), query(warehouse, VALUES, method="gone")

    # Changes that compute nothing leave nothing pending.
    assert cli("forget", "--warehouse", warehouse, "--data", "short").exit_code == 0
    assert cli("undo", "--warehouse", warehouse).exit_code == 0
    assert not query(warehouse, "from pending")

    done = compute(warehouse, "--study", "screen")
    assert done.exit_code == 0, done.stderr
    assert "This replaces" not in done.stderr
    after = {tuple(row.values()) for row in query(warehouse, "from facts")}
    assert {tuple(row.values()) for row in facts} < after
    now = [row | {"partner": None} for row in query(warehouse, VALUES, method="gone")]
    assert not [row for row in kept if row not in now]
    assert {row["method"] for row in query(warehouse, "from sampled_methods")} == {"gone"}
    assert query(warehouse, "from scores where method = 'radon_l5'")

    found = answered(warehouse)
    good, gone = (found["long", method, "matches"] for method in ("good", "gone"))
    assert (good["verdict"], good["n_frames"], good["n_broken"]) == ("helps", 21, 0)
    assert (gone["n_frames"], gone["n_units"], gone["n_broken"]) == (7, 7, None)
    sql = "from timeline where dataset = 'long' and frame % 6 = 0 and method = $method"
    means = [
        np.mean([row["net_matches"] for row in query(warehouse, sql, method=method)])
        for method in ("blur", "gone")
    ]
    assert [gone["baseline_value"], gone["value"]] == pytest.approx(means)
    sql = "from effects where (dataset, method, metric) = ('long', 'gone', 'sift_net_matches')"
    assert query(warehouse, sql)[0]["mean"] == pytest.approx(gone["effect"])
    few = found["long", "gone", "pixels"]
    assert (few["n_frames"], few["reason_code"]) == (5, "too_few_shared")
    # Its gap is shortened, so none of the pairs is one that was matched before.
    none = found["short", "gone", "matches"]
    assert (none["verdict"], none["reason_code"]) == (None, "too_few_shared")

    for method, baseline in (("good", "gone"), ("gone", "good")):
        sides = "--method", method, "--baseline", baseline, "--tolerance", "pixels=99"
        gate = cli("gate", "--warehouse", warehouse, "--data", "long", *sides)
        assert (gate.exit_code, "BLIND pixels on long" in gate.stdout) == (1, True)
    assert "SKIP  broken frames on long" in gate.stdout
    assert cli("check", "--warehouse", warehouse).exit_code == 0
    assert cli("report", "--warehouse", warehouse, "--out", tmp_path / "r").exit_code == 0
    assert "Nothing to compute" in compute(warehouse).output

    assert compute(warehouse, "--study", "screen", "--replace").exit_code == 0
    assert not query(warehouse, "from scores where method = 'radon_l5'")
    assert answered(warehouse)["long", "good", "matches"] == good
