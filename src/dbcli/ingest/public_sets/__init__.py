"""Public sets of pairs in the layouts of their downloads, one module each.

A module gives `find(download)`, which returns a `Pairing`, or None for any other folder.
"""

from pathlib import Path

from dbcli.discovery import modules
from dbcli.ingest.files import find_images
from dbcli.ingest.pairing import Pairing
from dbcli.ingest.public_sets.download import Download
from dbcli.manifests.data import DataOptions


def recognise(dataset: str, root: Path, options: DataOptions) -> Pairing | None:
    download = Download(dataset, root, options, find_images(root))
    return next(
        filter(None, (layout.find(download) for layout in modules(__name__, "find").values())), None
    )
