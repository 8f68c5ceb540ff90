"""Small RGB-D sequences and studies for tests."""

from unittest.mock import patch

from dbcli.ingest import demo_sequences
from tests.helpers import support

WIDTH = 192
OPTIONS = demo_sequences.options(WIDTH)


def write_sequences(root, names=("slide",), frames=5):
    demo_sequences.write_sequences(root, names, frames, WIDTH)
    return root


def odometry_study(folder, methods=("blur",), detectors=("orb",), more=""):
    text = f"""
only_stages = ["odometry"]
seeds = {{ random = [1, 2], placebo = [1, 2] }}
features = {{ detectors = {list(detectors)} }}
{more}
[stages.odometry]
methods = {list(methods)}
bootstrap = {{ seed = 20260711, replicates = 1000 }}
"""
    return support.write_study(folder, text)


def compute(warehouse, *args):
    """Without writing warehouse.duckdb, which is most of a tiny run's time."""
    with patch("dbcli.compute.pipeline.publish"):
        return support.compute(warehouse, *args)


def compute_sequences(warehouse, study, root, *more, name="walk", **changes):
    options = [f"--data-option={name}.{key}={value}" for key, value in (OPTIONS | changes).items()]
    return compute(warehouse, "--study", study, "--data", f"{name}={root}", *options, *more)
