"""The pictures of errors that `compute` stores for the report."""

import cv2
import numpy as np
import pytest

from tests.helpers.support import compute, make_pair, query, write_pairs, write_study

STUDY = """
only_stages = ["restoration"]
stages.restoration = { methods = ["blur", "fixed_l5"], measures = ["psnr"], contrasts = [] }
"""
SIZE = (128, 160)


def decoded(content):
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE).astype(float)


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    root = tmp_path_factory.mktemp("pictures")
    write_pairs(root / "a", groups=3, frames=1, size=SIZE)
    data = [f"--data=a={root / 'a'}"]
    assert compute(root / "w", "--study", write_study(root, STUDY), *data).exit_code == 0
    return root / "w"


def test_the_error_map_is_on_a_scale_of_a_quarter(warehouse):
    sql = "from example_pictures where (stage, dataset, method) = ('restoration', 'a', 'blur')"
    [row] = query(warehouse, sql)
    pair = make_pair([0, int(row["item_id"][1]), 0], SIZE)
    blurred, sharp = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(float) for image in pair)
    assert np.abs(decoded(row["error_map"]) - np.minimum(4 * abs(blurred - sharp), 255)).mean() < 4
    assert np.abs(decoded(row["reference_detail"]) - sharp[16:112, 32:128]).mean() < 2
