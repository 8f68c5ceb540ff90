"""The same frames in several groups, which would count as independent evidence."""

from collections import Counter, defaultdict

from dbcli.ingest.audit.evidence import Data, Finding, as_recorded
from dbcli.ingest.clips import Frame
from dbcli.messages import count, listing
from dbcli.stats.stretches import spread

#: The share of a group's frames that must recur. A title card hardly ties two groups together.
_LEAST_SHARE = 0.1
_MOST_LOOKS = 12


def check_data(data: Data) -> Finding | None:
    # Other blurs of one sharp image show the same scene too.
    uses = Counter(
        frame.group_id for frame in _sharing(data, "input") | _sharing(data, "reference")
    )
    sizes = Counter(frame.group_id for frame in data.frames)
    groups = {group for group, number in uses.items() if number >= _LEAST_SHARE * sizes[group]}
    mergeable = bool(groups) and all(frame.time_s is None for frame in data.frames)
    # A copy that was saved again has other bytes.
    by_pixels = defaultdict(list)
    for frame, image, _ in data.recorded:
        if not image.flat:
            by_pixels[image.small.tobytes(), image.patch.tobytes()].append(frame)
    for frames in by_pixels.values():
        if _in_several_groups(frames) and len({frame.input.digest for frame in frames}) > 1:
            groups |= {frame.group_id for frame in frames}
    if not groups:
        return None
    return Finding(
        f"the frames of {count(len(groups), 'group')} ({listing(groups, 8)}) occur in others too",
        {"copies": "merge"} if mergeable else {},
        "remove the copies",
    )


def _sharing(data: Data, side: str) -> set[Frame]:
    """The frames whose file on that side is in another group too, and shows something."""
    by_file = defaultdict(list)
    for frame in map(as_recorded, data.frames):
        if source := getattr(frame, side):
            by_file[source.digest].append(frame)
    shared = [frames for frames in by_file.values() if _in_several_groups(frames)]
    looks = ((frames, data.see(frames[0])) for frames in spread(shared, _MOST_LOOKS))
    flat = {frames[0] for frames, seen in looks if not seen or getattr(seen, side).flat}
    return {frame for frames in shared if frames[0] not in flat for frame in frames}


def _in_several_groups(frames: list[Frame]) -> bool:
    return len({frame.group_id for frame in frames}) > 1
