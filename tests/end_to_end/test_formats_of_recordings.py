"""Recordings in each format, from the command to their answers."""

import json
import shutil

import numpy as np
import pytest

from dbcli.ingest.clips import Reader
from tests.helpers.recordings import (
    CAMERA,
    NAME,
    take,
    write_bag,
    write_euroc,
    write_frames,
    write_kitti,
    write_text,
    write_tum,
    write_video,
)
from tests.helpers.sequences import compute
from tests.helpers.support import cli, query, write_study
from tests.ingest.recorded import clips_of

STUDY = """
only_stages = ["pixels", "two_view", "tracking", "odometry"]
seeds = { placebo = [1] }
two_view = { gap_s = 0.1 }
features = { detectors = ["orb"] }
[stages]
pixels = { methods = ["blur", "placebo"], repeat = false }
two_view = { methods = ["blur", "sharp", "placebo", "fixed_l5"], repeat = false }
tracking = { methods = ["blur"], repeat = false }
odometry = { methods = ["blur"], measures = ["psnr"], bootstrap = { seed = 1, replicates = 100 } }
"""
TIMES_MS = range(100_000, 100_360, 60)


def write_plain(root, own, video):
    """A video or a folder of frames, with its camera and poses in files of their own."""
    options = {
        "poses": write_text(root / "poses.txt", own.truth.tolist()),
        "calibration": write_text(root / "camera.txt", [CAMERA]),
    }
    if video:
        return write_video(root / f"{NAME}.mkv", own.frames, TIMES_MS), options
    write_text(root / NAME / "times.txt", [[time] for time in own.times])
    return write_frames(root / NAME, own.frames), options


