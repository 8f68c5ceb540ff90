from types import SimpleNamespace

import pytest

from dbcli.compute import pipeline
from dbcli.compute.analyses import intervals, updating
from dbcli.compute.engine import writer
from dbcli.warehouse.commits import latest_commit
from tests.faults.runs import state, write_rounds
from tests.support import compute


@pytest.fixture
def lean(monkeypatch):
    """Runs stop at `effects`: what comes after it takes most of a small run's time."""
    monkeypatch.setattr(pipeline, "publish", lambda root: None)
    monkeypatch.setattr(updating, "analyses", lambda: [intervals.ANALYSIS])
    monkeypatch.setattr(updating, "_update_draws", lambda registry, replicates: None)


@pytest.fixture(scope="session")
def uninterrupted(tmp_path_factory):
    """The study of `runs.ROUNDS`: its arguments, and what a run without faults leaves."""
    folder = tmp_path_factory.mktemp("uninterrupted")
    args, warehouse = write_rounds(folder), folder / "warehouse"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "COMMIT_EVERY_S", 0)
        assert compute(warehouse, *args).exit_code == 0
    commits = latest_commit(warehouse).number
    return SimpleNamespace(args=args, warehouse=warehouse, state=state(warehouse), commits=commits)
