import shutil

import av
import numpy as np
import pytest

from dbcli.errors import UserError
from dbcli.ingest.containers import close_containers, video
from dbcli.ingest.files import FileIndex
from tests.helpers.recordings import take, write_frames, write_video
from tests.ingest.recordings.support import assert_shows, column, images, refusal, scan

N = 60
#: Irregular, as a phone's are.
TIMES_MS = np.cumsum(np.random.default_rng(0).choice([20, 40, 40, 80], N)).tolist()
X264 = {"codec": "libx264", "pixels": "yuv420p", "g": "12", "bf": "3", "sc_threshold": "0"}
X264 |= {"b_strategy": "0", "preset": "veryfast"}
CODINGS = {
    "b_frames.mp4": X264,
    "open_gop.mkv": X264 | {"x264-params": "open-gop=1"},
    "refreshed.mp4": X264 | {"x264-params": "intra-refresh=1"},
    "rough_seeks.mts": X264,
    "no_times.avi": X264,
    "older.avi": {"codec": "mpeg4", "pixels": "yuv420p", "g": "12", "bf": "2"},
}


def panning(n=N):
    return [np.roll(take().frames[0], 2 * at, axis=1)[40:88, :70].copy() for at in range(n)]


def write(path, **coding):
    steady = path.suffix == ".avi"
    return write_video(path, panning(), range(0, 40 * N, 40) if steady else TIMES_MS, **coding)


@pytest.fixture
def decoded(monkeypatch):
    """Grows by one for each frame that a cursor decodes."""
    seen, real = [], video._open

    class Counting:
        def __init__(self, file):
            self.file = file

        def __getattr__(self, name):
            return getattr(self.file, name)

        def decode(self, stream):
            return (seen.append(1) or frame for frame in self.file.decode(stream))

    def counting(path):
        file, stream = real(path)
        return Counting(file), stream

    return lambda: monkeypatch.setattr(video, "_open", counting) or seen


@pytest.mark.parametrize("name", CODINGS)
def test_a_seek_gives_the_frame_that_plain_decoding_gives(tmp_path, name):
    frames = images(scan(path := write(tmp_path / name, **CODINGS[name])))
    in_order = [frame.values() for frame in frames]
    with av.open(str(path)) as file:
        plain = [frame.to_ndarray(format="gray") for frame in file.decode(video=0)]
    assert len(plain) == N
    grey = np.array(in_order) @ [0.299, 0.587, 0.114]
    assert [np.abs(np.array(plain) - each).mean(axis=(1, 2)).argmin() for each in grey] == [
        *range(N)
    ]
    for number in np.random.default_rng(1).permutation(N):
        assert np.array_equal(frames[number].values(), in_order[number])


@pytest.mark.parametrize("name", ["b_frames.mp4", "open_gop.mkv", "rough_seeks.mts", "older.avi"])
def test_a_run_of_frames_is_decoded_once_and_not_from_the_start(tmp_path, name, decoded):
    frames, seen = images(scan(write(tmp_path / name, **CODINGS[name]))), decoded()
    for frame in frames[50:]:
        frame.read()
        frame.read()
    assert 10 <= len(seen) <= (55 if name.endswith("mts") else 10 + 12)


@pytest.mark.parametrize("name", ["b_frames.mp4", "open_gop.mkv"])
def test_frames_have_their_true_times(tmp_path, name):
    path = write(tmp_path / name, **CODINGS[name])
    times = np.array(column(scan(path), "timestamp"))
    assert times - times[0] == pytest.approx((np.array(TIMES_MS) - TIMES_MS[0]) / 1000)
    assert column(scan(path, fps=240, start_s=5), "timestamp") == pytest.approx(
        5 + np.arange(N) / 240
    )


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, 0), (180, 0), (-90, 0), (0, 1), (90, 1)])
def test_frames_are_turned_as_a_player_turns_them(tmp_path, degrees, mirrored):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=bool(mirrored))

    frames = panning(2)
    scanned = scan(write_video(tmp_path / "a.mov", frames, [0, 40], "png", "rgb24", turn))
    upright = np.rot90(frames[1], degrees // 90)[:, :: -1 if mirrored else 1]
    assert_shows(images(scanned)[1], upright)
    assert column(scanned, "width", "sequences") == [upright.shape[1]]


@pytest.mark.parametrize("pixels", ["gray", "gray16le", "bgr0", "gbrp16le"])
def test_grey_and_colour_of_8_and_16_bits_come_back_exactly(tmp_path, pixels):
    shape, kind = (2, 40, 50, 3)[: 3 + ("gray" not in pixels)], "u2" if "16" in pixels else "u1"
    frames = np.random.default_rng(0).integers(0, np.iinfo(kind).max, shape, kind)
    scanned = scan(write_video(tmp_path / "a.mkv", frames, [0, 40], pixels=pixels))
    assert_shows(images(scanned)[1], frames[1])


@pytest.mark.parametrize(("space", "red", "full"), [(1, 0.2126, 0), (6, 0.299, 0), (1, 0.2126, 1)])
def test_colours_follow_the_declared_matrix_and_range(tmp_path, space, red, full):
    planes = np.ones((3, 32, 32), np.uint8) * np.uint8([100, 128, 170])[:, None, None]
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        stream = file.add_stream("ffv1", rate=25, width=32, height=32, pix_fmt="yuv444p")
        stream.codec_context.colorspace, stream.codec_context.color_range = space, 1 + full
        for _ in range(2):
            frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
            frame.colorspace, frame.color_range = space, 1 + full
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    luma, chroma = (100, 42) if full else (84 * 255 / 219, 42 * 255 / 224)
    found = images(scan(tmp_path / "a.mkv"))[0].values()[9, 9]
    assert found[[0, 2]] == pytest.approx([luma + 2 * (1 - red) * chroma, luma], abs=1)


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.8, 0.9])
@pytest.mark.parametrize("name", ["b_frames.mp4", "index_last.mov", "a.mkv", "a.avi"])
def test_a_truncated_video_gets_one_sentence(tmp_path, name, share):
    path = write(tmp_path / name, **X264, crf="5")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    causes = "is truncated or damaged;", "cannot be read as a video (", "holds no frame;"
    assert refusal(path).startswith(tuple(f"{path} {cause}" for cause in causes))


