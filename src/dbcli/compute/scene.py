"""One item's images as a stage sees them, with what has been worked out about them so far."""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from dbcli.arrays import Image
from dbcli.compute.measure.conversion import centre_crop, to_grey
from dbcli.compute.running.tasks import Restored

T = TypeVar("T")


class Memo:
    """Does each piece of shared work once, and remembers how long it took."""

    def __init__(self) -> None:
        self._values: dict[Hashable, tuple[Any, float]] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        return self.timed(key, work)[0]

    def timed(self, key: Hashable, work: Callable[[], T]) -> tuple[T, float]:
        if key not in self._values:
            start = time.perf_counter()
            self._values[key] = work(), (time.perf_counter() - start) * 1000
        return self._values[key]


@dataclass(frozen=True)
class View:
    colour: bool = False
    crop_px: int | None = None


@dataclass(frozen=True)
class Frames:
    """A blurred frame and its reference, both RGB or both grey."""

    #: `dataset/group/frame`, from which seeded methods draw.
    name: str
    blurred: Image
    sharp: Image
    restored: Restored = field(default_factory=dict)
    memo: Memo = field(default_factory=Memo)


class Scene:
    """Frames in one view. Every image takes the same route into it, through `see`."""

    def __init__(self, frames: Frames, view: View):
        self.frames = frames
        self.view = view
        self.memo = Memo()
        self._height, self._width = map(min, frames.blurred.shape[:2], frames.sharp.shape[:2])

    @cached_property
    def blurred(self) -> Image:
        return self.see(self.frames.blurred)

    @cached_property
    def sharp(self) -> Image:
        return self.see(self.frames.sharp)

    @cached_property
    def grey(self) -> Image:
        """The blurred image that estimators read."""
        return to_grey(self.blurred) if self.view.colour else self.blurred

    def see(self, image: Image) -> Image:
        image = image[: self._height, : self._width]
        if self.view.crop_px:
            image = centre_crop(image, self.view.crop_px)
        return image if self.view.colour or image.ndim == 2 else to_grey(image)


@dataclass(frozen=True)
class Candidate:
    """A method's output in a scene's view."""

    image: Image
    #: What the method estimated or reported on the way, by metric.
    estimates: Mapping[str, float | None]
    device: str
    #: Shared by all methods that come to the same image.
    memo: Memo
