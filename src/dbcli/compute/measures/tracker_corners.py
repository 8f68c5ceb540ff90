"""Corners of the input, carried through its frames by their flow. Runs are held against them."""

from dataclasses import dataclass, field

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.outcomes import Result, Rows
from dbcli.compute.engine.protocols import Measure
from dbcli.compute.engine.samples import Sample
from dbcli.compute.measures.frame_pairs import ALIGNER
from dbcli.digests import keyed
from dbcli.vision.conversion import to_bytes
from dbcli.vision.flow_agreement import corners, longest_triple
from dbcli.vision.two_view import Truth, fit_homography, true_motion
from dbcli.warehouse.reader import Row

#: Where plain flow is known on less of the frame, the frames may lie too far apart for it.
_ENOUGH_KNOWN = 0.5


@dataclass
class _Carried:
    """The frames so far, and the corners that are on their way."""

    grey8: Array | None = None
    times: list[float | None] = field(default_factory=list)
    #: By the frame at which they started, their places in each frame since.
    places: dict[int, list[Array]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)


@keyed("CornersOfInput", "gap every")
class CornerTriples(Measure):
    """A triple starts at every so many of the frames, and reaches over two gaps."""

    gap: int
    every: int
    needs = frozenset()

    def add(self, kept: _Carried | None, sample: Sample) -> _Carried:
        kept, grey8 = kept or _Carried(), to_bytes(sample.image)
        frame = len(kept.times)
        if kept.grey8 is not None:
            motion = _motion(kept.grey8, grey8)
            if (frame - 1) % self.every == 0:
                kept.places[frame - 1] = [corners(kept.grey8, motion.flow)]
            for places in kept.places.values():
                places.append(motion.of(places[-1]))
        kept.grey8 = grey8
        kept.times.append(sample.scene.frame.time_s)
        if (start := frame - 2 * self.gap) in kept.places:
            gap, triple = longest_triple(kept.places.pop(start)) or (self.gap, np.empty(0))
            times = kept.times[start : start + 2 * gap + 1 : gap]
            kept.rows.append({"time_s": times, "pixels": triple.ravel()})
        return kept

    def finish(self, kept: _Carried) -> Result:
        return Rows("corner_triples", kept.rows)


def _motion(first8: Array, second8: Array) -> Truth:
    """Plain flow, or between frames that lie far apart the aligned flow of net matches."""
    plain = true_motion(first8, second8, np.eye(3))
    if plain.shares()[0] >= _ENOUGH_KNOWN:
        return plain
    homography = fit_homography(*ALIGNER.match(ALIGNER.detect(first8), ALIGNER.detect(second8)))
    if homography is None:
        return plain
    aligned = true_motion(first8, second8, homography)
    return max(plain, aligned, key=lambda motion: motion.shares()[0])
