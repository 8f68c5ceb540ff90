"""A folder of blurred and sharp images, read into pairs with content digests."""

from collections import Counter
from pathlib import Path

from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex, FileInfo
from dbcli.ingest.grouping import assign_groups
from dbcli.ingest.layouts import match_files
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import DataOptions, refuse_other_options
from dbcli.messages import listing

MAX_PAIRS = 100_000
MAX_GROUPS = 5_000
_OPTIONS = ("split", "blur_folder", "groups", "list_file", "unaligned")

#: Sides that differ by up to this are cropped to their overlap (section 3.5).
MAX_SIZE_GAP_PX = 4


def read(dataset: str, path: Path, options: DataOptions, index: FileIndex) -> Scan:
    found = f"{path} holds no RGB-D sequence (a folder with rgb.txt)"
    refuse_other_options(dataset, options, _OPTIONS, found)
    matched = match_files(dataset, path, options)
    if len(matched.files) > MAX_PAIRS:
        raise UserError(f"{path} holds more than the limit of {MAX_PAIRS:,} pairs; split it.")
    layout, grouping = assign_groups(dataset, matched.files, options.groups)
    if len({group for group, _ in grouping.values()}) > MAX_GROUPS:
        raise UserError(f"{path} holds more than the limit of {MAX_GROUPS:,} groups; split it.")
    ids = {name: "/".join(parts) for name, parts in grouping.items()}
    if clashes := [item_id for item_id, uses in Counter(ids.values()).items() if uses > 1]:
        raise UserError(f"In {path}, two pairs get the ID {listing(clashes)}; rename one.")
    names = sorted(ids, key=ids.__getitem__)
    infos = index.inspect([matched.root / file for name in names for file in matched.files[name]])
    rows = [
        {
            "group_id": grouping[name][0],
            "item_id": ids[name],
            "blur_path": str(matched.files[name][0]),
            "sharp_path": str(matched.files[name][1]),
            "blur_digest": blur.digest,
            "sharp_digest": sharp.digest,
            "width": blur.width,
            "height": blur.height,
            "problem": blur.problem or sharp.problem or _size_problem(blur, sharp),
        }
        for name, blur, sharp in zip(names, infos[::2], infos[1::2], strict=True)
    ]
    items = {
        str(row["item_id"]): (str(row["group_id"]), f"{row['blur_digest']}:{row['sharp_digest']}")
        for row in rows
    }
    problems = [str(row["problem"]) for row in rows if row["problem"]]
    return Scan("pairs", matched.root, layout, matched.details, {"pairs": rows}, items, problems)


def _size_problem(blur: FileInfo, sharp: FileInfo) -> str | None:
    sides = ((blur.width or 0, sharp.width or 0), (blur.height or 0, sharp.height or 0))
    turned = (blur.width, blur.height) == (sharp.height, sharp.width) and blur.width != blur.height
    if not turned and all(abs(first - second) <= MAX_SIZE_GAP_PX for first, second in sides):
        return None
    return (
        f"{blur.path} is {blur.width}x{blur.height} but {sharp.path} is "
        f"{sharp.width}x{sharp.height}; give them the same size and orientation."
    )
