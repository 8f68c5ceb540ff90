from unittest.mock import patch

import pytest

import dbcli
from tests.helpers.support import write_study


@pytest.fixture(scope="session")
def run():
    """Computes a study's text in `<folder>/w`, without writing warehouse.duckdb."""

    def compute(folder, study, **options):
        with patch("dbcli.compute.pipeline.publish"):
            summary = dbcli.run(
                warehouse=folder / "w", study=write_study(folder, study), workers=0, **options
            )
        assert not summary.failures
        return folder / "w"

    return compute
