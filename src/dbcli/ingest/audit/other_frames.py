"""Outputs that belong to another frame of the data set, or show another scene."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from dbcli.ingest.audit import value_range
from dbcli.ingest.audit.evidence import Finding, Glance, Outputs, Seen, gap, overlap
from dbcli.ingest.clips import Frame
from dbcli.stats.stretches import spread
from dbcli.vision.likeness import (
    correlation,
    has_details,
    is_picture,
    same_scene,
    shifted_correlation,
)

#: Each of these frames has its neighbours read too.
_FRAMES_WITH_NEIGHBOURS = 6
_MOST_CLIPS = 24
#: An output that is nearer than this to its own frame is taken to be of that frame.
_SAME_FRAME = 1e-3
_LEAST_CORRELATION = 0.45
_ADVICE = "name each output after the frame that it was made from"


def check_outputs(outputs: Outputs) -> Finding | None:
    finding = _find(outputs)
    # On the wrong scale, an output may be past recognition.
    return finding if finding and not value_range.check_outputs(outputs) else None


def _find(outputs: Outputs) -> Finding | None:
    if len(outputs.sample) < 2 and not outputs.from_files:  # It may be frozen.
        return None
    sample = [(o, seen) for o, seen in outputs.sample if is_picture(o.patch)]
    some = spread(sample, _FRAMES_WITH_NEIGHBOURS)
    moved = [
        (s.frame, twin)
        for o, s in some
        if (twin := _true_frame(outputs, o, s, _mistakable(outputs, s.frame)))
    ]
    if moved and len(moved) >= max(min(2, len(outputs.sample)), len(some) / 3):
        frame, twin = moved[0]
        cause = (
            f"{len(moved)} of {len(some)} sampled outputs fit another frame than their own, such "
            f"as that of {frame.name}, which fits {twin.name}"
        )
        return Finding(cause, advice=_ADVICE)
    if outputs.from_files and (slip := _slip(outputs, [frame for frame, _ in moved])):
        return slip
    foreign = [
        seen.frame
        for output, seen in sample
        if is_picture(seen.sides[-1].patch)
        and has_details(seen.sides[-1].grey)
        and has_details(output.grey)
        and not any(same_scene(output.grey, side.grey, _LEAST_CORRELATION) for side in seen.sides)
        and not _frozen(outputs, output, seen)
    ]
    # Frames of one group may all be hard to recognise for one reason.
    groups = {frame.group_id for frame in foreign}
    # A single foreign output counts only where no other output is a picture.
    several_or_only = len(foreign) > 1 or len(sample) == 1
    if len(groups) > 1 or (several_or_only and 3 * len(foreign) > len(outputs.sample)):
        cause = (
            f"{len(foreign)} of {len(outputs.sample)} sampled outputs show another scene than "
            f"their frames, such as that of {foreign[0].name}"
        )
        return Finding(cause, advice=_ADVICE if outputs.from_files else "check what it returns")
    return None


def _slip(outputs: Outputs, suspects: Sequence[Frame]) -> Finding | None:
    """Looks for a repeated or dropped output, which shifts all later ones by a frame."""
    for clip in spread([c for c in outputs.data.clips if len(c.frames) > 2], _MOST_CLIPS):
        frames = clip.frames
        # A camera at rest hides it, so the sample's frames are tried as well as the last.
        places = [frame.place + 1 for frame in suspects if frame in frames[:-1]]
        for place in [*places, len(frames) - 1]:
            if twin := _neighbour_shown(outputs, frames, place):
                start = bisect_left(
                    range(place),
                    True,
                    key=lambda at: bool(_neighbour_shown(outputs, frames, at)),
                )
                cause = (
                    f"from about {frames[start].name} on, outputs fit another frame than their "
                    f"own, such as that of {frames[place].name}, which fits {twin.name}"
                )
                return Finding(cause, advice=_ADVICE)
    return None


def _neighbour_shown(outputs: Outputs, frames: Sequence[Frame], place: int) -> Frame | None:
    output, seen = outputs.of(frames[place]), outputs.data.see(frames[place])
    if not (output and seen and is_picture(output.patch)):
        return None
    near = [frames[at] for at in (place - 1, place + 1) if 0 <= at < len(frames)]
    return _true_frame(outputs, output, seen, near, beside=False)


def _true_frame(
    outputs: Outputs, output: Glance, seen: Seen, candidates: Iterable[Frame], beside: bool = True
) -> Frame | None:
    """The candidate that the output really shows, if any. Only files can be misnamed."""
    if not outputs.from_files or (distance := _distance(output, seen)) < _SAME_FRAME:
        return None
    others = filter(None, map(outputs.data.see, candidates))
    best = min(others, key=lambda other: _distance(output, other), default=None)
    if not best or _distance(output, best) > min(0.4 * distance, 0.1):
        return None
    if _frozen(outputs, output, seen, beside):
        return None
    # In a pan, an output that is merely shifted resembles a neighbour too, but less than its own.
    margin = min(output.patch.shape) // 8
    shifted = max(shifted_correlation(*overlap(output.patch, s.patch), margin) for s in seen.sides)
    other = max(correlation(*overlap(output.patch, side.patch)) for side in best.sides)
    return best.frame if 1 - other < 1.5 * (1 - shifted) + 1e-4 else None


def _mistakable(outputs: Outputs, frame: Frame) -> Iterator[Frame]:
    """Frames that it may be mixed up with: neighbours, those of a sort as text, the sample."""
    frames = outputs.data.frames
    place, as_text = frames.index(frame), sorted(frames, key=lambda other: other.name)
    near = [frames[(place + step) % len(frames)] for step in (1, -1, 2, -2)]
    near += [as_text[place], frames[as_text.index(frame)], *(s.frame for _, s in outputs.sample)]
    return (other for other in dict.fromkeys(near) if other is not frame)


def _frozen(outputs: Outputs, output: Glance, seen: Seen, beside: bool = True) -> bool:
    """A method that gives one image for different frames is merely bad.

    Without `beside`, one repeat of a neighbour does not count, since a slip starts with that.
    """
    frames = outputs.data.frames
    place = frames.index(seen.frame)
    neighbours = frames[max(place - 1, 0) : place + 2]
    others = [other.frame for _, other in outputs.sample if other.frame not in neighbours]
    for frame in [
        *others,
        *(neighbours if beside else frames[max(place - 2, 0) : max(place - 1, 0)]),
    ]:
        if (theirs := outputs.of(frame)) and (other := outputs.data.see(frame)):  # noqa: SIM102
            if gap(output, theirs) < min(1e-3, gap(seen.input, other.input) / 20 - 1e-9):
                return True
    return False


def _distance(output: Glance, seen: Seen) -> float:
    return min(gap(output, side) for side in seen.sides)
