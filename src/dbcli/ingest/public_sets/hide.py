"""HIDE (Shen et al., ICCV 2019): `test/test-long-shot/1fromGOPR0950.png`, `train/` and `GT/`.

`GT` holds the references of both splits. A frame's group is the video that its name gives.
"""

from dbcli.ingest.naming import Name, name_in_hide
from dbcli.ingest.pairing import Pairing
from dbcli.ingest.public_sets.download import Download


def find(download: Download) -> Pairing | None:
    sharp = download.matching(r"GT/(?:[^/]+/)?([^/]+)")
    splits = {
        "test": download.matching(r"test-(?:close-ups|long-shot)/([^/]+)"),
        "train": download.matching(r"train/(\d+from[^/]+)"),
    }
    splits = {
        name: [(m, f) for m, f in matches if "gt" not in str(f.parent).lower().split("/")]
        for name, matches in splits.items()
    }
    if not sharp or not (present := [name for name, matches in splits.items() if matches]):
        return None
    download.refuse_folders("HIDE", "blur_folder", "sharp_folder")
    split = download.split(present)
    sides = (
        [(name_in_hide(match[1]) or Name((), match[1]), file) for match, file in side]
        for side in (splits[split], sharp)
    )
    return download.pairing("HIDE", {"split": split}, *sides, spare_references=True)
