"""The frames of a video file, through PyAV.

Registering decodes it once from the start, and notes each frame's digest. A frame that is found by
seeking is held against that, so it is always the very frame that plain decoding gives.
"""

import hashlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers import check_frame_size, refuse_too_long
from dbcli.ingest.decoders.levels import refuse_too_large
from dbcli.ingest.files import FileIndex
from dbcli.ingest.frame_times import rising
from dbcli.messages import say

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

SUFFIXES = {
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv",
    ".y4m", ".ts",
}  # fmt: skip
#: By their numbers in ITU-T H.273.
_HDR_CURVES = {16: "PQ", 18: "HLG"}
#: FFmpeg would also follow a playlist to other files and addresses, whatever its suffix.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,yuv4mpegpipe"
#: Some formats seek only roughly, and some key frames need earlier ones.
_SEEK_BACK_S = (0, 1, 5, 30)
#: Decoding so many frames costs no more than a seek.
_NEAR = 8
#: So many frames at each end of a file show how fast its picture changes there.
_END_FRAMES = 3


def describe_frames(path: Path, index: FileIndex) -> dict[str, Any]:
    """Their `size`, `times`, `ends` and `lossy`, and as `frames` their locators and digests."""
    import av

    return index.listed(path, f"checked frames by av {av.__version__}", lambda: _scan(path))


class Cursor:
    def __init__(self, path: Path, stream: str):
        self._path = path
        self._file: InputContainer | None = None
        self._frames: Iterator[VideoFrame] = iter(())
        #: The frame that was read last, and its number.
        self._last: tuple[VideoFrame, int] | None = None

    def read(self, place: str, digest: str) -> Array | None:
        """`place` has the frame's number and timestamp, then those of the key frame before it."""
        number, stamp, key_number, key_stamp = (int(n) if n else None for n in place.split(","))
        assert number is not None and key_number is not None  # noqa: PT018
        with _decoding(self._path):
            for frame in self._candidates(number, stamp, key_number, key_stamp):
                if _digest(frame) == digest:
                    self._last = frame, number
                    return _pixels(frame)
        return None

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._frames, self._last = None, iter(()), None

    def _candidates(
        self, number: int, stamp: int | None, key_number: int, key_stamp: int | None
    ) -> Iterator["VideoFrame"]:
        """From the cheapest way to get there to the surest."""
        import av

        if self._last and key_number - _NEAR <= self._last[1] <= number:
            frame, at = self._last
            yield from self._after(number - at - 1) if at < number else [frame]
        for back_s in _SEEK_BACK_S if key_number and stamp is not None else ():
            try:
                yield from self._sought(stamp or 0, key_stamp or 0, back_s)
            except av.FFmpegError:  # A seek may land in the middle of a frame.
                self.close()
        self.close()
        self._file, stream = _open(self._path)
        self._frames = self._file.decode(stream)
        yield from self._after(number)

    def _after(self, skipped: int) -> Iterator["VideoFrame"]:
        return islice(self._frames, skipped, skipped + 1)

    def _sought(self, stamp: int, key_stamp: int, back_s: float) -> Iterator["VideoFrame"]:
        self._file = self._file or _open(self._path)[0]
        stream = _stream(self._file, self._path)
        per_second = 1 / (stream.time_base or Fraction(1))
        self._file.seek(key_stamp - int(back_s * per_second), stream=stream)
        self._frames = self._file.decode(stream)
        for frame in self._frames:
            if frame.pts == stamp:
                yield frame
            elif frame.pts is None or frame.pts > stamp + per_second:
                return


def _scan(path: Path) -> dict[str, Any]:
    frames: list[tuple[str, str]] = []
    first: list[VideoFrame] = []
    last: deque[VideoFrame] = deque(maxlen=_END_FRAMES)
    stamps, sizes, key, n_packets, end_s = [], set(), "0,", 0, 0.0
    with _decoding(path):
        file, stream = _open(path)
    with _decoding(path), file:
        refuse_too_long(stream.frames if file.format.name != "avi" else 0, path)
        if stream.frames > 3000:
            say(f"Reading the {stream.frames:,} frames of {path}.")
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", 0
        for packet in file.demux():
            if (start := packet.dts if packet.pts is None else packet.pts) is not None:
                end_s = max(end_s, float((start + (packet.duration or 0)) * packet.time_base))
            if packet.stream_index != stream.index:
                continue
            n_packets += bool(packet.size)
            for frame in stream.decode(packet):
                if frame.is_corrupt or packet.is_corrupt:
                    raise _damaged(path)
                _refuse_other_pictures(frame, stream, path)
                position = f"{len(frames)},{'' if frame.pts is None else frame.pts}"
                key = position if frame.key_frame else key
                frames.append((f"video {position},{key} 0", _digest(frame)))
                stamps.append(frame.pts)
                first = [*first, frame][:_END_FRAMES]
                last.appendleft(frame)
                sizes.add((frame.width, frame.height)[:: -1 if _turn(frame)[0] else 1])
                refuse_too_long(len(frames), path)
        if not frames and (file.duration or stream.frames):
            raise _damaged(path)
        if not frames:
            raise UserError(f"{path} holds no frame; copy it again, or name another file.")
        times = _times(stamps, stream)
        if _ends_early(file, stream, n_packets, end_s, times):
            raise _damaged(path)
        ends = [[_thumbnail(_pixels(frame)) for frame in end] for end in (first, last)]
        # The way to YUV and back loses something too, whatever the codec.
        lossy = stream.codec_context.codec.lossy or first[0].format.name.startswith("yuv")
    if len(sizes) > 1:
        raise UserError(f"The frames of {path} change their size; cut it where they do.")
    width, height = sizes.pop()
    check_frame_size(width, height, path)
    described = {"size": [width, height], "times": times.tolist(), "frames": frames}
    return described | {"ends": ends, "lossy": lossy}


