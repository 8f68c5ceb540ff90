import pytest

from tests.warehouse.format_sample import unpack


@pytest.fixture
def warehouse(tmp_path):
    """A sound warehouse with every table filled, for this test to damage."""
    return unpack(tmp_path / "sample")
