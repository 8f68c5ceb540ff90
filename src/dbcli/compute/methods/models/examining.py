"""Tries a model on a few real frames: what it gives, if that repeats, and what it remembers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models.probes import Excerpt, Mark

#: If the previous frame changes an output alike this often in a row, the model has a memory.
_ROUNDS = 4
#: How much such a difference may change from round to round, as a share of its size.
_ALIKE = 0.3

#: An excerpt's output as uint16 RGB, or why there is none. None after a crash.
Try = Callable[[Excerpt], Array | Failure | None]


@dataclass
class Examination:
    details: dict[str, Any]
    #: The digests of the files, or the code, that it used.
    used: dict[str, str] = field(default_factory=dict)
    #: uint16 RGB by the input's digest, for the frames on which it did not fail.
    outputs: dict[str, Array] = field(default_factory=dict)
    #: Whether it gave two outputs for one frame and seed.
    varies: bool = False
    #: Why it must not be run at all.
    refusal: str | None = None


def examine(label: str, details: dict, excerpts: Sequence[Excerpt], restore: Try) -> Examination:
    seen, tried = Examination(details), [(excerpt, restore(excerpt)) for excerpt in excerpts]
    restored = [(excerpt, output) for excerpt, output in tried if isinstance(output, np.ndarray)]
    seen.outputs = {excerpt.frame.input.digest: output for excerpt, output in restored}
    if failures := [output for _, output in tried if isinstance(output, Failure)]:
        seen.refusal = failures[0].message if len(failures) == len(tried) else None
    if not restored:
        return seen
    (first, output), distant = restored[0], restored[-1][0]
    near = None if details.get("video") else first.neighbour()

    def after(*earlier: Excerpt | None) -> Array | None:
        *_, last = map(restore, [*filter(None, earlier), first])
        return last if isinstance(last, np.ndarray) else None

    if _same(output, again := after(near)):
        return seen
    # A first call may draw random numbers to build the model, so it counts for nothing.
    differences: list[Array] = []
    while again is not None and (other := after(distant if near else None)) is not None:
        seen.outputs[first.frame.input.digest] = other
        if not differences and _same(again, other):
            return seen
        differences.append(other.astype(np.float32) - again)
        if not near or not all(_alike(*pair) for pair in pairwise(differences[1:])):
            break
        if len(differences) > _ROUNDS:
            seen.refusal = (
                f"The method {label} remembers earlier frames: its output of "
                f"{first.frame.input_name} depends on the frame before, and a function gets frames "
                "in no fixed order; write it as a generator, which is given an iterator over each "
                "group's frames in order and yields an output for each."
            )
            break
        again = after(near)
    seen.varies = True
    return seen


def _same(output: Array, other: Array | None) -> bool:
    return other is not None and Mark.of(output).met_by(other)


def _alike(difference: Array, other: Array) -> bool:
    return bool(np.linalg.norm(difference - other) < _ALIKE * np.linalg.norm(other))
