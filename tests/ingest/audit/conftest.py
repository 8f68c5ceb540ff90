import cv2
import pytest

from tests.helpers.variations import read, stored
from tests.ingest.audit.runs import write_set


@pytest.fixture(autouse=True)
def _quick(unanalysed):
    pass


@pytest.fixture(scope="session")
def sides(shaken_pairs):
    """The blurred, the sharp and the restored crops, as bytes. The restored ones gain 6 dB."""
    blurred, sharp = (
        [stored(read(file))[56:184, 96:224] for file in files]
        for files in zip(*shaken_pairs, strict=True)
    )
    restored = [cv2.addWeighted(a, 0.5, b, 0.5, 0) for a, b in zip(blurred, sharp, strict=True)]
    return blurred, sharp, restored


@pytest.fixture(scope="session")
def pairs(sides, tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("pairs"), *sides[:2])
