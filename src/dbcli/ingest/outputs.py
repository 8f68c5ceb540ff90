"""Which frame each file in a folder of restored images stands for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from dbcli.ingest.files import plain_name
from dbcli.ingest.naming import BLURRED, SHARP, names_dataset, side_and_name, without_side

_OFFICIAL = ("gopro", "realblur_j", "realblur_r", "tum")


@dataclass(frozen=True)
class InputFrame:
    """A blurred frame that a method has to restore."""

    group_id: str
    #: `<group_id>/<frame>`.
    frame_id: str
    #: The blurred file, from the data set's root.
    path: PurePosixPath
    width: int | None
    height: int | None


def match_outputs(
    files: Sequence[PurePosixPath],
    dataset: str,
    frames: Sequence[InputFrame],
    others: Collection[str],
) -> dict[str, list[PurePosixPath]]:
    """Each frame's files: in the set's own layout, flattened, or with one suffix, as BasicSR adds.

    A subfolder that is called after one of the `others` belongs to that data set.
    """
    aliases = _aliases(frames)
    groups = {folder for frame in frames for folder in frame.group_id.split("/")}
    foreign = {*others, *_OFFICIAL} - {dataset}
    by_suffix: dict[str, dict[str, list[PurePosixPath]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        side, name = side_and_name(file, BLURRED)
        folders = [folder for folder in name.folders if folder not in groups]
        if side == "sharp" or any(names_dataset(f, other) for f in folders for other in foreign):
            continue
        for stem, suffix in _stems(plain_name(file.stem)):
            keys = ("/".join([*name.folders[i:], stem]) for i in range(len(name.folders) + 1))
            if frame_id := next((aliases[key] for key in keys if key in aliases), None):
                if suffix.rpartition("_")[2].lower() not in SHARP:
                    by_suffix[suffix][frame_id].append(file)
                break
    if "" in by_suffix:
        return _prefer_own(by_suffix[""], dataset)
    # Several suffixes are several sets of outputs, which the caller refuses as twins.
    merged: dict[str, list[PurePosixPath]] = defaultdict(list)
    most = max(map(len, by_suffix.values()), default=0)
    for matches in by_suffix.values():
        for frame_id, found in matches.items() if len(matches) == most else ():
            merged[frame_id] += found
    return _prefer_own(merged, dataset)


def _aliases(frames: Sequence[InputFrame]) -> dict[str, str]:
    """Every name that stands for exactly one frame."""
    one_group = len({frame.group_id for frame in frames}) == 1
    claims = set()
    for frame in frames:
        stem = frame.frame_id.removeprefix(f"{frame.group_id}/")
        names = {frame.frame_id, str(side_and_name(frame.path, BLURRED)[1])}
        for own in (stem, plain_name(frame.path.stem)):
            names |= {f"{frame.group_id.replace('/', mark)}{mark}{own}" for mark in "-_"}
        claims |= {(name, frame.frame_id) for name in names | ({stem} if one_group else set())}
    uses = Counter(name for name, _ in claims)
    return {name: frame_id for name, frame_id in claims if uses[name] == 1}


def _stems(stem: str) -> Iterator[tuple[str, str]]:
    """The stem whole, then with ever longer suffixes cut off at an underscore."""
    for end in [len(stem), *(i for i in reversed(range(1, len(stem))) if stem[i] == "_")]:
        yield stem[:end], stem[end:]
        yield without_side(stem[:end]), stem[end:]


def _prefer_own(
    matches: dict[str, list[PurePosixPath]], dataset: str
) -> dict[str, list[PurePosixPath]]:
    """Where some files lie in a subfolder called after the data set, the rest are not its own."""
    own = {
        frame_id: [f for f in files if any(names_dataset(p, dataset) for p in f.parent.parts)]
        for frame_id, files in matches.items()
    }
    return own if all(own.values()) else dict(matches)
