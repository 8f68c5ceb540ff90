from functools import lru_cache
from unittest.mock import patch

import numpy as np
import pytest

import dbcli
from dbcli.compute.matchers.sift import Sift
from dbcli.ingest.exposure import Exposed
from dbcli.ingest.images import to_unit_range
from dbcli.vision.conversion import to_bytes
from tests.helpers.support import write_study


@pytest.fixture(scope="module")
def keypoints_once():
    """SIFT sees equal pixels once, where tests pair the same frames in many ways."""
    detect = Sift.detect

    @lru_cache(maxsize=600)
    def of_pixels(sift, shape, pixels):
        return detect(sift, np.frombuffer(pixels, np.uint8).reshape(shape))

    with patch.object(Sift, "detect", lambda sift, x: of_pixels(sift, x.shape, x.tobytes())):
        yield
    of_pixels.cache_clear()


@pytest.fixture(scope="module")
def exposures_once():
    """A frame's exposure is rendered once, and not again for each method and each run."""
    render, rendered = Exposed.read, {}

    def read(exposed, reader):
        if exposed.digest not in rendered:
            rendered[exposed.digest] = to_bytes(render(exposed, reader))
        return to_unit_range(rendered[exposed.digest])

    with patch.object(Exposed, "read", read):
        yield
    rendered.clear()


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
