"""LOL (Wei et al., BMVC 2018): `eval15/low/1.png` and `eval15/high/`, with `our485` for training.

Its second version has `Test/Low/low00690.png` and `Test/Normal/normal00690.png`. Only the pairs of
`eval15` are taken as a scene each. Nothing says which of the others share a scene.
"""

import re

from dbcli.errors import UserError
from dbcli.ingest.naming import Name
from dbcli.ingest.pairing import Pairing
from dbcli.ingest.public_sets.download import Download
from dbcli.messages import listing

_SPLITS = {"eval15": "test", "our485": "train", "test": "test", "train": "train"}


def find(download: Download) -> Pairing | None:
    matches = download.matching(rf"({'|'.join(_SPLITS)})/(low|high|normal)/([^/]+)")
    if len({match[2].lower() == "low" for match, _ in matches}) < 2:
        return None
    download.refuse_folders("LOL", "blur_folder", "sharp_folder")
    split = download.split({_SPLITS[match[1].lower()] for match, _ in matches})
    matches = [(match, file) for match, file in matches if _SPLITS[match[1].lower()] == split]
    if len(sets := {file.parents[1] for _, file in matches}) > 1:
        raise UserError(f"{download.root} holds several sets ({listing(sets)}); name one of them.")
    low, normal = (
        [
            (Name((), re.sub(r"(?i)^(low|normal)(?=\d)", "", match[3])), file)
            for match, file in matches
            if (match[2].lower() == "low") == dark
        ]
        for dark in (True, False)
    )
    independent = matches[0][0][1].lower() == "eval15"
    return download.pairing("LOL", {"split": split}, low, normal, independent=independent)