DEPTH = {"depth_scale": 5000}
FORMATS = {
    "eth3d": lambda root, own: (write_tum(root, own), {}),
    "ros1": lambda root, own: (write_bag(root / f"{NAME}.bag", own), DEPTH),
    "ros2": lambda root, own: (write_bag(root / NAME, own), DEPTH),
    "mcap": lambda root, own: (write_bag(root / f"{NAME}.mcap", own, compressed=True), DEPTH),
    "euroc": lambda root, own: (write_euroc(root, own), {}),
    "kitti": lambda root, own: (write_kitti(root, own), {}),
    "video": lambda root, own: write_plain(root, own, video=True),
    "frames": lambda root, own: write_plain(root, own, video=False),
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return {name: write(tmp_path_factory.mktemp(name), take()) for name, write in FORMATS.items()}


def run(place, *more):
    done = compute(place / "w", "--study", write_study(place, STUDY), *more)
    assert done.exit_code == 0, done.stderr
    return done.stderr


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_recording_back(written, name):
    own, [clip] = take(), clips_of(written[name][0], **written[name][1])
    assert clip.group_id == NAME
    assert [frame.time_s for frame in clip.frames] == own.times
    for frame, pixels, units in zip(clip.frames, own.frames, own.depths, strict=True):
        assert np.array_equal(Reader()(frame.input), pixels / np.float32(255))
        assert (frame.camera, frame.lens) == (CAMERA, None)
        assert bool(frame.depth) == (name in ("eth3d", "ros1", "ros2", "mcap"))
        assert not frame.depth or np.array_equal(Reader()(frame.depth), units / 5000)
    assert np.allclose([frame.pose for frame in clip.frames], own.truth[5:36:6, 1:], atol=1e-6)
    assert np.allclose(
        clip.pose_rows(), own.truth[5:36:6] if name == "kitti" else own.truth, atol=1e-6
    )


def test_one_recording_in_four_formats_gives_the_same_values(written, tmp_path, unanalysed):
    values = {}
    for name in ("eth3d", "ros1", "euroc", "video"):
        (place := tmp_path / name).mkdir()
        path, options = written[name]
        run(
            place, f"--data=own={path}", *(f"--data-option=own.{k}={v}" for k, v in options.items())
        )
        rows = query(place / "w", "from measurements where not ends_with(metric, '_ms')")
        values[name] = {(r["stage"], r["method"], r["metric"]): r["value"] for r in rows}
    assert values["ros1"] == pytest.approx(values["eth3d"], abs=1e-6)
    two_view = {key: value for key, value in values["eth3d"].items() if key[0] == "two_view"}
    assert values["euroc"] == pytest.approx(two_view, abs=1e-6)
    assert values["video"] == two_view
    assert values["eth3d"]["tracking", "blur", "orb_step_accuracy"] > 0.5
    assert two_view["two_view", "placebo", "sift_net_matches"] > 20
    assert ("two_view", "blur", "sift_pose_error_deg") in two_view
    [row] = query(
        place.with_name("euroc") / "w", "from question_metrics where question = 'trajectory'"
    )
    assert "needs depth" in row["lack"]
    assert "--tracker or --trajectories" in row["lack"]


def test_a_plain_mp4_is_answered_and_can_move_or_go_stale(tmp_path, unpublished):
    file = write_video(tmp_path / "flight.mp4", take().frames, TIMES_MS, "libx264", "yuv420p")
    (tmp_path / "ours.py").write_text(
        "def restore(image):\n    return image * 0\n", encoding="utf-8"
    )
    where = "--warehouse", tmp_path / "w"
    run(tmp_path, f"--data=drone={file}", f"--method=dead={tmp_path / 'ours.py'}:restore")
    cli("export", "frames", *where, "--out", tmp_path / "frames")
    run(tmp_path, f"--method=copy={tmp_path / 'frames'}")
    sql = "from answers where baseline = 'blur' and method = $m"
    dead, copy = (
        {r["question"]: r for r in query(tmp_path / "w", sql, m=m)} for m in ("dead", "copy")
    )
    assert (copy["matches"]["effect"], copy["matches"]["metric"]) == (0, "sift_net_matches")
    assert dead["matches"]["effect"] < -20
    assert dead["pixels"]["reason"] == "the data has no reference"
    assert dead["trajectory"]["reason"] == "the data has no poses; --tracker colmap would answer"
    assert not query(tmp_path / "w", "from check_plan_covers_study")

    (tmp_path / "moved").mkdir()
    moved = shutil.move(file, tmp_path / "moved" / file.name)
    assert f"drone is no longer at {file}" in run(tmp_path)
    assert "Computing" not in run(tmp_path, f"--data=drone={moved}")
    [row] = query(tmp_path / "w", "from datasets")
    assert (row["kind"], json.loads(row["details"])["path"]) == ("video", str(moved))
    assert "stale" not in cli("status", *where).output
    write_video(moved, take().frames[::-1], TIMES_MS, "libx264", "yuv420p")
    assert f"stale, since {moved} changed" in " ".join(cli("status", *where).output.split())


def test_a_sharp_reference_gets_the_pixels_answer(tmp_path, unanalysed):
    sharp = take().frames
    blurred = [each // 2 + np.roll(each, 1, axis=1) // 2 for each in sharp]
    video, frames = (
        write_video(tmp_path / "a.mkv", sharp, TIMES_MS),
        write_frames(tmp_path / "b" / "in", blurred),
    )
    write_text(frames / "times.txt", [[time] for time in take().times])
    run(tmp_path, f"--data=own={frames}", f"--data-option=own.reference={video}")
    errors = [np.mean((a / 255 - b / 255) ** 2) for a, b in zip(blurred, sharp, strict=True)]
    [row] = query(tmp_path / "w", "from measurements where method = 'blur' and metric = 'psnr_rgb'")
    assert row["value"] == pytest.approx(np.mean(-10 * np.log10(errors)), abs=1e-4)
    assert query(tmp_path / "w", "from measurements where method = 'sharp'")
    assert not query(tmp_path / "w", "from check_plan_covers_study")


def test_a_truncated_video_among_others_fails_the_run_and_the_check(tmp_path, unanalysed):
    whole = write_video(tmp_path / "takes" / "a.mkv", take().frames[:2], TIMES_MS[:2])
    (cut := whole.with_name("b.mkv")).write_bytes(whole.read_bytes()[:5000])
    study = write_study(tmp_path, STUDY)
    done = compute(tmp_path / "w", "--study", study, f"--data=own={whole.parent}", "--stage=pixels")
    assert done.exit_code == 2
    assert f"Error: {cut} is truncated" in done.stderr
    assert [row["unit"] for row in query(tmp_path / "w", "from failures")] == ["b"]
    assert [row["unit"] for row in query(tmp_path / "w", "from check_results_complete")] == ["b"]
