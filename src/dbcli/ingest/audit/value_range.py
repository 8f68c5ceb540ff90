"""Outputs on another scale than their type declares, and models that expect another of inputs."""

import cv2
import numpy as np

from dbcli.ingest.audit.evidence import Finding, Glance, Outputs, Seen, most
from dbcli.ingest.audit.few_bits import bits_far_below, bits_to_match, only_zero_and_one
from dbcli.vision.likeness import is_picture

#: The whites that floats are scaled to.
_WHITES = (1, 255, 65535)
#: Fewer distinct values may be evenly spaced by chance.
_LEAST_VALUES = 16


def check_outputs(outputs: Outputs) -> Finding | None:
    sample = outputs.sample
    if outputs.from_files and (stretched := _stretched_bytes(sample)):
        return stretched
    if most([_error(output, seen, 1) < 0.5 for output, seen in sample]):
        return None
    if finding := _tried_on_other_inputs(outputs):
        return finding
    images = [output for output, _ in sample]
    if only_zero_and_one(images) and max(seen.input.small.max() for _, seen in sample) > 0.25:
        cause = "the sampled 8-bit outputs hold only 0 and 1"
        return Finding(cause, advice="multiply them by 255 before rounding")
    if not outputs.from_files and _fit(sample, 255):
        stated = outputs.options.get("output_range", 1)
        mending = {"input_range": 255} if stated == 1 else {"output_range": 1}
        return Finding("the outputs are 255 times too dark", mending)
    if not sample:
        return None
    if all(image.floats for image in images):
        return _of_floats(sample)
    sides = [float(np.mean([seen.sides[i].small.mean() for _, seen in sample])) for i in (0, -1)]
    bits = bits_to_match(images, sides[0]) or bits_to_match(images, sides[1])
    # A method may change the brightness too, as one for low light does.
    if not bits and outputs.from_files and most([is_picture(image.patch) for image in images]):
        bits = bits_far_below(images, min(sides))
    if not bits:
        return None
    return _too_few_bits(max(image.top for image in images), bits)


def _too_few_bits(top: float, bits: int) -> Finding:
    return Finding(f"the sampled 16-bit outputs hold no value above {top:.0f}", {"bit_depth": bits})


def _stretched_bytes(sample: list[tuple[Glance, Seen]]) -> Finding | None:
    """8-bit values in 16 bits reach white only when they are multiplied by 257."""
    deep = [output.deep_values for output, _ in sample if output.deep_values is not None]
    if not deep or not _LEAST_VALUES <= len(values := np.unique(np.concatenate(deep))) <= 256:
        return None
    steps = np.diff(values)
    usual = steps[steps <= steps.min() + 1].mean()
    factor = np.ptp(values) / np.maximum(np.rint(steps / usual), 1).sum()
    on_grid = np.abs(values - factor * np.rint(values / factor)).max() <= max(1, factor / 20)
    right = sample[0][0].white / 255
    if not on_grid or abs(factor - right) < 0.5 or not _fit(sample, right / factor):
        return None
    if abs(factor - right / 4) < 0.1:  # 14 bits, or a dim method: `bits_to_match` tells them apart.
        return None
    for bits in range(8, 16):
        if abs(factor / ((2**bits - 1) / 255) - 1) < 0.005:
            return _too_few_bits(values[-1], bits)
    cause = f"the sampled 16-bit outputs hold 8-bit values times {factor:.4g}"
    return Finding(cause, advice="save them with 8 bits, or multiplied by 257")


def _of_floats(sample: list[tuple[Glance, Seen]]) -> Finding | None:
    stated = sample[0][0].white
    whites = [white for white in _WHITES if _fit(sample, stated / white)]
    # Whatever a method does to the brightness, these would be clipped to white.
    if not whites and (mean := np.median([output.small.mean() for output, _ in sample])) > 2:
        whites = [white for white in _WHITES if mean * stated <= white]
    if whites:
        cause = f"the outputs are floats on a scale of 0 to {whites[0]}"
        return Finding(cause, {"output_range": whites[0]})
    if most([_signed(output, seen) for output, seen in sample]):
        cause = "the outputs are floats on a scale of -1 to 1"
        return Finding(cause, advice="save them as (x + 1) / 2")
    return None


def _tried_on_other_inputs(outputs: Outputs) -> Finding | None:
    if not outputs.with_options:
        return None
    given = 1 if outputs.options.get("input_range") == 255 else 255
    for white in (1, 255):
        options = {"input_range": given, "output_range": white}
        if _fit(outputs.with_options(options).sample, 1):
            changed = {k: v for k, v in options.items() if v != outputs.options.get(k, 1)}
            return Finding(f"the outputs fit only for inputs on a scale of 0 to {given}", changed)
    return None


def _fit(sample: list[tuple[Glance, Seen]], factor: float) -> bool:
    return most([_error(output, seen, factor) < 0.25 for output, seen in sample])


def _signed(output: Glance, seen: Seen) -> bool:
    nearer = _error(output, seen, 0.5, 0.5) < _error(output, seen, 1) / 3
    return nearer and bool(output.small.min() < -0.1)


def _error(output: Glance, seen: Seen, factor: float, offset: float = 0) -> float:
    """The scaled output's relative error against its input or its reference, whichever is less."""
    scaled = output.small * factor + offset
    sides = (cv2.resize(side.small, scaled.shape[1::-1]) for side in seen.sides)
    return min(float(np.abs(scaled - side).mean() / (side.mean() + 1e-9)) for side in sides)
