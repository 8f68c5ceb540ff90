"""A folder of blurred and sharp images, read into pairs with content digests."""

from collections import Counter
from pathlib import Path
from typing import Any

from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex, FileInfo
from dbcli.ingest.grouping import assign_groups, merged_groups
from dbcli.ingest.images import Reading
from dbcli.ingest.layouts import match_files
from dbcli.ingest.pair_list import read_pair_list
from dbcli.ingest.pairing import Pairing, UnrecognisedError
from dbcli.ingest.public_sets import recognise
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import PAIR_OPTIONS, DataOptions, refuse_other_options
from dbcli.messages import listing

LAYOUTS = (
    "pairs in folders named blur and sharp, input and target, or lq and gt; GoPro, RealBlur, REDS, "
    "HIDE, RSBlur, DPDD or LOL as downloaded; any other pairs, with the data options blur_folder "
    "and sharp_folder, or pairs=FILE"
)
ORDER = 1
MAX_PAIRS = 100_000
MAX_GROUPS = 5_000
_OPTIONS = (*PAIR_OPTIONS, "bit_depth", "trim")

#: Sides that differ by up to this are cropped to their overlap (section 3.5).
MAX_SIZE_GAP_PX = 4


def read(dataset: str, path: Path, options: DataOptions, index: FileIndex) -> Scan | None:
    if not path.is_dir() or not (pairing := _pairing(dataset, path, options)):
        return None
    refuse_other_options(dataset, options, _OPTIONS, f"{path} holds pairs and no recording")
    if len(pairing.files) > MAX_PAIRS:
        raise UserError(f"{path} holds more than the limit of {MAX_PAIRS:,} pairs; split it.")
    if pairing.grouping and not options.groups:
        layout, grouping = "", pairing.grouping
    else:
        layout, grouping = assign_groups(dataset, pairing.files, options.groups)
    if len({group for group, _ in grouping.values()}) > MAX_GROUPS:
        raise UserError(f"{path} holds more than the limit of {MAX_GROUPS:,} groups; split it.")
    ids = {name: "/".join(parts) for name, parts in grouping.items()}
    if clashes := [item_id for item_id, uses in Counter(ids.values()).items() if uses > 1]:
        raise UserError(f"In {path}, two pairs get the ID {listing(clashes)}; rename one.")
    names = sorted(ids, key=ids.__getitem__)
    files = [pairing.files[name][:: -1 if options.sides == "exchanged" else 1] for name in names]
    infos = index.inspect([pairing.root / file for both in files for file in both])
    rows, contents = [], []
    for name, paths, blur, sharp in zip(names, files, infos[::2], infos[1::2], strict=True):
        row: dict[str, Any] = {
            "group_id": grouping[name][0],
            "item_id": ids[name],
            "width": blur.width,
            "height": blur.height,
            "problem": blur.problem_as_data or sharp.problem_as_data or _size_problem(blur, sharp),
        }
        keys = []
        for side, file, info, bits in zip(
            ("blur", "sharp"), paths, (blur, sharp), options.bit_depths(), strict=True
        ):
            reading = Reading(bool(info.revised), bits)
            row[f"{side}_path"], row[f"{side}_digest"] = str(file), info.digest
            row[f"{side}_reading"] = reading.stored()
            keys.append(reading.key(info.digest))
        rows.append(row)
        contents.append(":".join(keys))
    if options.copies == "merge":
        merged = merged_groups(
            (row["group_id"], row[column])
            for row in rows
            for column in ("blur_digest", "sharp_digest")
            if not row["problem"]
        )
        rows = [row | {"group_id": merged.get(row["group_id"], row["group_id"])} for row in rows]
    items = {r["item_id"]: (r["group_id"], key) for r, key in zip(rows, contents, strict=True)}
    problems = [row["problem"] for row in rows if row["problem"]]
    layout = pairing.layout or layout
    return Scan("pairs", pairing.root, layout, pairing.details, {"pairs": rows}, items, problems)


def _pairing(dataset: str, path: Path, options: DataOptions) -> Pairing | None:
    """A public set's own layout counts only where the usual one does not fit."""
    if options.pairs:
        return read_pair_list(dataset, path, options)
    try:
        return match_files(dataset, path, options)
    except UnrecognisedError:
        return recognise(dataset, path, options)
    except UserError:
        if pairing := recognise(dataset, path, options):
            return pairing
        raise


def _size_problem(blur: FileInfo, sharp: FileInfo) -> str | None:
    sides = ((blur.width or 0, sharp.width or 0), (blur.height or 0, sharp.height or 0))
    turned = (blur.width, blur.height) == (sharp.height, sharp.width) and blur.width != blur.height
    if not turned and all(abs(first - second) <= MAX_SIZE_GAP_PX for first, second in sides):
        return None
    return (
        f"{blur.path} is {blur.width}x{blur.height} but {sharp.path} is "
        f"{sharp.width}x{sharp.height}; give them the same size and orientation."
    )
