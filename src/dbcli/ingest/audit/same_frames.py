"""The same frames in several groups, which would count as independent evidence."""

from collections import Counter, defaultdict

from dbcli.ingest.audit.evidence import Data, Finding, as_recorded, spread
from dbcli.ingest.clips import Frame
from dbcli.messages import count, listing

#: Of a group's frames. A few shared ones, such as a title card, hardly tie two groups together.
_LEAST_SHARE = 0.1
_MOST_LOOKS = 12


def check_data(data: Data) -> Finding | None:
    by_file, by_pixels = defaultdict(list), defaultdict(list)
    for frame in map(as_recorded, data.frames):
        by_file[frame.input.digest].append(frame)
    shared = [frames for frames in by_file.values() if _in_several_groups(frames)]
    looks = ((frames, data.see(frames[0])) for frames in spread(shared, _MOST_LOOKS))
    flat = {frames[0] for frames, seen in looks if not seen or seen.input.flat}
    uses = Counter(f.group_id for frames in shared if frames[0] not in flat for f in frames)
    sizes = Counter(frame.group_id for frame in data.frames)
    groups = {group for group, number in uses.items() if number >= _LEAST_SHARE * sizes[group]}
    mergeable = bool(groups) and all(frame.time_s is None for frame in data.frames)
    # A copy that was saved again has other bytes.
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


def _in_several_groups(frames: list[Frame]) -> bool:
    return len({frame.group_id for frame in frames}) > 1
