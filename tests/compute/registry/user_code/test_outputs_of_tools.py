"""Outputs as FFmpeg and other people's test scripts leave them."""

from pathlib import Path

import numpy as np
import pytest

from tests.helpers.recordings import write_video
from tests.helpers.small import psnr_of, read, save_outputs, scores
from tests.helpers.support import cli, make_pair, query, write_image, write_pairs


def test_other_numbers_and_surplus_files_are_named(small):
    save_outputs("a", "out", 0.9)
    for file in sorted(Path("out").iterdir(), reverse=True):
        file.rename(file.with_stem(f"{file.stem[:-1]}{int(file.stem[-1]) + 1}"))
    assert "numbered one higher than the frames of a" in small("--data a=a --method m=out").stderr
    save_outputs("a", "out", 0.9)
    done = small("--data a=a --method m=out")
    assert "passed over 2 files" in done.stderr
    assert "(g0-3.png, g1-3.png)" in done.stderr


def test_one_video_holds_the_outputs_of_one_group(small):
    def outputs(gain, n_frames=3):
        files = sorted(Path("one").glob("*/blur/*.png"))[:n_frames]
        return [np.rint(read(file) * gain * 255).astype(np.uint8) for file in files]

    write_pairs(Path("one"), groups=1, frames=3, size=(48, 64))
    write_video(Path("exact.mkv"), outputs(0.9), [0, 40, 80])
    write_video(Path("lossy.mp4"), outputs(0.9), [0, 40, 80], "libx264", "yuv420p")
    write_video(Path("short.mkv"), outputs(0.9, 2), [0, 40])
    assert "outputs for one recording" in small("--data a=a --method m=exact.mkv").stderr
    assert "has 2 frames for the 3 of one" in small("--data one=one --method m=short.mkv").stderr
    assert small("--data one=one --method m=exact.mkv --method h264=lossy.mp4").exit_code == 0
    assert scores()["m", "one"] == pytest.approx(psnr_of(lambda x: 0.9 * x, "one"), abs=0.05)
    assert query("w", "select method from note_lossy_outputs") == [{"method": "h264"}]
    write_video(Path("exact.mkv"), outputs(0.8), [0, 40, 80])
    status = cli("status", "--warehouse", "w").stdout
    assert ("m on one are stale" in status, "h264 on one are stale" in status) == (True, False)


def test_restormers_copy_of_dpdd_and_its_outputs_under_the_targets_names(small):
    for seed, (source, target) in enumerate([("0917", "0916"), ("0984", "0985")]):
        blurred, sharp = make_pair(seed, (48, 64))
        write_image(Path(f"Datasets/test/DPDD/inputC/1P0A{source}.png"), blurred)
        write_image(Path(f"Datasets/test/DPDD/inputL/1P0A{source}_L.png"), blurred)
        write_image(Path(f"Datasets/test/DPDD/target/1P0A{target}.png"), sharp)
        write_image(Path(f"out/1P0A{target}.png"), blurred // 2 + sharp // 2)
    assert small("--data d=Datasets/test/DPDD --method m=out").exit_code == 0
    assert query("w", "select frame_id, path from method_files order by all") == [
        {"frame_id": "1P0A0917/1P0A0917", "path": "1P0A0916.png"},
        {"frame_id": "1P0A0984/1P0A0984", "path": "1P0A0985.png"},
    ]
    sql = "select n_items, official_items, extent from note_official_counts"
    assert query("w", sql) == [{"n_items": 2, "official_items": 76, "extent": "partial"}]
