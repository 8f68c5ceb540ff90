"""Colour pictures of a frame, each with a close-up of the part in which two methods differ most."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dbcli.arrays import Array, Box, Image
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure, Method, Output, Restoration
from dbcli.compute.engine.samples import Sample, Scene
from dbcli.compute.methods.variants import ForFrame, Variant
from dbcli.compute.stages.pictures import jpeg
from dbcli.digests import keyed
from dbcli.ingest.clips import Frame
from dbcli.vision.likeness import smooth

_SIDE_PX = 400


@dataclass(frozen=True)
class _Both(Method):
    """Two methods' outputs of a frame as one array, so that a measure is given both."""

    methods: tuple[Method, ...]
    from_user = True

    def restorations(self) -> Sequence[Restoration]:
        return [restoration for method in self.methods for restoration in method.restorations()]

    def output(self, scene: Scene) -> Output:
        outputs = [method.output(scene) for method in self.methods]
        return Output(self, lambda: np.stack([output.make() for output in outputs]), spent_ms=None)


def both(variants: Sequence[Variant]) -> ForFrame:
    def for_frame(frame: Frame) -> tuple[Method, str]:
        methods, digests = zip(*(variant.on(frame) for variant in variants), strict=True)
        return _Both(methods), "|".join(digests)

    return for_frame


@keyed("CloseUp", "side")
class CloseUp(Measure):
    #: Which of `both` outputs it shows. None for the input, which brings the reference along.
    side: int | None
    #: For the input alone, which differs from nothing: it shows the part with the strongest edges.
    on_edges: bool = False
    needs = frozenset()

    def score(self, sample: Sample) -> Result:
        scene = sample.scene
        compared = (scene.input, smooth(scene.input, 8)) if self.on_edges else sample.image
        box = sample.memo("box", lambda: most_different(*compared))
        shown = scene.input if self.side is None else sample.image[self.side]
        row = {"width": shown.shape[1], "height": shown.shape[0], "detail_box": list(box)}
        files = {"image": jpeg(shown, 75, _SIDE_PX), "detail": _close_up(shown, box)}
        if self.side is None and scene.frame.reference:
            files["reference"] = jpeg(scene.reference, 75, _SIDE_PX)
            files["reference_detail"] = _close_up(scene.reference, box)
        return Rows("pictures", [row | files])


def most_different(first: Image, second: Image) -> Box:
    """The left, top, width and height of the window with the greatest squared difference.

    It is 160 × 120 px in a frame of 1280, and grows as the root of the frame's width.
    """
    rows, columns = first.shape[:2]
    unit = round(1.118 * columns**0.5)
    width, height = min(4 * unit, columns), min(3 * unit, rows)
    squares = np.square(first - second).reshape(rows, columns, -1).sum(axis=2)
    sums: Array = cv2.integral(squares, sdepth=cv2.CV_64F)
    bands = sums[height:] - sums[:-height]
    windows = bands[:, width:] - bands[:, :-width]
    if not windows.any():
        return (columns - width) // 2, (rows - height) // 2, width, height
    top, left = np.unravel_index(windows.argmax(), windows.shape)
    return int(left), int(top), width, height


def _close_up(image: Image, box: Box) -> bytes:
    left, top, width, height = box
    return jpeg(image[top : top + height, left : left + width], 95, max(width, height))
