import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex
from dbcli.ingest.readers import scan_dataset
from dbcli.ingest.recordings.timing import interpolate, pair_streams
from dbcli.manifests.data import DataOptions
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.support import write_image, write_pairs

TEXT_FILES = ("rgb.txt", "depth.txt", "groundtruth.txt")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return write_sequences(tmp_path_factory.mktemp("clean"), frames=6) / "slide"


@pytest.fixture
def folder(clean, tmp_path):
    return shutil.copytree(clean, tmp_path / "o'brien [é] 数" / "slide")


def scan(path, name="walk", **changes):
    return scan_dataset(name, path, DataOptions(**OPTIONS | changes), FileIndex())


def content(scanned):
    frames = scanned.tables["sequence_frames"]
    return scanned.items, [{k: np.asarray(v).tolist() for k, v in row.items()} for row in frames]


def edit(file, change):
    lines = [line for line in file.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    file.write_text("\n".join(change(lines)), encoding="utf-8", newline="")


def with_times(change):
    return lambda lines: [f"{change(float(x.split()[0]))} {x.split(' ', 1)[1]}" for x in lines]


def negated(line):
    fields = line.split()
    return " ".join([*fields[:4], *(repr(-float(value)) for value in fields[4:])])


FORMS = {
    "no last newline": lambda lines: lines,
    "CRLF": lambda lines: [f"{line}\r" for line in lines],
    "BOM": lambda lines: [f"\ufeff{lines[0]}", *lines[1:]],
    "blank lines": lambda lines: [f"\n{line}\n \n" for line in lines],
    "trailing spaces": lambda lines: [f" {line} \t" for line in lines],
    "tabs": lambda lines: [line.replace(" ", "\t") for line in lines],
    "commas": lambda lines: ["timestamp, rest", *(line.replace(" ", ", ") for line in lines)],
    "unsorted": lambda lines: lines[::2][::-1] + lines[1::2],
    "repeated lines": lambda lines: lines + lines[:3],
    "backslashes": lambda lines: [line.replace("/", "\\") for line in lines],
}


@pytest.mark.parametrize("form", FORMS)
def test_text_files_as_users_save_them_give_the_clean_result(clean, folder, form):
    for name in TEXT_FILES:
        edit(folder / name, FORMS[form])
    assert content(scan(folder)) == content(scan(clean))


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: [negated(line) if i % 2 else line for i, line in enumerate(lines)],
        lambda lines: [
            *lines[:9],
            f"{lines[8].split()[0]} {lines[9].split(' ', 1)[1]}",
            *lines[9:],
        ],
    ],
    ids=["a quaternion and its negative", "a repeated timestamp"],
)
def test_the_same_ground_truth_gives_the_clean_result(clean, folder, change):
    edit(folder / "groundtruth.txt", change)
    assert content(scan(folder)) == content(scan(clean))


def test_one_sequence_a_folder_of_them_and_litter_give_the_same_result(clean, folder):
    shutil.copytree(folder, folder.parent / "__MACOSX" / "slide")
    (folder / "rgb" / "Thumbs.db").write_bytes(b"x")
    for path in (folder, folder / "rgb" / "..", folder.parent, folder.parent.parent):
        assert content(scan(path)) == content(scan(clean))


def test_every_option_enters_the_digest(clean):
    changes = {"fx": 150, "cy": 70, "depth_scale": 1000, "exposure_ms": 0, "exposure_samples": 5}
    digests = {scan(clean, **{key: value}).items["slide"] for key, value in changes.items()}
    assert len(digests | {scan(clean).items["slide"]}) == len(changes) + 1


def test_each_rule_counts_what_it_drops(folder):
    """Frames are at 100.00, 100.06, ... 100.30 s, and their exposure reaches 0.01 s each way."""
    edit(folder / "depth.txt", lambda lines: lines[:1] + lines[2:])
    edit(
        folder / "groundtruth.txt", lambda lines: [x for x in lines if float(x.split()[0]) <= 100.3]
    )
    names = ("listed_frames", "dropped_without_depth", "dropped_without_truth", "n_frames")
    for exposure_ms, counts in ((20, [6, 1, 1, 4]), (0, [6, 1, 0, 5])):
        [row] = scan(folder, exposure_ms=exposure_ms).tables["sequences"]
        assert [row[name] for name in names] == counts


