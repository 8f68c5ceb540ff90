"""A panning scene as pairs and as a video, and video methods' outputs from a plain loop."""

import runpy
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import dbcli
from dbcli.ingest.photographs import photograph
from tests.helpers.support import query, write_image, write_study

KINDS = Path(__file__).with_name("video_kinds.py")
EXAMPLE = Path(__file__).parents[3] / "examples" / "video_method.py"
STUDY = """
extends = "screen"
only_stages = ["pixels"]
stages.pixels = { methods = ["blur"], measures = ["psnr"] }
"""
FRAMES, TRIM = 12, 2


def panning(top):
    """Its blurred and its sharp frames."""
    photo = np.rint(photograph("astronaut.png") * 255).astype(np.uint8)
    sharp = [photo[top : top + 64, 150 + 2 * n : 230 + 2 * n].copy() for n in range(FRAMES)]
    return [cv2.blur(each, (3, 3)) for each in sharp], sharp


def write_video(path, frames):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("ffv1", 10, width=80, height=64, pix_fmt="bgr0")
        for pixels in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        file.mux(stream.encode())


def write_data(folder):
    """Gives arguments of `dbcli.run`. The pairs' names sort wrongly as text: 10 before 2."""
    for group in (40, 200):
        for side, frames in zip(("blur", "sharp"), panning(group), strict=True):
            for n, pixels in enumerate(frames):
                write_image(folder / f"pairs/g{group}/{side}/{n}.png", pixels)
    for name, frames in zip(("clip", "sharp"), panning(120), strict=True):
        write_video(folder / f"{name}.mkv", frames)
    options = {"pairs": {"trim": TRIM}, "clip": {"trim": TRIM, "reference": folder / "sharp.mkv"}}
    return {
        "data": {"pairs": folder / "pairs", "clip": folder / "clip.mkv"},
        "data_options": options,
    }


def assert_like_saved_outputs(folder, **how):
    specs = {kind: f"{KINDS}:{kind}" for kind in ("recurrent", "window", "whole")}
    specs["example"] = f"{EXAMPLE}:restore"
    groups = {"g40/{}": panning(40), "g200/{}": panning(200), "clip/{:06d}": panning(120)}
    for label, spec in specs.items():
        file, _, function = spec.rpartition(":")
        for name, (blurred, _) in groups.items():
            outputs = runpy.run_path(file)[function](each / np.float32(255) for each in blurred)
            for n, output in enumerate(outputs, TRIM if label == "window" else 0):
                pixels = np.rint(output.clip(0, 1) * 65535).astype(np.uint16)
                write_image(folder / label / f"{name.format(n)}.png", pixels)
    methods = specs | {f"saved_{label}": folder / label for label in specs}
    request = write_data(folder) | {"study": write_study(folder, STUDY), "methods": methods}
    assert not dbcli.run(warehouse=folder / "w", **request, **how).failures
    sql = (
        "select method, list(value order by dataset, item_id, part) as psnrs from cell_values "
        "where metric = 'psnr_rgb' group by method"
    )
    psnrs = {row["method"]: row["psnrs"] for row in query(folder / "w", sql)}
    assert {len(each) for each in psnrs.values()} == {3 * (FRAMES - 2 * TRIM)}
    for label in specs:
        assert psnrs[label] == pytest.approx(psnrs[f"saved_{label}"], abs=1e-3)
        assert psnrs[label] != pytest.approx(psnrs["blur"], abs=0.1)
    assert not query(folder / "w", "from check_plan_covers_study")
