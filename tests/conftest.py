import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from dbcli.compute import pipeline
from dbcli.compute.analyses import intervals, updating
from dbcli.ingest import demo_pairs
from dbcli.warehouse import publish
from tests.helpers import skips
from tests.helpers.small import STUDY
from tests.helpers.support import compute, write_pairs, write_study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# No test downloads a model or finds the user's own warehouse.
os.environ["DBCLI_LPIPS_WEIGHTS"] = "off"
os.environ.pop("DBCLI_WAREHOUSE", None)
# As in the models' process, which tests that import torch themselves go round.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def pytest_terminal_summary(terminalreporter, config):
    """Sums up the skips, and saves their list for CI to run with every extra and the samples."""
    reports = terminalreporter.stats.get("skipped", ())
    for line in skips.summary(reports):
        terminalreporter.write_line(line)
    if cache := getattr(config, "cache", None):
        skipped = sorted({report.nodeid for report in reports})
        (cache.mkdir("skipped") / "tests.txt").write_text("\n".join(skipped), encoding="utf-8")


@pytest.fixture(scope="session", autouse=True)
def trust_folder(tmp_path_factory):
    """The code that tests name is not recorded in the user's home."""
    os.environ["DBCLI_TRUST_FOLDER"] = str(tmp_path_factory.mktemp("trusted"))


@pytest.fixture(scope="session", autouse=True)
def nothing_lasts_long():
    """What a command says would otherwise depend on the machine's speed."""
    with patch("dbcli.messages._WONDER_S", 3600):
        yield


@pytest.fixture(scope="session", autouse=True)
def one_empty_file():
    """Every warehouse would make the same empty warehouse.duckdb, which takes over a second."""
    write_empty, made = publish._write_empty, []

    def write_once(path):
        if not made:
            write_empty(path)
            made.append(path.read_bytes())
        path.write_bytes(made[0])

    with patch.object(publish, "_write_empty", write_once):
        yield


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut needs fsync, which takes a tenth of a tiny run. Subprocesses still do it."""
    with patch("os.fsync", lambda descriptor: None):
        yield


@pytest.fixture(scope="session")
def samples():
    """The folder of real samples, which the repository does not hold."""
    if not (folder := os.environ.get("DBCLI_TEST_DATA")):
        pytest.skip(skips.NO_SAMPLES)
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def gopro_pairs(samples):
    """The real test pairs' files, by item ID."""
    blurred = sorted((samples / "GOPRO_Large" / "test").glob("*/blur/*.png"))
    return {
        f"{path.parents[1].name}/{path.stem}": (path, path.parents[1] / "sharp" / path.name)
        for path in blurred
    }


@pytest.fixture(scope="session")
def shaken_pairs(tmp_path_factory):
    """The blurred and the sharp file of eight views of photographs, under simulated shake."""
    root = tmp_path_factory.mktemp("shaken")
    demo_pairs.write_pairs("demo_daylight", root)
    return [
        (blurred, root / scene / "sharp" / blurred.name)
        for scene in ("astronaut", "cat", "coffee", "motorcycle")
        for blurred in sorted((root / scene / "blur").iterdir())
    ]


@pytest.fixture
def unpublished(monkeypatch):
    """Runs skip writing warehouse.duckdb, which is most of a tiny run's time."""
    monkeypatch.setattr("dbcli.compute.pipeline.publish", lambda root: None)


@pytest.fixture
def unanalysed(unpublished, monkeypatch):
    """Runs skip the resampling too, for tests that read values and means only."""
    monkeypatch.setattr("dbcli.compute.planning.update_statistics", lambda registry: None)


@pytest.fixture
def lean(monkeypatch):
    """Runs stop at `effects`: what comes after it takes most of a small run's time."""
    monkeypatch.setattr(pipeline, "publish", lambda root: None)
    monkeypatch.setattr(updating, "analyses", lambda: [intervals.ANALYSIS])
    monkeypatch.setattr(updating, "_update_draws", lambda registry, replicates: None)


@pytest.fixture
def small(tmp_path, monkeypatch, unanalysed):
    """Runs `compute` into `w`, in a folder that holds the study of `small.py` and a set `a`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    write_pairs(tmp_path / "a", groups=2, frames=3, size=(48, 64))
    write_study(tmp_path, STUDY)
    return lambda line="": compute("w", "--study", "quick.toml", *line.split())