def test_a_dropout_of_the_ground_truth_is_not_interpolated(folder):
    outside = lambda line: not 100.07 < float(line.split()[0]) < 100.24  # noqa: E731
    edit(folder / "groundtruth.txt", lambda lines: filter(outside, lines))
    frames = scan(folder).tables["sequence_frames"]
    assert [row["timestamp"] for row in frames] == [100.0, 100.06, 100.3]
    assert [row["after_gap"] for row in frames] == [None, None, True]
    recorded = scan(folder, exposure_ms=0).tables["sequence_frames"]
    assert [row["true_pose"] is not None for row in recorded] == [1, 1, 0, 0, 1, 1]
    assert len(scan(folder, max_truth_gap_s=0.2).tables["sequence_frames"]) == 6


@given(*[st.sets(st.integers(0, 120), min_size=1, max_size=25).map(sorted)] * 2, st.integers(1, 40))
def test_pairing_is_one_to_one_and_closest_first(rgb_ms, depth_ms, gap_ms):
    gaps = [(abs(a - b), i, j) for i, a in enumerate(rgb_ms) for j, b in enumerate(depth_ms)]
    expected = {}
    for gap, i, j in sorted(gaps):
        if gap <= gap_ms and i not in expected and j not in expected.values():
            expected[i] = j
    times = (1305031102 + np.array(ms) / 1000 for ms in (rgb_ms, depth_ms))
    assert pair_streams(*times, gap_ms / 1000) == expected


def test_poses_are_interpolated_along_the_line_and_the_short_arc():
    turned = -Rotation.from_euler("z", 120, degrees=True).as_quat()
    truth = np.array([[0, 0, 0, 0, 0, 0, 1], [4, 8, 0, *turned]])
    [poses] = interpolate(np.array([10.0, 11]), truth, np.array([10.5]), np.array([-0.25, 0]))
    assert np.allclose(poses[:, :3], [[1, 2, 0], [2, 4, 0]])
    assert np.allclose(Rotation.from_quat(poses[:, 3:]).as_rotvec(degrees=True)[:, 2], [30, 60])


def depth_file(folder):
    return folder / "depth" / "100.000000.png"


FAULTS = {
    "nanoseconds": lambda f: edit(f / "rgb.txt", with_times(lambda t: int((t + 1.3e9) * 1e9))),
    "rgb.txt and depth.txt hardly overlap": lambda f: edit(
        f / "depth.txt", with_times(lambda t: t + 0.27)
    ),
    "rgb.txt and groundtruth.txt hardly overlap": lambda f: edit(
        f / "groundtruth.txt", with_times(lambda t: t + 0.27)
    ),
    "8-bit depth": lambda f: write_image(depth_file(f), np.ones((144, 192), np.uint8)),
    "need one size": lambda f: write_image(depth_file(f), np.ones((72, 96), np.uint16)),
    "is missing": lambda f: depth_file(f).unlink(),
    "truncated": lambda f: depth_file(f).write_bytes(depth_file(f).read_bytes()[:200]),
    "has no poses": lambda f: (f / "groundtruth.txt").unlink(),
    "fewer than two frames": lambda f: edit(f / "rgb.txt", lambda lines: lines[:1]),
    "a second file": lambda f: edit(f / "rgb.txt", lambda lines: [*lines, "100 rgb/other.png"]),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_sequence_gets_a_message_that_names_the_cause(folder, cause):
    FAULTS[cause](folder)
    [problem] = scan(folder).problems
    assert cause in problem
    assert str(folder) in problem


def test_a_frame_size_must_fit_the_intrinsics(clean):
    for scanned in (scan(clean, cx=319.5), scan_dataset("tum", clean, DataOptions(), FileIndex())):
        assert "192x144 frames" in scanned.problems[0]


def test_another_set_states_its_camera_and_gets_no_exposure_unasked(clean):
    [problem] = scan(clean, cx=None, cy=None, depth_scale=None).problems
    assert "walk.KEY=VALUE for cx, cy, depth_scale" in problem
    assert scan(clean, exposure_ms=None).details["exposure_ms"] == 0


def test_options_of_the_other_kind_of_data_are_refused(clean, tmp_path):
    with pytest.raises(UserError, match=r"walk\.split does not apply"):
        scan(clean, split="train")
    with pytest.raises(UserError, match=r"walk\.fx does not apply"):
        scan(write_pairs(tmp_path, groups=1, frames=1))
