"""What the folders and file names of pairs mean."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from dbcli.ingest.files import plain_name

BLURRED = ("blur", "input", "lq", "blurred", "blurry")
SHARP = ("sharp", "gt", "target", "hq", "groundtruth")

#: The group of pairs that have none. One group gives means and no intervals.
NO_GROUP = "all"


@dataclass(frozen=True)
class Name:
    """A file's path without its side: `scene2/blur/blur_7.png` has the folders `scene2`, stem 7."""

    folders: tuple[str, ...]
    stem: str

    def __str__(self) -> str:
        return "/".join([*self.folders, self.stem])


def side_and_name(
    path: PurePosixPath, blurred: tuple[str, ...], sharp: tuple[str, ...] = SHARP
) -> tuple[str | None, Name]:
    """`blur` or `sharp` by the innermost folder that says so, else None."""
    folders = [plain_name(part) for part in path.parent.parts]
    side, words = None, BLURRED
    for index in reversed(range(len(folders))):
        if (word := folders[index].lower()) in blurred or word in sharp:
            side = "sharp" if word in sharp else "blur"
            words = SHARP if word in SHARP or (side == "sharp" and word not in BLURRED) else BLURRED
            del folders[index]
            break
    return side, Name(tuple(folders), without_side(plain_name(path.stem), words))


def without_side(stem: str, words: tuple[str, ...] = BLURRED) -> str:
    """RealBlur's `blur_7` and `gt_7` are frame 7, as its flattened copies call it."""
    side = "|".join(words)
    return re.sub(rf"(?i)^(?:{side})_(?=.)|(?<=.)_(?:{side})$", "", stem, count=1)


def names_dataset(folder: str, dataset: str) -> bool:
    """Whether a folder is called after a data set, as `RealBlur-J_ECC_…` is after `realblur_j`."""
    folder, dataset = (name.lower().replace("-", "_") for name in (folder, dataset))
    official = dataset in ("gopro", "realblur_j", "realblur_r")
    return folder == dataset or (official and folder.startswith(f"{dataset}_"))


def name_in_hide(stem: str) -> Name | None:
    """`1fromGOPR0950` is a frame of the video GOPR0950. Some names keep the video's `.MP4`."""
    parts = re.fullmatch(r"(?i)(\d+from([^.]+))(?:\.mp4)?", stem)
    return Name((parts[2],), parts[1]) if parts else None