def test_a_playlist_is_not_followed(tmp_path):
    write(tmp_path / "real.mp4", **X264)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n", encoding="utf-8")
    assert "cannot be read as a video" in refusal(tmp_path / "list.mp4")


def test_a_video_that_has_changed_is_never_scored_under_its_old_keys(tmp_path):
    [first, _] = images(scan(write_video(tmp_path / "a.mkv", panning(2), [0, 40])))
    first.read()
    close_containers()
    write_video(tmp_path / "a.mkv", panning(3)[1:], [0, 40])
    with pytest.raises(UserError, match="has changed since it was registered"):
        first.read()


def test_a_video_is_decoded_only_once_to_be_registered_also_after_a_move(tmp_path, monkeypatch):
    index, path = FileIndex(), write_video(tmp_path / "a.mkv", panning(2), [0, 40])
    before = scan(path, index)
    monkeypatch.setattr(video, "_scan", None)
    (folder := tmp_path / "o'brien [é] 数").mkdir()
    moved = scan(shutil.copy(path, folder) and folder, index)
    assert (moved.items, moved.tables) == (before.items, before.tables)
    assert_shows(images(moved)[1], panning(2)[1])


def test_a_sharp_twin_is_a_reference_and_no_further_recording(tmp_path):
    blurred = write_video(tmp_path / "blur" / "a.mkv", panning(3), [0, 40, 80])
    sharp = write_video(tmp_path / "sharp" / "a.mkv", panning(4)[1:], [0, 40, 80])
    assert "own.reference=PATH" in refusal(tmp_path)
    assert_shows(images(scan(blurred, reference=sharp), "reference")[2], panning(4)[3])
    folder = write_frames(tmp_path / "frames", panning(3))
    assert_shows(images(scan(folder, fps=25, reference=sharp), "reference")[0], panning(2)[1])
    assert "no reference at the time of 2 frames" in refusal(folder, reference=sharp)


@pytest.mark.parametrize(
    "names",
    [
        ("GX010001", "GX020001", "GX010002"),
        ("GOPR0001", "GP010001", "GOPR0002"),
        ("DJI_0009", "DJI_0010", "DJI_0011"),
    ],
)
def test_the_files_of_one_take_are_one_recording(tmp_path, names):
    frames = panning(8)
    parts = frames[:4], frames[4:], [each[::-1].copy() for each in frames[:4]]
    for name, own in zip(names, parts, strict=True):
        write_video(tmp_path / f"{name}.mkv", own, range(0, 160, 40))
    scanned = scan(tmp_path)
    assert sorted(scanned.items) == [names[0], names[2]]
    assert column(scanned, "timestamp")[:8] == pytest.approx(np.arange(8) * 0.04)
    for image, frame in zip(images(scanned), frames, strict=False):
        assert_shows(image, frame)


def test_takes_stay_apart_in_their_own_folders_or_where_they_meet_in_black(tmp_path):
    frames, black = panning(4), [panning(1)[0] * 0] * 2
    for number, own in enumerate([frames[:2], frames[2:]]):
        write_video(tmp_path / "apart" / str(number) / f"{number}.mkv", own, [0, 40])
        write_video(tmp_path / "faded" / f"{number}.mkv", black + own + black, range(0, 240, 40))
    assert [len(scan(tmp_path / name).items) for name in ("apart", "faded")] == [2, 2]


def test_an_exposure_says_what_it_lacks(tmp_path):
    path = write_video(tmp_path / "a.mkv", panning(2), [0, 40])
    assert "has no depth or poses or intrinsics" in refusal(path, exposure_ms=20)
    assert "own.topic does not apply" in refusal(path, topic="/cam")
