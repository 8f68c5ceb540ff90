"""A user's function from two RGB images to their matched points."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.matchers import Matcher
from dbcli.compute.methods.models.sharing import Job, Place
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.functions import ON_TRIAL, Call, UserFunction, two_views
from dbcli.digests import keyed
from dbcli.errors import UserError


@keyed("FunctionMatcher", "digest")
class FunctionMatcher(Matcher):
    digest: str
    function: UserFunction = field(compare=False)
    #: A function that uses a GPU is called from the process that the workers share.
    place: Place = field(compare=False, default=Place())
    cost_ms = 1000.0

    @property
    def can_be_rehearsed(self) -> bool:
        return False

    def extract(self, image: Image) -> Image:
        return image if image.ndim == 3 else np.dstack([image] * 3)

    def match(self, first: Image, second: Image) -> tuple[Array, Array]:
        job = Job(self.function.code.label, self, "matches")
        return self.place.run(job, [(first, second)])[0]

    def matches(self, pairs: Sequence[tuple[Image, Image]]) -> list[tuple[Array, Array]]:
        code = self.function.code
        return [_points(code, self.function("on a pair of frames", *pair)) for pair in pairs]


def trial(code: UserCode, call: Call) -> list[float]:
    """The number and the centres of its matches on two views of a photograph."""
    points = np.hstack(_points(code, call(ON_TRIAL, *two_views())))
    return [len(points), *(points.sum(axis=0) / max(len(points), 1)).tolist()]


def _points(code: UserCode, given: object) -> tuple[Array, Array]:
    with suppress(TypeError, ValueError):
        a, b = (np.asarray(points, np.float32) for points in given)  # type: ignore[attr-defined]
        if not a.size + b.size:
            a = b = np.empty((0, 2), np.float32)
        if a.shape == b.shape == (len(a), 2) and np.isfinite(a + b).all():
            return a, b
    raise UserError(
        f"The {code} must return two arrays of shape (n, 2), with each match's finite x and y in "
        "the first and in the second image."
    )
