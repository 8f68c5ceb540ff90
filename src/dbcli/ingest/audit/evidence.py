"""What the checks look at: a fixed sample of frames, each reduced to a small summary."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from dbcli.arrays import Array, Image
from dbcli.errors import UserError
from dbcli.ingest.clips import Clip, Frame, Reader, Source
from dbcli.ingest.containers import Contained
from dbcli.ingest.decoders.levels import Levels
from dbcli.ingest.depth import DepthFile
from dbcli.ingest.exposure import Exposed
from dbcli.ingest.images import ImageFile
from dbcli.manifests.data import DataOptions
from dbcli.stats.stretches import spread
from dbcli.vision.conversion import to_grey
from dbcli.vision.likeness import correlation, shrink

SAMPLE_FRAMES = 12
_SMALL_PX, _PATCH_PX = 128, 384


@dataclass(frozen=True)
class Finding:
    #: What was seen, as a clause that names no path.
    cause: str
    #: The options that mend it, where there are any.
    options: Mapping[str, object] = field(default_factory=dict)
    #: What else mends it, as an imperative clause.
    advice: str = ""


@dataclass(frozen=True)
class Glance:
    """A small summary of an image, on the scale of 0 to 1 and unclipped."""

    #: The whole frame in RGB, scaled down.
    small: Image
    #: Its middle in grey, at full resolution.
    patch: Image
    #: The file's value for white, its highest value, and the share of values that are so high.
    white: float
    top: float
    share_at_top: float
    floats: bool
    #: The values that occur, in rising order, where they are integers of over 8 bits.
    deep_values: Array | None

    @classmethod
    def of(cls, levels: Levels) -> "Glance":
        values, white = levels
        image = np.divide(values, white, dtype=np.float32, order="C")
        # In steps of 64, so that two sides whose sizes differ a little are cut alike.
        top, left = (max(0, side - _PATCH_PX + 30) // 128 * 64 for side in image.shape[:2])
        patch = to_grey(image[top : top + _PATCH_PX, left : left + _PATCH_PX])
        highest = values.max()
        share = np.count_nonzero(values == highest) / values.size
        floats = values.dtype.kind == "f"
        deep = np.flatnonzero(np.bincount(values.ravel())) if values.dtype == np.uint16 else None
        return cls(shrink(image, _SMALL_PX), patch, white, float(highest), share, floats, deep)

    @cached_property
    def grey(self) -> Image:
        return to_grey(self.small)

    @cached_property
    def flat(self) -> bool:
        """A black or constant image is evidence of nothing."""
        return bool(np.ptp(self.grey) < 1e-6)

    def equals(self, other: "Glance") -> bool:
        """Whether the pixels are the same, but for rounding to the coarser of two types."""
        whites = {65535 if image.floats else image.white for image in (self, other)}
        tolerance = 1e-5 + (1 / min(whites) if len(whites) > 1 else 0)
        return all(
            mine.shape == theirs.shape and np.abs(mine - theirs).max() <= tolerance
            for mine, theirs in ((self.patch, other.patch), (self.small, other.small))
        )


class Seen(NamedTuple):
    frame: Frame
    input: Glance
    reference: Glance | None

    @property
    def sides(self) -> list[Glance]:
        return [self.input, *filter(None, [self.reference])]


class Data:
    """A data set. Files that cannot be read are passed over: the run itself reports them."""

    def __init__(self, clips: Sequence[Clip], options: DataOptions):
        self.clips, self.options = [clip for clip in clips if not clip.problem], options
        self.frames = [frame for clip in self.clips for frame in clip.frames if not frame.problem]
        self._glances: dict[Source, Glance] = {}

    @property
    def depth_scale(self) -> float | None:
        """Depth units per metre, where the depth comes from files that need one."""
        depths = (frame.depth for frame in self.frames)
        return next((file.units_per_metre for file in depths if isinstance(file, DepthFile)), None)

    def sample(self, size: int = SAMPLE_FRAMES) -> list[Frame]:
        """Up to `size` frames, spread over the groups and over the frames of each."""
        usable = ([frame for frame in clip.frames if not frame.problem] for clip in self.clips)
        groups = spread([frames for frames in usable if frames], size)
        per_group = -(-size // max(len(groups), 1))
        return spread([frame for frames in groups for frame in spread(frames, per_group)], size)

    @cached_property
    def recorded(self) -> list[Seen]:
        """The sample as its files have it, before any synthetic exposure."""
        return list(filter(None, (self.see(as_recorded(frame)) for frame in self.sample())))

    def see(self, frame: Frame) -> Seen | None:
        try:
            reference = self._glance(frame.reference) if frame.reference else None
            return Seen(frame, self._glance(frame.input), reference)
        except UserError:
            return None

    def _glance(self, source: Source) -> Glance:
        if source not in self._glances:
            if isinstance(source, ImageFile | Contained):
                self._glances[source] = Glance.of(source.levels())
            else:
                self._glances[source] = Glance.of(Levels(Reader()(source), 1))
        return self._glances[source]


class Outputs:
    """One method's outputs on one data set."""

    def __init__(
        self,
        data: Data,
        frames: Sequence[Frame],
        output: Callable[[Frame], Levels | None],
        options: Mapping[str, object],
        from_files: bool = True,
        with_options: Callable[[Mapping[str, object]], "Outputs"] | None = None,
    ):
        """`with_options` runs a model again with further options, where that is safe."""
        self.data, self.options, self.with_options = data, options, with_options
        self._frames, self._output, self.from_files = frames, output, from_files
        self._glances: dict[Frame, Glance | None] = {}

    def of(self, frame: Frame) -> Glance | None:
        if frame not in self._glances:
            levels = self._output(frame)
            self._glances[frame] = Glance.of(levels) if levels else None
        return self._glances[frame]

    @cached_property
    def sample(self) -> list[tuple[Glance, Seen]]:
        """Each output with its frame, where that frame shows anything."""
        frames = (seen for seen in map(self.data.see, self._frames) if seen and not seen.input.flat)
        return [(output, seen) for seen in frames if (output := self.of(seen.frame))]


def as_recorded(frame: Frame) -> Frame:
    return frame.input.recorded if isinstance(frame.input, Exposed) else frame


def overlap(first: Image, second: Image) -> tuple[Image, Image]:
    height, width = map(min, zip(first.shape[:2], second.shape[:2], strict=True))
    return first[:height, :width], second[:height, :width]


def gap(first: Glance, second: Glance) -> float:
    """From 0 for the same picture to 1. A negative is as near to an image as its copy is."""
    return 1 - abs(correlation(first.grey, cv2.resize(second.grey, first.grey.shape[::-1])))


def most(votes: Sequence[bool]) -> bool:
    return 2 * sum(votes) > len(votes)


def tally(votes: Sequence[bool]) -> str:
    return f"in {sum(votes)} of {len(votes)} sampled frames"
