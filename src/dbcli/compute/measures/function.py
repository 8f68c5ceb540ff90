"""A user's function that scores an output, or the outputs of a frame and its partner.

No study lists it: `--measure` adds it to `pixels` or, if it takes a partner, to `two_view`.
"""

import json
import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import field
from functools import partial
from typing import Any

import cv2
import numpy as np

from dbcli.arrays import Image
from dbcli.compute.measures import Context, Measure, Result, Sample
from dbcli.compute.methods.models.sharing import Job, Place
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.functions import ON_TRIAL, Call, FunctionError, UserFunction, two_views
from dbcli.digests import keyed
from dbcli.warehouse.reader import Row

#: The parameters that a measure may have. Those of the partner frame start with `next_`.
IMAGES = ("output", "input", "reference")
PARAMETERS = (*IMAGES, *(f"next_{name}" for name in IMAGES))
#: In a plan, a user's measure is named by this prefix and its label.
PREFIX = "user:"


@keyed("FunctionMeasure", "label digest")
class FunctionMeasure(Measure):
    label: str
    digest: str
    function: UserFunction = field(compare=False)
    #: The images that it is given.
    parameters: tuple[str, ...] = field(compare=False)
    #: The names of other measures' metrics that start with its label, and that it must not use.
    taken: frozenset[str] = field(compare=False)
    place: Place = field(compare=False)

    @property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset(name.removeprefix("next_") for name in self.parameters) & {"reference"}

    @property
    def across_frames(self) -> bool:  # type: ignore[override]
        return takes_partner(self.parameters)

    @property
    def cost_ms(self) -> float:
        return 100.0

    @property
    def can_be_rehearsed(self) -> bool:
        return False

    def add(self, kept: Any, sample: Sample) -> Any:
        """Of a frame's several partners, the first is taken."""
        scene = sample.scene
        if kept is None:
            where = f"on {scene.frame.input_name}"
            kept = where, self._images(sample, "")
            return kept if self.across_frames else self._scored(*kept)
        if isinstance(kept, tuple):
            return self._scored(kept[0], kept[1] | self._images(sample, "next_"))
        return kept

    def scores(self, calls: list[tuple[str, dict[str, Image]]]) -> list[Result]:
        code = self.function.code
        return [values(code, where, self.function(where, **given)) for where, given in calls]

    def _scored(self, where: str, images: dict[str, Image]) -> Result:
        [result] = self.place.run(Job(self.label, self, "scores"), [(where, images)])
        for metric in result.keys() & self.taken:
            raise FunctionError(
                f"The measure {self.label} gives {metric}, which is another metric's name; give it "
                "another label."
            )
        return result

    def _images(self, sample: Sample, prefix: str) -> dict[str, Image]:
        wanted = [name for name in IMAGES if prefix + name in self.parameters]
        images = (
            sample.image if name == "output" else getattr(sample.scene, name) for name in wanted
        )
        return {prefix + name: _rgb(image) for name, image in zip(wanted, images, strict=True)}


def takes_partner(parameters: Collection[str]) -> bool:
    return any(name.startswith("next_") for name in parameters)


def values(code: UserCode, where: str, given: Any) -> dict[str, float | None]:
    """Checks what the function returned, and names it by metric. None means no value."""
    parts = given if isinstance(given, dict) else {"": given}
    named: dict[str, float | None] = {}
    for key, value in parts.items():
        metric = f"{code.label}_{key}" if key else code.label
        is_number = isinstance(value, np.ndarray) and value.size == 1
        if not (is_number or value is None) or not key.isprintable():
            raise FunctionError(
                f"The {code} must return a number or a dict of numbers, and did not {where}."
            )
        named[metric] = float(value.item()) if is_number else None
        if not math.isfinite(named[metric] or 0):
            raise FunctionError(
                f"The {code} returned {named[metric]} {where}; return None for a frame that has no "
                "value."
            )
    return named


def trial(code: UserCode, call: Call, parameters: Collection[str]) -> list[float]:
    """The measure's values on a test photograph. It may have none, if it needs a marker."""
    images: dict[str, Image] = {}
    for prefix, sharp in zip(("", "next_"), two_views(), strict=True):
        blurred = cv2.blur(sharp, (5, 3))
        made = (sharp + blurred) / 2, blurred, sharp
        images |= {prefix + name: image for name, image in zip(IMAGES, made, strict=True)}
    with suppress(FunctionError):
        given = call(ON_TRIAL, **{name: images[name] for name in parameters})
        return [v for _, v in sorted(values(code, ON_TRIAL, given).items()) if v is not None]
    return []


def user_measures(context: Context) -> Iterator[tuple[str, FunctionMeasure]]:
    """The user's measures that run in the scope's stage, each with its name in a plan."""
    for row in context.rows("from user_measures where study = $study order by user_measure"):
        label = row["user_measure"]
        sql = "select metric from metrics where starts_with(metric, $label) and measure != $name"
        taken = context.warehouse.column(sql, label=label, name=PREFIX + label)
        measure = stored_measure(row, frozenset(taken), context.secret)
        if context.scope.stage == ("two_view" if measure.across_frames else "pixels"):
            yield PREFIX + label, measure


def stored_measure(
    row: Row, taken: frozenset[str] = frozenset(), secret: bytes = b""
) -> FunctionMeasure:
    """`row` is of the table `user_measures`."""
    details = json.loads(row["details"])
    parameters = tuple(details["parameters"])
    function = UserFunction.stored("measure", row, partial(trial, parameters=parameters), secret)
    place = Place.of_function(details, secret)
    return FunctionMeasure(row["user_measure"], row["digest"], function, parameters, taken, place)


def _rgb(image: Image) -> Image:
    return np.asarray(image if image.ndim == 3 else np.dstack([image] * 3), np.float32)
