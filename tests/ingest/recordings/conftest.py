import pytest

from dbcli.ingest.containers import close_containers


@pytest.fixture(autouse=True)
def _closed():
    yield
    close_containers()
