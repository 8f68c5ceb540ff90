"""A CSV file that says which images form pairs. One sharp image may serve many blurred ones."""

from itertools import takewhile
from pathlib import Path, PurePosixPath

from dbcli.errors import UserError
from dbcli.ingest.files import find_images, plain_name
from dbcli.ingest.grouping import refuse_near_twins
from dbcli.ingest.naming import BLURRED, Name, side_and_name
from dbcli.ingest.pairing import Pairing, inside
from dbcli.manifests.data import DataOptions
from dbcli.messages import count, listing
from dbcli.textfiles import read_csv

_OTHER_WAYS = ("split", "blur_folder", "sharp_folder", "list_file")


def read_pair_list(dataset: str, root: Path, options: DataOptions) -> Pairing:
    for key in options.model_dump(include=set(_OTHER_WAYS), exclude_none=True):
        raise UserError(
            f"The list of pairs decides which files {dataset} has, so {dataset}.{key} does not "
            f"apply; remove it with --data-option {dataset}.{key}=."
        )
    path = Path(str(options.pairs))
    if not (rows := read_csv(path, ("blurred", "sharp"))):
        raise UserError(f"{path} lists no pair; add a row for each.")
    sides = ("blurred", "sharp")
    files = _on_disk(path, root, {row[side] for row in rows for side in sides})
    listed: dict[PurePosixPath, tuple[PurePosixPath, str]] = {}
    for row in rows:
        rest = files[row["sharp"]], row.get("group", "")
        if listed.setdefault(files[row["blurred"]], rest) != rest:
            raise UserError(f"{path} has two different rows for {row['blurred']}; keep one.")
    names = _names(list(listed))
    if len(set(names.values())) < len(names):
        raise UserError(f"{path} lists blurred files that differ only in their ending; keep one.")
    grouped = any(group for _, group in listed.values())
    if not grouped and not all(side_and_name(file, BLURRED, ())[0] for file in listed):
        # Outside the usual layouts, a folder may stand for a kernel or a single frame.
        names = {file: Name((), str(name)) for file, name in names.items()}
    groups = {names[blurred]: group for blurred, (_, group) in listed.items()}
    pairs = {names[blurred]: (blurred, sharp) for blurred, (sharp, _) in listed.items()}
    return Pairing(root, pairs, {}, "listed pairs", _grouping(path, groups) if grouped else None)


def _on_disk(path: Path, root: Path, typed: set[str]) -> dict[str, PurePosixPath]:
    """Finds the file for each typed path, ignoring letter case and how accents are encoded."""
    present = find_images(root)
    exact, alike = set(present), dict[str, list[PurePosixPath]]()
    for file in present:
        alike.setdefault(plain_name(str(file)).lower(), []).append(file)
    files = {}
    for text in typed:
        file = inside(root, text)
        candidates = [file] if file in exact else alike.get(plain_name(str(file)).lower(), [])
        if len(candidates) == 1:
            files[text] = candidates[0]
    if missing := typed - files.keys():
        raise UserError(
            f"{path} names {count(len(missing), 'image')} not in {root} ({listing(missing, 5)}); "
            "give each path from that folder, with its ending."
        )
    return files


def _names(files: list[PurePosixPath]) -> dict[PurePosixPath, Name]:
    """Names the files as in a folder of pairs, without the folders that all have in common."""
    names = {file: side_and_name(file, BLURRED, ())[1] for file in files}
    if len(set(names.values())) < len(names):
        names = {file: Name(file.parent.parts, file.stem) for file in files}
    levels = zip(*(name.folders for name in names.values()), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {file: Name(name.folders[shared:], name.stem) for file, name in names.items()}


def _grouping(path: Path, groups: dict[Name, str]) -> dict[Name, tuple[str, str]]:
    if missing := [name for name, group in groups.items() if not group]:
        raise UserError(f"{path} gives no group for {listing(missing)}; fill in each one.")
    for group in (group for group in groups.values() if not group.isprintable()):
        raise UserError(f"{path} has the group {group!r}; remove its invisible characters.")
    refuse_near_twins(path, groups.values())
    short = len({(group, name.stem) for name, group in groups.items()}) == len(groups)
    return {name: (group, name.stem if short else str(name)) for name, group in groups.items()}
