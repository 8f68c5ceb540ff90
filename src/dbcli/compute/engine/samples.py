"""A frame as methods see it, and a method's output as measures see it."""

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from dbcli.arrays import Array, Image
from dbcli.compute.engine.array_cache import ArrayCache
from dbcli.compute.engine.restored import Restored
from dbcli.digests import keyed
from dbcli.ingest.clips import Frame, Reader
from dbcli.vision.conversion import centre_crop, to_grey

T = TypeVar("T")

#: The identities of outputs that are the frame's own input and reference.
INPUT, REFERENCE = "input", "reference"


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and its time in ms."""
    start = time.perf_counter()
    return work(), (time.perf_counter() - start) * 1000


class Memo:
    """Works out each shared value once, and remembers how long that took."""

    def __init__(self) -> None:
        self._values: dict[Hashable, tuple[Any, float]] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        return self.timed(key, work)[0]

    def timed(self, key: Hashable, work: Callable[[], T]) -> tuple[T, float]:
        if key not in self._values:
            self._values[key] = timed(work)
        return self._values[key]


@keyed("View", "colour crop_px")
class View:
    colour: bool = False
    crop_px: int | None = None


class Scene:
    """One frame in one view. Every image takes the same route into that view, through `see`."""

    def __init__(
        self,
        frame: Frame,
        view: View,
        read: Reader,
        restored: Restored,
        cache: ArrayCache | None = None,
    ):
        self.frame, self.view, self.read, self.restored = frame, view, read, restored
        self._cache = cache or ArrayCache()
        #: For what holds whichever method is scored.
        self.memo = Memo()
        #: For what is worked out from the input or the reference alone, such as its keypoints.
        self.memos: dict[Hashable, Memo] = {INPUT: Memo(), REFERENCE: Memo()}
        shapes = [read(frame.reference).shape[:2]] if frame.reference else []
        if shapes != [frame.input_shape]:  # Scoring a folder of outputs needs no input.
            shapes.append(read(frame.input).shape[:2])
        self._height, self._width = map(min, zip(*shapes, strict=True))

    @cached_property
    def input(self) -> Image:
        return self.see(self.read(self.frame.input))

    @cached_property
    def reference(self) -> Image:
        assert self.frame.reference
        return self.see(self.read(self.frame.reference))

    @cached_property
    def depth_m(self) -> Array:
        assert self.frame.depth
        return self.see(self.read(self.frame.depth))

    @cached_property
    def grey(self) -> Image:
        """The input that estimators read."""
        return to_grey(self.input)

    def own(self, which: str) -> Image:
        return self.reference if which == REFERENCE else self.input

    def cached(
        self, which: str, what: object, work: Callable[[], Sequence[Array]]
    ) -> Sequence[Array]:
        """For what later runs will want of its `INPUT` or `REFERENCE`, whatever they score."""
        frame = self.frame.unexposed() if which == REFERENCE else self.frame
        return self._cache([frame.digest, self.view.crop_px, what], work)

    def see(self, image: Image) -> Image:
        image = image[: self._height, : self._width]
        if self.view.crop_px:
            image = centre_crop(image, self.view.crop_px)
        return image if self.view.colour else to_grey(image)


@dataclass(frozen=True)
class Sample:
    """A method's output in a scene."""

    scene: Scene
    image: Image
    #: Equal for methods that came to the same image. They share `memo`.
    identity: Hashable
    memo: Memo
    #: What the method estimated or reported on the way, by metric.
    estimates: Mapping[str, float | None]
    device: str
    #: Whether the method failed, so that this is its input. Only cells that allow it get one.
    fallback: bool = False
