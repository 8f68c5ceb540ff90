"""What a function gave for a few real frames, and whether it still gives that."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from dbcli.arrays import Array
from dbcli.ingest.clips import Clip, Frame

#: The mean difference between outputs in [0, 1] that a device's rounding explains.
ROUNDING = 1e-5
_LEVEL = 1 / 255
_SAMPLES, _BLOCKS = 2048, 8
#: A prime step, so that the sample follows no row, column or channel.
_STRIDE = 2_654_435_761
#: An excerpt has this many frames on each side, or the data set's `trim` if that is more.
_REACH = 4


class Expectation(Protocol):
    def met_by(self, pixels: Array) -> bool: ...


@dataclass(frozen=True)
class Mark:
    """An output in a few kilobytes: the means of its blocks, and a sample of its values."""

    text: str

    @classmethod
    def of(cls, pixels: Array) -> "Mark":
        return cls(base64.b64encode(_summary(pixels).astype("<u2").tobytes()).decode())

    def met_by(self, pixels: Array) -> bool:
        """Where a function returns bytes, rounding moves a few values by a whole level."""
        stored = np.frombuffer(base64.b64decode(self.text), "<u2")
        errors = np.abs(_summary(pixels) - stored) / 65535
        sample, blocks = errors[:_SAMPLES], errors[_SAMPLES:]
        block_pixels = pixels.shape[0] * pixels.shape[1] / _BLOCKS**2
        return bool(
            sample.mean() <= ROUNDING
            and sample.max() < 1.5 * _LEVEL
            and blocks.max() <= 4 * ROUNDING + 2 * _LEVEL / block_pixels
        )


@dataclass(frozen=True)
class Excerpt:
    """A frame among those around it, which a video method is given as its whole group."""

    frames: Sequence[Frame]
    at: int

    @classmethod
    def around(cls, frame: Frame, clips: Sequence[Clip], size: int = 0) -> "Excerpt":
        """It has `size` frames, or by default as many as the data set's `trim` calls for."""
        [clip] = [clip for clip in clips if clip.group_id == frame.group_id]
        usable = [other for other in clip.frames if not other.problem]
        reach = size // 2 or max(_REACH, sum(other.trimmed for other in usable) // 2)
        at = [other.place for other in usable].index(frame.place)
        first = max(min(at - reach, len(usable) - 2 * reach - 1), 0)
        return cls(usable[first : first + 2 * reach + 1], at - first)

    @property
    def frame(self) -> Frame:
        return self.frames[self.at]

    @property
    def digests(self) -> list[str]:
        return [frame.input.digest for frame in self.frames]

    def neighbour(self) -> "Excerpt | None":
        """The nearest frame that shows something else, by preference an earlier one."""
        others = [n for n, f in enumerate(self.frames) if f.input.digest != self.frame.input.digest]
        nearest = min(others, key=lambda n: abs(n - self.at), default=None)
        return None if nearest is None else Excerpt(self.frames, nearest)


@dataclass(frozen=True)
class Probe:
    dataset: str
    excerpt: Excerpt
    expected: Expectation


def behaves_alike(probes: Sequence[Probe], outputs: Mapping[str, Array]) -> bool | None:
    """Whether `outputs`, keyed by input digest, match the probes. None if they share no frame."""
    met = [
        probe.expected.met_by(outputs[probe.excerpt.frame.input.digest])
        for probe in probes
        if probe.excerpt.frame.input.digest in outputs
    ]
    return all(met) if met else None


def within_rounding(pixels: Array, others: Array) -> bool:
    """Whether two whole uint16 outputs differ by no more than a device's rounding."""
    errors = cv2.absdiff(np.ascontiguousarray(pixels), np.ascontiguousarray(others))
    return bool(errors.mean() <= ROUNDING * 65535 and errors.max() < 1.5 * _LEVEL * 65535)


def _summary(pixels: Array) -> Array:
    sample = pixels.ravel()[np.arange(_SAMPLES, dtype=np.int64) * _STRIDE % pixels.size]
    blocks = cv2.resize(pixels.astype(np.float32), (_BLOCKS,) * 2, interpolation=cv2.INTER_AREA)
    return np.concatenate([sample, np.rint(blocks).clip(0, 65535).ravel()])
