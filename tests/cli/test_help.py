import subprocess
import sys

import pytest

from dbcli.cli import main

NUMERICAL = {"cv2", "duckdb", "matplotlib", "numba", "numpy", "polars", "pyarrow", "scipy", "torch"}


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_imports_no_numerical_package(command):
    line = [sys.executable, "-X", "importtime", "-m", "dbcli", *command.split(), "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "Usage:" in done.stdout
    assert "click" in imported
    assert not imported & NUMERICAL
