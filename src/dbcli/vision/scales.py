"""Whether an array from a user's code holds an image on the scale that its type implies."""

import numpy as np

from dbcli.arrays import Array, Image


def output_fault(output: Array, like: Image, known_scale: bool = False) -> str | None:
    """What is wrong with it, as a phrase. `like` is a true image of the same scene."""
    if output.shape != like.shape:
        return f"the shape {output.shape}"
    if output.dtype in (np.uint8, np.uint16):
        # Black is a poor result but a result. Levels far too low are floats that were not scaled.
        top, scale = int(output.max()), np.iinfo(output.dtype).max
        unscaled = 0 < top <= scale // 255 and like.max() > 0.25
        return f"{output.dtype} values no larger than {top}" if unscaled else None
    if output.dtype.kind != "f":
        return f"{output.dtype} values"
    if not np.isfinite(output).all():
        return "NaN or infinite values"
    return None if known_scale else _wrong_scale(output.astype(np.float32), like)


def _wrong_scale(output: Array, like: Image) -> str | None:
    # Ringing may overshoot at edges, but only a wrong scale makes the whole frame far brighter.
    brighter = output.mean(dtype=np.float64) > 16 * like.mean()
    if brighter and output.max() > 1.5:
        return f"floats on a 0-255 scale (up to {output.max():.0f})"
    if output.min() < -0.1:
        errors = [np.abs(scaled - like).mean() for scaled in (output, (output + 1) / 2)]
        if errors[1] < errors[0] / 4:
            return "floats on a scale of -1 to 1"
    return None
