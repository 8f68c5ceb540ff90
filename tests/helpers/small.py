"""The smallest runs that have a user's method: PSNR of a few tiny pairs.

Each method, `blur` too, has a result for each pair and one example picture for each data set.
"""

import textwrap
from pathlib import Path

import numpy as np

from dbcli.ingest.images import decode_rgb
from tests.helpers.support import query, write_image

STUDY = """
only_stages = ["restoration"]
[stages.restoration]
view = "rgb"
methods = ["blur"]
measures = ["psnr"]
contrasts = []
"""


def write(path, code):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    Path(path).write_text(textwrap.dedent(code), encoding="utf-8")


def read(file):
    return decode_rgb(file.read_bytes(), file)


def save_outputs(data, folder, gain):
    for file in Path(data).glob("*/blur/*.png"):
        pixels = np.rint(read(file) * gain * 255).astype(np.uint8)
        write_image(Path(folder, f"{file.parents[1].name}-{file.name}"), pixels)


def scores(warehouse="w"):
    """Each user's method's mean PSNR on each data set."""
    sql = "select method, dataset, exact_mean(value) as v from measurements where method != 'blur'"
    return {(r["method"], r["dataset"]): r["v"] for r in query(warehouse, f"{sql} group by all")}


def psnr_of(function, data="a"):
    """The same by the textbook formula."""
    pairs = ((f, f.parents[1] / "sharp" / f.name) for f in Path(data).glob("*/blur/*.png"))
    errors = [np.mean((function(read(a)).clip(0, 1) - read(b)) ** 2) for a, b in pairs]
    return float(np.mean(-10 * np.log10(errors)))
