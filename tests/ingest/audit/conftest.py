import pytest

from tests.ingest.audit.runs import centre_crops, write_set


@pytest.fixture(autouse=True)
def _quick(unanalysed):
    pass


@pytest.fixture(scope="session")
def sides(samples):
    """The blurred, the sharp and the restored crops."""
    return list(zip(*centre_crops(samples), strict=True))


@pytest.fixture(scope="session")
def pairs(sides, tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("pairs"), *sides[:2])
