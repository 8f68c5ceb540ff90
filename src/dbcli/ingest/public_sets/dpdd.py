"""DPDD (Abuolaim and Brown, ECCV 2020): `test_c/source/1P0A0917.png` and `test_c/target/`.

Each pair is a scene of its own. Its two shots were taken one after the other, and each keeps the
camera's number, so the sides pair up in order. `_l` and `_r` hold the dual-pixel views.
Restormer's copy of the test split has `inputC/` and `target/`.
"""

import re
from collections import defaultdict

from dbcli.errors import UserError
from dbcli.ingest.naming import Name
from dbcli.ingest.pairing import Pairing
from dbcli.ingest.public_sets.download import Download

#: The largest in the authors' lists of file names.
_MOST_SHOTS_APART = 2


def find(download: Download) -> Pairing | None:
    matches = download.matching(r"(train|val|test)_c/(source|target)/([^/]+)")
    if not matches and download.matching(r"inputC/[^/]+"):
        matches = download.matching(r"(?:(train|val|test)/(?:DPDD/)?)?(inputC|target)/([^/]+)")
    if not matches:
        return None
    sides = defaultdict(list)
    for match, file in matches:
        sides[(match[1] or "test").lower(), match[2].lower() == "target"].append((match[3], file))
    download.refuse_folders("DPDD", "blur_folder", "sharp_folder")
    split = download.split({split for split, _ in sides})
    blurred, sharp = sorted(sides[split, False]), sorted(sides[split, True])
    lone = [one for (one, _), (other, _) in zip(blurred, sharp, strict=False) if _apart(one, other)]
    if lone or len(blurred) != len(sharp):
        first = lone[0] if lone else max(blurred, sharp, key=len)[-1][0]
        raise UserError(
            f"In {download.root}, the {len(blurred)} sources and {len(sharp)} targets of {split}_c "
            f"stop being consecutive shots at {first}; restore the missing file, or list the pairs "
            f"with --data-option {download.dataset}.pairs=FILE."
        )
    names = [Name((), stem) for stem, _ in blurred]
    named = (zip(names, (file for _, file in side), strict=True) for side in (blurred, sharp))
    return download.pairing("DPDD", {"split": split}, *named, independent=True)


def _apart(source: str, target: str) -> bool:
    first, second = (re.findall(r"\d+", stem) for stem in (source, target))
    if not (first and second):
        return source != target
    return abs(int(first[-1]) - int(second[-1])) > _MOST_SHOTS_APART
