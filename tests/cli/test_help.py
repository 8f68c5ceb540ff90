import subprocess
import sys

import pytest

from dbcli.cli import main
from tests.helpers.support import compute, write_pairs

NUMERICAL = {"cv2", "duckdb", "matplotlib", "numba", "numpy", "polars", "pyarrow", "scipy", "torch"}


def output_and_imports(*arguments):
    line = [sys.executable, "-X", "importtime", "-m", "dbcli", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    return done.stdout, {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_imports_no_numerical_package(command):
    output, imported = output_and_imports(*command.split(), "--help")
    assert "Usage:" in output
    assert "click" in imported
    assert not imported & NUMERICAL


def test_a_run_with_nothing_to_do_imports_no_slow_package(tmp_path):
    named = "--study", "screen", "--data", f"a={write_pairs(tmp_path / 'a', groups=6, frames=1)}"
    compute(tmp_path / "w", *named)
    output, imported = output_and_imports("compute", "--warehouse", tmp_path / "w", *named)
    assert "Nothing to compute" in output
    slow = {"av", "matplotlib", "pandas", "rosbags", "skimage", "torch"}
    assert not imported & {*slow, "scipy.stats", "scipy.spatial", "scipy.optimize"}