def _thumbnail(values: Array) -> list[int]:
    """A grey or RGB frame as 16 × 12 sums of its channels."""
    small = np.atleast_3d(cv2.resize(values, (16, 12), interpolation=cv2.INTER_AREA))
    return small.sum(axis=2).ravel().tolist()


def _refuse_other_pictures(frame: "VideoFrame", stream: "VideoStream", path: Path) -> None:
    """Each conversion would change the blur that is to be measured, so none is chosen here."""
    if curve := _HDR_CURVES.get(frame.color_trc):
        cause, remedy = f"is HDR video with the {curve} curve", "zscale and tonemap"
    elif frame.interlaced_frame:
        cause, remedy = "is interlaced", "bwdif, or setfield=prog if both fields show one moment"
    elif abs((ratio := stream.sample_aspect_ratio or Fraction(1)) - 1) > 0.01:
        cause = f"has pixels that are not square ({ratio.numerator}:{ratio.denominator})"
        remedy = "scale=iw*sar:ih,setsar=1"
    else:
        return
    raise UserError(f"{path} {cause}; convert it first, as with FFmpeg's {remedy}.")


def _times(stamps: list[int | None], stream: "VideoStream") -> Array:
    if None in stamps or not stream.time_base:
        return np.arange(len(stamps)) / float(stream.guessed_rate or 25)
    # AVI knows only the order of decoding, so reordered frames come with each other's times.
    return rising(sorted(float((stamp or 0) * stream.time_base) for stamp in stamps))


def _ends_early(
    file: "InputContainer", stream: "VideoStream", n_packets: int, end_s: float, times: Array
) -> bool:
    """Whether the header promises more than there is. `end_s` is where any stream ends."""
    usual_s = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
    if "matroska" in file.format.name:
        return end_s < (file.duration or 0) / 1e6 - 1.5 * usual_s - 0.01
    if n_packets >= stream.frames:
        return False
    # An edit may hide frames, and AVI counts those that were dropped.
    ticks = stream.frames if file.format.name == "avi" else stream.duration or 0
    promised_s = float(ticks * (stream.time_base or 0))
    return bool(times[-1] - times[0] + 1.5 * usual_s < promised_s or _has_holes(file, stream))


def _has_holes(file: "InputContainer", stream: "VideoStream") -> bool:
    """Whether the index points beyond the file's end."""
    return any(
        entry.pos + entry.size > (file.size or np.inf) for entry in stream.index_entries[-64:]
    )


def _open(path: Path) -> tuple["InputContainer", "VideoStream"]:
    import av

    options = {"format_whitelist": _FORMATS}
    file = av.open(str(path), container_options=options)
    try:
        stream = _stream(file, path)
        refuse_too_large(stream.codec_context.width, stream.codec_context.height, path)
    except UserError:
        file.close()
        raise
    # The same pixels on every processor. Workers have one core each.
    stream.codec_context.options, stream.codec_context.thread_count = {"flags": "+bitexact"}, 1
    return file, stream


def _stream(file: "InputContainer", path: Path) -> "VideoStream":
    for stream in file.streams.video:
        if not stream.disposition & stream.disposition.attached_pic and stream.codec_context:
            return stream
    raise UserError(f"{path} holds no video that can be decoded; name another file.")


def _digest(frame: "VideoFrame") -> str:
    """Of the decoded planes, without the padding at the end of their rows."""
    colour = int(frame.colorspace), int(frame.color_range)
    described = frame.format.name, frame.width, frame.height, colour, _turn(frame)
    content = hashlib.sha256(repr(described).encode())
    if not _is_planar(frame):
        content.update(np.ascontiguousarray(_pixels(frame)).data)
        return content.hexdigest()
    size = 1 if frame.format.components[0].bits <= 8 else 2
    for plane in frame.planes:
        rows = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
        content.update(np.ascontiguousarray(rows[:, : plane.width * size]).data)
    return content.hexdigest()


def _is_planar(frame: "VideoFrame") -> bool:
    return frame.format.name.startswith("yuv") and all(p.line_size > 0 for p in frame.planes)


def _pixels(frame: "VideoFrame") -> Array:
    """Upright RGB, by the matrix and the range that the video declares."""
    from av.video.reformatter import Interpolation as How

    deep = max(component.bits for component in frame.format.components) > 8
    exact = How.BICUBIC | How.ACCURATE_RND | How.FULL_CHR_H_INT | How.BITEXACT
    # FFmpeg's way from grey to RGB is not exact.
    grey = frame.format.name.startswith("gray")
    name = (("rgb24", "rgb48le"), ("gray", "gray16le"))[grey][deep]
    values = frame.reformat(format=name, interpolation=exact, threads=1).to_ndarray()
    transposed, *flipped = _turn(frame)
    values = values.swapaxes(0, 1) if transposed else values
    return np.flip(values, tuple(axis for axis in (0, 1) if flipped[axis])).copy()


def _turn(frame: "VideoFrame") -> tuple[bool, bool, bool]:
    """Whether to transpose it, and then whether to reverse its rows and its columns."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return (True, b < 0, c < 0) if abs(b) > abs(a) else (False, d < 0, a < 0)


def _damaged(path: Path) -> UserError:
    return UserError(f"{path} is truncated or damaged; copy it again, or repair it.")


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    import av

    try:
        yield
    except av.FFmpegError as error:
        if isinstance(error, MemoryError):
            raise
        raise UserError(
            f"{path} cannot be read as a video ({error.strerror}); if it was cut off, copy it "
            "again."
        ) from None
