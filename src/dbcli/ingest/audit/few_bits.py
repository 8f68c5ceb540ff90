"""Images that use only the lowest few bits of their type."""

from collections.abc import Sequence

import numpy as np

from dbcli.ingest.audit.evidence import Data, Finding, Glance

_DEPTHS = (8, 10, 12, 14)


def check_data(data: Data) -> Finding | None:
    if not data.recorded:
        return None
    blurred = [seen.input for seen in data.recorded]
    sharp = [seen.reference for seen in data.recorded if seen.reference]
    if only_zero_and_one(blurred) or only_zero_and_one(sharp):
        cause = "the sampled 8-bit images of one side hold only 0 and 1"
        return Finding(cause, advice="save them again, multiplied by 255 before rounding")
    sides = [blurred, sharp] if sharp else [blurred]
    used = [bits_in_use(side) for side in sides]
    if len(set(used)) > 1 or not any(used):
        # One side alone may come near a limit by chance. Brightness then tells of the other side.
        used = [
            bits if bits and (bits == 8 or _top(side) == 2**bits - 1) else None
            for side, bits in zip(sides, used, strict=True)
        ]
        scaled = [_at_depth(side, bits) for side, bits in zip(sides, used, strict=True)]
        used = (
            [used[i] or bits_to_match(sides[i], scaled[1 - i]) for i in (0, 1)] if sharp else used
        )
    if not any(used):
        return None
    top = max(image.top for side, bits in zip(sides, used, strict=True) if bits for image in side)
    stated = data.options.bit_depths()
    depths = [
        bits or given or 16
        for side, bits, given in zip(sides, used, stated, strict=False)
        if bits or given or any(image.white == 65535 for image in side)
    ]
    value = ",".join(map(str, dict.fromkeys(depths)))
    cause = f"the sampled 16-bit images hold no value above {top:.0f}"
    return Finding(cause, {"bit_depth": value})


def only_zero_and_one(images: Sequence[Glance]) -> bool:
    return all(image.white == 255 for image in images) and _top(images) == 1


def bits_to_match(images: Sequence[Glance], brightness: float) -> int | None:
    """The depth at which these 16-bit images have that mean brightness."""
    for bits in _DEPTHS if _deep(images) else ():
        if _top(images) < 2**bits:
            # Four times as dark may well be meant, unless the values stop at the very limit.
            near = 0.8 < _at_depth(images, bits) / (brightness + 1e-12) < 1.25
            if near and (bits < 14 or _top(images) == 2**bits - 1):
                return bits
    return None


def bits_far_below(images: Sequence[Glance], brightness: float) -> int | None:
    """The fewest bits that hold these 16-bit images, if they have under a tenth of `brightness`."""
    if not _deep(images) or _at_depth(images, None) > brightness / 10:
        return None
    return next((bits for bits in _DEPTHS[:-1] if _top(images) < 2**bits), None)


def bits_in_use(images: Sequence[Glance]) -> int | None:
    """The bits in use, if the values end at or just below their limit. Dark images seldom do."""
    if not _deep(images):
        return None
    top = _top(images)
    clipped = any(image.top == top and image.share_at_top > 1e-3 for image in images)
    for bits, least in zip(_DEPTHS, (0, 0.9, 0.95, 1), strict=True):
        limit = 2**bits - 1
        if top == limit or (least * limit < top < limit and (bits == 8 or not clipped)):
            return bits
    return None


def _at_depth(images: Sequence[Glance], bits: int | None) -> float:
    """Their mean brightness, if only so many bits are in use."""
    mean = float(np.mean([image.small.mean() for image in images]))
    return mean * images[0].white / (2**bits - 1) if bits else mean


def _deep(images: Sequence[Glance]) -> bool:
    return (
        _top(images) > 0
        and all(image.white > 255 and not image.floats for image in images)
        and (_top(images) < images[0].white / 3)
    )


def _top(images: Sequence[Glance]) -> float:
    return max((image.top for image in images), default=0)
