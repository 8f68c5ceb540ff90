"""Which frame each file in a folder of restored images stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from dbcli.ingest.files import plain_name
from dbcli.ingest.images import ARRAY_SUFFIX
from dbcli.ingest.naming import BLURRED, SHARP, names_dataset, side_and_name, without_side

_OFFICIAL = ("gopro", "realblur_j", "realblur_r", "tum")
_LAST_NUMBER = re.compile(r"[0-9]+(?=[^0-9]*$)")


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
    digest: str = ""
    #: A pair's sharp file, from the same root.
    reference_path: str | None = None

    @property
    def stem(self) -> str:
        return self.frame_id.removeprefix(f"{self.group_id}/")


class _Match(NamedTuple):
    frame_id: str
    suffix: str
    file: PurePosixPath


def match_outputs(
    files: Sequence[PurePosixPath],
    dataset: str,
    frames: Sequence[InputFrame],
    others: Collection[str],
) -> dict[str, list[PurePosixPath]]:
    """Each frame's files: in the set's own layout, flattened, or with one suffix, as BasicSR adds.

    A subfolder that is called after one of the `others` belongs to that data set. Arrays count
    only where no image does, since they may be a method's by-products.
    """
    images = [file for file in files if file.suffix.lower() != ARRAY_SUFFIX]
    return (
        _match(images, dataset, frames, others)
        or _match(files, dataset, frames, others)
        or _match(images, dataset, list(_named_after_references(frames)), others)
    )


def surplus(
    files: Sequence[PurePosixPath], matches: Iterable[Mapping[str, list[PurePosixPath]]]
) -> list[PurePosixPath]:
    """The files that match no frame, but share a folder and a suffix with files that do."""
    used = {file for by_frame in matches for twins in by_frame.values() for file in twins}
    homes = {(file.parent, file.suffix) for file in used}
    return [file for file in files if file not in used and (file.parent, file.suffix) in homes]


def renumbered(files: Sequence[PurePosixPath], shift: int) -> list[PurePosixPath]:
    """The paths with `shift` added to the last number in each name, padded as before."""
    numbers = [match for file in files if (match := _LAST_NUMBER.search(file.stem))]
    width = min((len(number[0]) for number in numbers), default=1)
    return [
        file.with_stem(_LAST_NUMBER.sub(lambda n: f"{int(n[0]) + shift:0{width}d}", file.stem))
        for file in files
    ]


def _named_after_references(frames: Sequence[InputFrame]) -> Iterator[InputFrame]:
    """DPDD's two sides have different numbers, and Restormer's script saves under the target's."""
    for frame in frames:
        stem = PurePosixPath(frame.reference_path or frame.path).stem
        if without_side(stem, SHARP) != without_side(frame.path.stem):
            yield replace(frame, path=frame.path.with_stem(stem))


def _match(
    files: Sequence[PurePosixPath],
    dataset: str,
    frames: Sequence[InputFrame],
    others: Collection[str],
) -> dict[str, list[PurePosixPath]]:
    aliases = _aliases(frames)
    groups = {folder for frame in frames for folder in frame.group_id.split("/")}
    bare = _bare_names(frames) | aliases
    foreign = {*others, *_OFFICIAL} - {dataset}
    matches: dict[bool, list[_Match]] = {True: [], False: []}
    for file in files:
        side, name = side_and_name(file, BLURRED)
        folders = [folder for folder in name.folders if folder not in groups]
        if side == "sharp" or any(names_dataset(f, other) for f in folders for other in foreign):
            continue
        # In any other subfolder, `000001.png` may be another sequence's frame.
        names = bare if not name.folders or names_dataset(name.folders[-1], dataset) else aliases
        for stem, suffix in _stems(plain_name(file.stem)):
            keys = ("/".join([*name.folders[i:], stem]) for i in range(len(name.folders) + 1))
            if frame_id := next((names[key] for key in keys if key in names), None):
                if suffix.rpartition("_")[2].lower() not in SHARP:
                    in_its_folder = any(names_dataset(folder, dataset) for folder in folders)
                    matches[in_its_folder].append(_Match(frame_id, suffix, file))
                break
    # Where some files lie in a subfolder called after the data set, the rest do not belong to it.
    return _by_frame(_with_rivals(matches[True] or matches[False], files))


def _with_rivals(matches: Sequence[_Match], files: Sequence[PurePosixPath]) -> list[_Match]:
    """Adds `deblurred/0.png` as a rival of `blur/0.png`, so that the caller refuses to guess."""
    others = defaultdict(list)
    for file in files:
        for index, folder in enumerate(file.parent.parts):
            if not folder.lower().startswith((*BLURRED, *SHARP)):
                others[_apart_from(file, index)].append(file)
    rivals = [
        match._replace(file=other)
        for match in matches
        for index, folder in enumerate(match.file.parent.parts)
        if folder.lower() in BLURRED
        for other in others.get(_apart_from(match.file, index), ())
    ]
    return list(dict.fromkeys([*matches, *rivals]))


def _apart_from(file: PurePosixPath, folder: int) -> tuple[object, ...]:
    return file.parts[:folder], file.parts[folder + 1 : -1], file.stem


def _by_frame(matches: Sequence[_Match]) -> dict[str, list[PurePosixPath]]:
    """Groups the files by frame. The caller refuses a frame that has files with two suffixes.

    Choosing among them could score `0_input.png` in the place of `0_output.png`.
    """
    usual = Counter(match.suffix for match in matches).most_common(1)
    by_frame: dict[str, list[PurePosixPath]] = {
        match.frame_id: [] for match in matches if match.suffix == usual[0][0]
    }
    for match in matches:
        if match.frame_id in by_frame:
            by_frame[match.frame_id].append(match.file)
    return by_frame


def _aliases(frames: Sequence[InputFrame]) -> dict[str, str]:
    """Every name that stands for exactly one frame."""
    claims = set()
    for frame in frames:
        names = {frame.frame_id, str(side_and_name(frame.path, BLURRED)[1])}
        names |= {frame.frame_id.replace("/", mark) for mark in "-_"}
        stem = plain_name(frame.path.stem)
        for spelling in (frame.stem, stem):
            names |= {f"{frame.group_id.replace('/', mark)}{mark}{spelling}" for mark in "-_"}
        # A frame's number may be another sequence's too, unless it also names its group.
        if not without_side(stem).isdigit() or stem == frame.group_id:
            names.add(stem)
        claims |= {(name, frame.frame_id) for name in names}
    uses = Counter(name for name, _ in claims)
    return {name: frame_id for name, frame_id in claims if uses[name] == 1}


def _bare_names(frames: Sequence[InputFrame]) -> dict[str, str]:
    """In a data set of one group, an output's name need not include the group."""
    one_group = len({frame.group_id for frame in frames}) == 1
    return {frame.stem: frame.frame_id for frame in frames} if one_group else {}


def _stems(stem: str) -> Iterator[tuple[str, str]]:
    """The stem whole, then with ever longer suffixes cut off at an underscore."""
    for end in [len(stem), *(i for i in reversed(range(1, len(stem))) if stem[i] == "_")]:
        yield stem[:end], stem[end:]
        yield without_side(stem[:end]), stem[end:]
