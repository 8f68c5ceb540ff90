"""Recordings as folders of frames, cut from a list of blurred and sharp images."""

import cv2

from dbcli.ingest.photographs import photograph
from dbcli.vision.conversion import to_bytes
from tests.helpers.cheats import STUDY
from tests.helpers.support import query, write_image

#: One matcher, and of the pixel measures only the PSNR.
QUICK = STUDY.replace("[stages]", 'two_view.matchers = ["sift"]\n[stages]')


def write_clip(folder, pairs, first=0, reference=True, fps=24):
    """Gives the path and the options of a recording called `take`, with frames from `first`."""
    for number, pair in enumerate(pairs, first):
        for side, pixels in zip(("blurred", "sharp"), pair, strict=True):
            write_image(folder / side / "take" / f"{number:04}.png", pixels)
    options = {"fps": fps} | ({"reference": str(folder / "sharp/take")} if reference else {})
    return folder / "blurred/take", options


def by_name(pairs):
    return {f"take/{number:04}": pair for number, pair in enumerate(pairs)}


def sets(**clips):
    """The arguments of `dbcli.run` for several results of `write_clip`."""
    return {
        "data": {name: path for name, (path, _) in clips.items()},
        "data_options": {name: options for name, (_, options) in clips.items()},
    }


def on_each(datasets, methods):
    """Each folder of outputs for each of these data sets."""
    return {f"{label}@{name}": folder for label, folder in methods.items() for name in datasets}


def pan(blurs_px, speed_px=4):
    """A pan over a photograph. Each frame has its own length of blur."""
    photo = to_bytes(photograph("astronaut.png"))[30:170]
    wide = cv2.hconcat([photo, photo[::-1, ::-1]])
    frames = [wide[:, round(speed_px * n) :][:, :192].copy() for n in range(len(blurs_px))]
    return [(cv2.blur(sharp, (px, 1)), sharp) for sharp, px in zip(frames, blurs_px, strict=True)]


def answered(warehouse, baseline="blur"):
    """Each row of `answers` by data set, method and question."""
    rows = query(warehouse, "from answers where baseline = $baseline", baseline=baseline)
    return {(row["dataset"], row["method"], row["question"]): row for row in rows}
