"""RSBlur (Rim et al., ECCV 2022): `0001/000022/real_blur/real_blur.png` and `gt/gt_sharp.png`.

All splits share the numbered folders at the top, which are the groups.
"""

from dbcli.errors import UserError
from dbcli.ingest.naming import Name
from dbcli.ingest.pairing import Pairing
from dbcli.ingest.public_sets.download import Download
from dbcli.messages import count, say

#: The authors' lists give each split whole blocks of 20 frames, of which the first starts at frame
#: 2. These are the test split's blocks in each top folder.
_TEST_BLOCKS = {
    1: {1, 12, 13, 33, 40, 44, 46, 54, 59, 62, 67, 74, 79, 80, 92, 103},
    2: {16, 21, 31, 34, 37, 39, 43, 53, 58, 61, 64, 69, 75, 79, 80, 83},
    3: {0, 3, 4, 32, 33, 35, 41},
    5: {5, 6, 7, 8, 18},
    6: {11, 18, 23},
    7: {0, 11, 12},
    9: {7, 13, 14, 24, 29, 31, 40, 42, 46, 50},
    10: {0, 2, 10, 11, 13, 29, 32, 37, 44, 53, 61, 64, 65, 81, 91},
    11: {0, 1, 12, 14, 16},
    12: {9, 14, 26},
    13: {2, 15, 17, 23, 24, 34, 42, 43, 49, 54},
    14: {0, 8, 14, 15, 20},
    15: {2, 26, 27, 42, 51, 59, 64, 66, 67, 70, 75, 85, 92, 94, 95},
    16: {8, 9, 26, 33, 35, 36, 38, 43, 57, 62, 78, 84},
    17: {23, 32, 33, 40, 46, 47, 49, 68},
    18: {0, 16, 18, 26, 27, 28, 31, 44, 45, 48, 74, 80, 86, 93, 94, 101},
    19: {3, 6, 22, 27, 40, 51, 63, 69, 71, 72, 74, 75, 79, 83, 92, 96, 104, 113, 116, 122, 132,
         135, 137, 154, 156},
}  # fmt: skip


def find(download: Download) -> Pairing | None:
    files, options = download.matching(r"(\d+)/(\d+)/(\w+)/[^/]+"), download.options
    if not {"real_blur", "avg65_img"} & {match[3].lower() for match, _ in files}:
        return None
    folders = (options.blur_folder or "real_blur").lower(), (options.sharp_folder or "gt").lower()
    blurred, sharp = (
        [(Name((match[1],), match[2]), file) for match, file in files if match[3].lower() == folder]
        for folder in folders
    )
    if not blurred:
        raise UserError(
            f"{download.root} has no images in a folder named {folders[0]}; set "
            f"{download.dataset}.blur_folder."
        )
    details = {"blur_folder": folders[0]}
    split = (options.split or "test").lower()
    if not options.list_file and split != "all":
        list_name, before = f"RSBlur_real_{split}.txt", len(blurred)
        places = (download.root, download.root.parent)
        lists = [place / list_name for place in places if (place / list_name).is_file()]
        if lists:
            # The lists name the real blur, and every kind of blur has the same reference.
            wanted = {name for name, _ in download.listed(lists[0], sharp)}
        else:
            wanted = {name for name, _ in blurred if split == "test" and _in_test(name)}
        if not (blurred := [(name, file) for name, file in blurred if name in wanted]):
            raise UserError(
                f"{download.root} has no pair that is known to be of RSBlur's {split} split; add "
                f"--data-option {download.dataset}.list_file={list_name}, or "
                f"{download.dataset}.split=all to take every pair."
            )
        if others := before - len(blurred):
            say(f"{download.dataset}: left out {count(others, 'pair')} outside the {split} split.")
        details["split"] = split
    return download.pairing("RSBlur", details, blurred, sharp, spare_references=True)


def _in_test(name: Name) -> bool:
    return (int(name.stem) - 2) // 20 in _TEST_BLOCKS.get(int(name.folders[0]), ())
