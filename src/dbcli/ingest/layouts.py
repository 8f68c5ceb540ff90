"""From the folder that a user names to the files of one data set, matched by name."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

from dbcli.errors import UserError
from dbcli.ingest import realblur
from dbcli.ingest.files import find_images, subfolders
from dbcli.ingest.naming import BLURRED, SHARP, Name, names_dataset, side_and_name
from dbcli.ingest.pairing import Pairing, UnrecognisedError, inside
from dbcli.manifests.data import DataOptions
from dbcli.messages import count, listing, say

_LEVEL = "\\"

#: The files of each side, by name.
Sides = dict[str, dict[Name, list[PurePosixPath]]]


def match_files(dataset: str, path: Path, options: DataOptions) -> Pairing:
    given = [
        inside(path, name) if name else None for name in (options.blur_folder, options.sharp_folder)
    ]
    placed = any(folder and len(folder.parts) > 1 for folder in given)
    root, split = (path, options.split) if placed else _descend(dataset, path, options)
    blurred, references = (
        (str(folder).lower().replace("/", _LEVEL),)
        if folder
        else tuple(w for w in usual if w != str(other).lower())
        for folder, other, usual in zip(given, given[::-1], (BLURRED, SHARP), strict=True)
    )
    if blurred == references:
        raise UserError(f"{dataset} has one folder for both sides; correct {dataset}.sharp_folder.")
    sides: Sides = {side: defaultdict(list) for side in ("blur", "sharp")}
    for file in find_images(root):
        side, name = side_and_name(_joined(file, given), blurred, references)
        if side:
            sides[side][name].append(file)
    if split is None and not placed:
        sides, split = _inner_split(dataset, sides, options)
    if options.split and str(split).lower() != options.split.lower():
        raise UserError(f"{root} has no {options.split} folder; correct {dataset}.split.")
    for side, folder in zip(sides, given, strict=True):
        if folder and not sides[side]:
            raise UserError(
                f"{root} has no images in a folder named {folder}; correct {dataset}.{side}_folder."
            )
    if not (sides["blur"] and sides["sharp"]):
        raise UnrecognisedError
    names = _wanted(dataset, root, options, sides["blur"].keys() | sides["sharp"].keys())
    blur, sharp = ({n: f for n, f in sides[side].items() if n in names} for side in sides)
    refuse_unmatched(dataset, root, blur, sharp, spare_references=bool(options.blur_folder))
    files = {name: (blur[name][0], sharp[name][0]) for name in blur}
    folders = {part for file, _ in files.values() for part in file.parent.parts}
    details = {"blur_folder": listing({f.lower() for f in folders} & set(blurred)) or blurred[0]}
    return Pairing(root, files, details | ({"split": split} if split else {}))


def _joined(file: PurePosixPath, folders: list[PurePosixPath | None]) -> PurePosixPath:
    """The file's path, in which a side's folder that lies several levels down is one level."""
    for folder in filter(None, folders):
        if len(folder.parts) > 1 and file.is_relative_to(folder):
            return str(folder).replace("/", _LEVEL) / file.relative_to(folder)
    return file


def _descend(dataset: str, folder: Path, options: DataOptions) -> tuple[Path, str | None]:
    """Steps into the split's folder and the folder named after the data set, in either order."""
    wanted = (options.split or "test").lower()
    split = next((n for n in (folder.name.lower(),) if n in (wanted, "train", "test")), None)
    while True:
        children = subfolders(folder)
        splits = {child.name.lower(): child for child in children}
        namesakes = [child for child in children if names_dataset(child.name, dataset)]
        if wanted in splits and not (split and splits.keys() & {*BLURRED, *SHARP}):
            if not options.split:
                _refuse_doubtful_split(dataset, splits[wanted], children)
            folder, split = splits[wanted], wanted
        elif len(namesakes) == 1 and namesakes[0].name.lower() not in (*BLURRED, *SHARP, wanted):
            if not _holds_only(namesakes[0], children, dataset):
                break
            folder = namesakes[0]
        elif "train" in splits and not split:
            raise UserError(
                f"{folder} has no {wanted} folder for {dataset}; name the folder to use, or add "
                f"--data-option {dataset}.split=train."
            )
        else:
            break
    realblur.refuse_wrong_variant(dataset, folder)
    return folder, split


def _inner_split(dataset: str, sides: Sides, options: DataOptions) -> tuple[Sides, str | None]:
    """The splits may lie deeper: inside the folder that unzipping made, or inside each side."""
    wanted = (options.split or "test").lower()
    folders = {name: [f.lower() for f in name.folders] for side in sides.values() for name in side}
    present = {folder for parts in folders.values() for folder in parts}
    if wanted not in present or not (options.split or present & {"train", "val"}):
        return sides, None
    places = {name: parts.index(wanted) for name, parts in folders.items() if wanted in parts}
    wrapped = len({name.folders[:place] for name, place in places.items()}) == 1
    renamed = {
        name: Name((() if wrapped else name.folders[:place]) + name.folders[place + 1 :], name.stem)
        for name, place in places.items()
    }
    say(f"{dataset}: only the {wanted} split is read.")
    kept = {
        side: {renamed[name]: files for name, files in by_name.items() if name in renamed}
        for side, by_name in sides.items()
    }
    return kept, wanted


def _refuse_doubtful_split(dataset: str, test: Path, siblings: list[Path]) -> None:
    """Beside other folders of pairs, one that is named `test` may be just another group."""
    for other in siblings:
        if other == test or other.name.lower().startswith(("train", "val")):
            continue
        if any(side_and_name(other.name / file, BLURRED)[0] for file in find_images(other)):
            raise UserError(
                f"{test.parent} holds pairs both in {test.name} and in {other.name}; add "
                f"--data-option {dataset}.split=test to use that folder alone, or rename it."
            )


def _holds_only(child: Path, siblings: list[Path], dataset: str) -> bool:
    """Whether a folder named after the data set holds all of it, and is not just one group."""
    return dataset in ("gopro", *realblur.NAMES) or len(siblings) == 1


def _wanted(dataset: str, root: Path, options: DataOptions, names: set[Name]) -> set[Name]:
    if options.list_file:
        return realblur.listed(Path(options.list_file), root, names)
    return realblur.test_frames(dataset, root, names)


def refuse_unmatched(
    dataset: str,
    root: Path,
    blur: dict[Name, list[PurePosixPath]],
    sharp: dict[Name, list[PurePosixPath]],
    spare_references: bool,
) -> None:
    if twins := [f for side in (blur, sharp) for fs in side.values() if len(fs) > 1 for f in fs]:
        raise UserError(f"In {root}, two files stand for one frame ({listing(twins)}); keep one.")
    lone_blur = [blur[name][0] for name in blur.keys() - sharp.keys()]
    lone_sharp = [sharp[name][0] for name in sharp.keys() - blur.keys()]
    if lone_blur or (lone_sharp and not (spare_references and blur)):
        lone = lone_blur if spare_references and blur else lone_blur + lone_sharp
        raise UserError(
            f"In {root}, no partner of the same name was found for {count(len(lone), 'file')} "
            f"({listing(lone)}); add each partner, remove the file, or list the pairs with "
            f"--data-option {dataset}.pairs=FILE."
        )
    if lone_sharp:
        say(
            f"{dataset}: left out {count(len(lone_sharp), 'reference')} with no file in the chosen "
            f"blur folder ({listing(lone_sharp, 5)})."
        )
