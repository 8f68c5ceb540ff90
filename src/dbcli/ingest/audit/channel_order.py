"""Outputs with red and blue exchanged."""

import cv2

from dbcli.ingest.audit.evidence import Finding, Glance, Outputs, most, tally
from dbcli.vision.likeness import correlation, shrink

_SIDE_PX = 32
#: Below this, red and blue vary too much alike to be told apart.
_LEAST_DIFFERENCE = 5e-4


def check_outputs(outputs: Outputs) -> Finding | None:
    votes = []
    for output, seen in outputs.sample:
        coloured = [side for side in seen.sides if _misfit(side, side, True) > _LEAST_DIFFERENCE]
        if coloured and not output.flat:
            straight, crossed = (
                min(_misfit(output, s, swap) for s in coloured) for swap in (False, True)
            )
            if min(straight, crossed) < 0.3 and max(straight, crossed) > 1.5 * min(
                straight, crossed
            ):
                votes.append(crossed < straight / 2)
    if not most(votes) or 4 * sum(votes) < len(outputs.sample):
        return None
    order = "rgb" if outputs.options.get("channel_order") == "bgr" else "bgr"
    advice = "set its option input_order=bgr, if it expects blue first"
    return Finding(
        f"red and blue are exchanged {tally(votes)}",
        {"channel_order": order},
        "" if outputs.from_files else advice,
    )


def _misfit(output: Glance, side: Glance, crossed: bool) -> float:
    """One minus the correlation of red with red and of blue with blue. No tint changes it."""
    first = shrink(output.small, _SIDE_PX)
    second = cv2.resize(side.small, first.shape[1::-1], interpolation=cv2.INTER_AREA)
    fits = (correlation(first[..., c], second[..., 2 - c if crossed else c]) for c in (0, 2))
    return 1 - sum(fits) / 2
