"""Outputs, references and poses that are nearly right."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dbcli.ingest.audit import other_references, poses, shifted_pairs
from dbcli.ingest.audit.evidence import Data
from dbcli.ingest.clips import Clip
from dbcli.manifests.data import DataOptions
from tests.helpers.variations import data_of, output_findings, read, stored
from tests.ingest.audit.runs import offered, score, write_set
from tests.ingest.recorded import recorded_clips


@pytest.fixture(scope="module")
def reds(samples):
    """Forty consecutive blurred frames and their sharp twins, cut small."""
    files = (sorted((samples / "reds_clip" / side).iterdir())[:40] for side in ("blur", "sharp"))
    return [[stored(read(file))[70:198, 170:298] for file in side] for side in files]


def restored(reds):
    return [blurred // 2 + sharp // 2 for blurred, sharp in zip(*reds, strict=True)]


@pytest.mark.parametrize("repeated", [3, 33, 38])
def test_an_output_that_was_repeated_is_found_wherever_it_is(reds, repeated):
    data, outputs = data_of(zip(*reds, strict=True), 40), restored(reds)
    assert not output_findings(data, outputs)
    outputs.insert(repeated, outputs[repeated])
    cause = output_findings(data, outputs[:40])["other_frames"].cause
    assert repeated < 20 or f"from about set/g0/{repeated + 1} on" in cause


@pytest.mark.parametrize("factor", [3, 37, 63, 100.5, 200, 255, 256, 257])
def test_bytes_times_any_constant_but_257_are_a_finding(sides, factor):
    outputs = [np.rint(image * float(factor)).astype(np.uint16) for image in sides[2]]
    found = output_findings(data_of(zip(*sides[:2], strict=True)), outputs)
    expected = (
        [] if factor == 257 else [f"the sampled 16-bit outputs hold 8-bit values times {factor}"]
    )
    assert [each.cause for each in found.values()] == expected


def test_shifted_pairs_get_the_option_that_aligns_them(sides, tmp_path):
    data = write_set(tmp_path / "pairs", [np.roll(each, 3, axis=1) for each in sides[0]], sides[1])
    mending = offered(score(tmp_path, data), "px off its reference")
    assert mending == ["--data-option", "set.unaligned=true"]
    assert score(tmp_path, data.rename(tmp_path / "my_realblur")).exit_code == 0


def test_realblurs_scenes_are_unaligned_under_any_name(sides):
    clips = data_of(zip(*sides[:2], strict=True)).clips
    scenes = [
        Clip(f"scene{n:03d}", c.frames) for n, c in zip((2, 6, 11, 15, 17, 24), clips, strict=False)
    ]
    assert shifted_pairs.check_data(Data(scenes, DataOptions())).options == {"unaligned": "true"}
    assert not shifted_pairs.check_data(Data(scenes, DataOptions(unaligned=False)))


@pytest.mark.parametrize(
    ("lead", "cause"), [(0, None), (2, "2 frames earlier"), (-1, "1 frame later")]
)
def test_a_reference_must_show_its_own_frame(reds, lead, cause):
    [clip] = data_of(zip(reds[0][2:30], reds[1][2 + lead :], strict=False), 40).clips
    timed = Clip("clip", [replace(frame, time_s=frame.place / 24) for frame in clip.frames])
    found = other_references.check_data(Data([timed], DataOptions()))
    assert cause in found.cause if cause else found is None


@pytest.mark.parametrize("axes", [[0, 0, 0], [0, 90, 90]])
def test_no_option_is_offered_for_a_marker_that_is_turned_off_the_axes(samples, axes):
    [clip] = recorded_clips(samples / "tum_long")
    marker = Rotation.from_euler("xyz", axes, degrees=True)
    marker *= Rotation.from_euler("y", 19.7, degrees=True)
    frames = [
        replace(f, pose=np.r_[f.pose[:3], (Rotation.from_quat(f.pose[3:]) * marker).as_quat()])
        for f in clip.frames
    ]
    found = poses.check_data(Data([Clip(clip.group_id, frames)], DataOptions()))
    assert not found.options
    assert float(found.cause.split("about ")[1].split("°")[0]) == pytest.approx(19.7, abs=3)
