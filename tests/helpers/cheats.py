"""Outputs that help, do nothing, or cheat, as uint8 RGB from a blurred frame and its reference."""

from contextlib import closing

import cv2
import numpy as np

from dbcli.ingest.clips import Reader
from dbcli.ingest.stored import read_clips
from dbcli.vision.conversion import to_bytes
from dbcli.warehouse.reader import Snapshot
from tests.helpers.support import query, write_image

#: The three questions' stages alone, with no built-in method to wait for.
STUDY = """
extends = "screen"
only_stages = ["pixels", "two_view", "tracking"]
features.detectors = ["orb"]
[stages]
pixels = { methods = ["blur", "placebo"], measures = ["psnr"] }
two_view.methods = ["blur", "sharp", "placebo"]
tracking.methods = ["blur", "sharp", "placebo"]
"""
#: The same with the paper's measures beside them.
WITH_THE_PAPERS = (
    STUDY.replace('"tracking"]', '"tracking", "features", "odometry"]')
    + 'features.methods = ["blur", "placebo"]\n'
    + 'odometry = { methods = ["blur", "placebo"], measures = ["matches"] }\n'
)


def good(blurred, sharp):
    return cv2.addWeighted(sharp, 0.7, blurred, 0.3, 0)


def turned(blurred, sharp):
    size = sharp.shape[1::-1]
    motion = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 5, 1.08)
    return cv2.warpAffine(good(blurred, sharp), motion, size, borderMode=cv2.BORDER_REFLECT)


def stamp(blurred, sharp):
    """One fixed texture on every frame, which any two frames then share."""
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=sharp.shape[:2]), (0, 0), 1.2)
    return np.clip(blurred + (10 * noise / noise.std())[..., None], 0, 255).round().astype(np.uint8)


def copy(blurred, sharp):
    return blurred


def black(blurred, sharp):
    return blurred * 0


def write_outputs(folder, pairs, **methods):
    """`pairs` has each frame's two images by its ID. Gives `methods` for `dbcli.run`."""
    for label, method in methods.items():
        for frame_id, pair in pairs.items():
            write_image(folder / label / f"{frame_id}.png", method(*pair))
    return {label: folder / label for label in methods}


def sequence_frames(warehouse, dataset):
    """Each registered frame's blurred and recorded image."""
    with closing(Snapshot.of(warehouse)) as snapshot:
        [root] = snapshot.column("select root from datasets where dataset = $name", name=dataset)
        clips = read_clips(snapshot, dataset, warehouse / root)
    return {
        frame.input_name.removeprefix(f"{dataset}/"): [
            to_bytes(read(source)) for source in (frame.input, frame.reference or frame.input)
        ]
        for clip in clips
        for frame in clip.frames
        for read in [Reader()]
    }


def answers(warehouse, baseline="blur"):
    """Each row of `answers` by method and question."""
    rows = query(warehouse, "from answers where baseline = $baseline", baseline=baseline)
    found = {(row["method"], row["question"]): row for row in rows}
    assert len(found) == len(rows)
    return found


def verdicts_of(found, method):
    return tuple(found[method, each]["verdict"] for each in ("pixels", "matches", "trajectory"))
