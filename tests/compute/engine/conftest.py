from types import SimpleNamespace

import pytest

from dbcli.compute.engine import writer
from dbcli.warehouse.commits import latest_commit
from tests.helpers.faults import state, write_rounds
from tests.helpers.support import compute


@pytest.fixture(scope="session")
def uninterrupted(tmp_path_factory):
    """The study of `faults.ROUNDS`: its arguments, and what a run without faults leaves."""
    folder = tmp_path_factory.mktemp("uninterrupted")
    args, warehouse = write_rounds(folder), folder / "warehouse"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "COMMIT_EVERY_S", 0)
        assert compute(warehouse, *args).exit_code == 0
    commits = latest_commit(warehouse).number
    return SimpleNamespace(args=args, warehouse=warehouse, state=state(warehouse), commits=commits)
