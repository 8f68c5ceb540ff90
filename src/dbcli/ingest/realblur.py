"""RealBlur keeps its training and test scenes in one folder. Only the test scenes are scored."""

import json
import re
from pathlib import Path, PurePath, PurePosixPath

from dbcli.errors import UserError
from dbcli.ingest.files import subfolders
from dbcli.ingest.naming import BLURRED, Name, names_dataset, side_and_name
from dbcli.messages import count, listing, say
from dbcli.textfiles import read_text
from dbcli.warehouse.reader import Row

NAMES = ("realblur_j", "realblur_r")
_LONGEST_LINE = 4096

#: The test scenes of both variants (Rim, Lee, Won and Cho, ECCV 2020).
TEST_SCENES = {
    f"scene{int(number):03d}"
    for number in """
        2 6 11 15 17 24 44 47 50 56 59 71 75 85 94 97 100 101 103 105 107 108 112 118 120 122 125
        129 130 141 142 149 155 159 162 173 176 188 194 204 205 206 207 208 209 218 223 230 232 234
    """.split()  # noqa: SIM905
}


def is_unaligned(dataset: Row) -> bool:
    """Takes a row of `datasets`. RealBlur's pairs are unaligned unless the user says otherwise."""
    root, options = PurePath(dataset["root"].lower()), json.loads(dataset["options"])
    folder = root.parent if root.name in ("test", options.get("split", "").lower()) else root
    names = f"{dataset['dataset'].lower()} {folder.name}"
    return bool(options.get("unaligned", "realblur" in names))


def refuse_wrong_variant(dataset: str, root: Path) -> None:
    """J and R share their frame names, so nothing later could tell that they were swapped."""
    inside = {name for name in NAMES for f in subfolders(root) if names_dataset(f.name, name)}
    held = inside or {name for name in NAMES if names_dataset(root.name, name)}
    if len(inside) > 1 or (held and dataset in NAMES and held != {dataset}):
        raise UserError(
            f"{root} holds {' and '.join(sorted(held))}; give {dataset} the folder of its own set."
        )


def test_frames(dataset: str, root: Path, names: set[Name]) -> set[Name]:
    """The frames in the download's test list, else in the test scenes. Other sets keep all."""
    folders = [root.name, *{folder for name in names for folder in name.folders[:1]}]
    variants = [v for v in NAMES if v == dataset or any(names_dataset(f, v) for f in folders)]
    if not variants:
        return names
    list_name = f"RealBlur_{variants[0][-1].upper()}_test_list.txt"
    lists = [folder / list_name for folder in (root, root.parent) if (folder / list_name).is_file()]
    if lists and all(name.folders for name in names):
        return listed(lists[0], root, names)
    scenes = {name: name.folders[-1] if name.folders else name.stem.split("-")[0] for name in names}
    kept = {name for name, scene in scenes.items() if scene.lower() in TEST_SCENES}
    numbered = all(re.fullmatch(r"(?i)scene\d{3}(_\w+)?", scene) for scene in scenes.values())
    if not kept or not numbered:
        raise UserError(
            f"In {root}, RealBlur's test scenes cannot be told from its training scenes; add "
            f"--data-option {dataset}.list_file={list_name}, or rename the set and its folder."
        )
    if others := {scenes[name] for name in names - kept}:
        say(f"{dataset}: left out {count(len(others), 'training scene')}.")
    return kept


def listed(path: Path, root: Path, names: set[Name]) -> set[Name]:
    """The frames that a list of `<sharp path> <blurred path>` lines names."""
    entries: set[str] = set()
    for number, line in enumerate(read_text(path).replace("\\", "/").splitlines(), 1):
        if len(line) > _LONGEST_LINE:
            raise UserError(f"{path}, line {number}, is too long; list one pair on each line.")
        if not line.lstrip().startswith("#"):
            files = re.findall(r"[^\s,;\"].*?\.[A-Za-z]{3,4}(?=[\s,;\"]|$)", line)
            entries.update(str(side_and_name(PurePosixPath(f), BLURRED)[1]) for f in files)
    # A list's paths may start above the root, and the files may have been flattened since.
    endings = {e.split("/", i)[-1]: e for e in entries for i in range(e.count("/") + 1)}
    endings |= {"-".join(entry.split("/")[-2:]): entry for entry in entries}
    kept = {name for name in names if str(name) in endings}
    if not kept:
        raise UserError(f"{path} names none of the images in {root}; give the list of this set.")
    if absent := entries - {endings[str(name)] for name in kept}:
        say(f"{path.name} names {count(len(absent), 'pair')} not in {root} ({listing(absent, 3)}).")
    return kept
