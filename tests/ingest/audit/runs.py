"""Runs that meet a finding, and go on with what it offers."""

import re
import shlex

import numpy as np

from tests.helpers.support import compute, query, write_image, write_study

PSNR_ONLY = """
only_stages = ["rgb"]
[stages.rgb]
methods = ["blur"]
measures = ["psnr"]
sample = "all"
contrasts = []
"""


def write_side(folder, images, write=write_image, suffix=".png"):
    """Two frames a group."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, image in enumerate(images):
        write(folder / f"g{index // 2}-{index % 2}{suffix}", image)
    return folder


def write_set(root, blurred, sharp, **how):
    write_side(root / "blur", blurred, **how)
    write_side(root / "sharp", sharp, **how)
    return root


def score(tmp_path, data, *more):
    study = write_study(tmp_path, PSNR_ONLY)
    return compute(tmp_path / "w", "--study", study, "--data", f"set={data}", *more)


def mean_psnr(tmp_path, method="blur"):
    sql = "select avg(value) as db from measurements where method = $m and metric like '%psnr%'"
    return query(tmp_path / "w", sql, m=method)[0]["db"]


def plain_psnr(images, references):
    errors = [np.mean((a / 255 - b / 255) ** 2) for a, b in zip(images, references, strict=True)]
    return float(np.mean(-10 * np.log10(errors)))


def offered(done, cause, flag=r"--(?:data|method)-option"):
    """The arguments that a stopped run's message gives, as a shell would read them."""
    assert done.exit_code == 2, done.stderr
    [line] = [line for line in done.stderr.splitlines() if "--confirm" in line]
    assert cause in line
    return shlex.split(" ".join(re.findall(rf'{flag} (?:"[^"]+"|[^\s,]+)', line)))
