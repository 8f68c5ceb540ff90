"""REDS (Nah et al., CVPR Workshops 2019): `val/val_blur/000/00000000.png` and `val/val_sharp/`.

The references of its test split are not public, so papers report the validation split.
"""

from dbcli.errors import UserError
from dbcli.ingest.naming import Name
from dbcli.ingest.pairing import Pairing
from dbcli.ingest.public_sets.download import Download


def find(download: Download) -> Pairing | None:
    matches = download.matching(r"(train|val|test)_((?:blur|sharp)\w*)/([^/]+)/([^/]+)")
    if not (splits := {match[1].lower() for match, _ in matches if match[2].lower() == "sharp"}):
        return None
    split, options = download.split(splits, "val"), download.options
    sides = []
    for option, usual in ((options.blur_folder, "blur"), (options.sharp_folder, "sharp")):
        folder = (option or usual).lower().removeprefix(f"{split}_")
        side = [(m, file) for m, file in matches if (m[1].lower(), m[2].lower()) == (split, folder)]
        if not side:
            raise UserError(
                f"{download.root} has no images in {split}_{folder}; download them, or name "
                f"another folder with --data-option {download.dataset}.{usual}_folder=NAME."
            )
        sides.append([(Name((match[3],), match[4]), file) for match, file in side])
    details = {"split": split, "blur_folder": sides[0][0][1].parents[1].name}
    return download.pairing("REDS", details, *sides)
