"""The photographs that scikit-image installs, for the demo and as calibration stand-ins."""

from importlib.util import find_spec
from pathlib import Path

from dbcli.arrays import Image
from dbcli.ingest.images import decode_rgb


def photograph_path(file_name: str) -> Path:
    """Read from the package's folder: `skimage.data` may try the network."""
    package = find_spec("skimage")
    assert package is not None
    return Path(str(package.origin)).parent / "data" / file_name


def photograph(file_name: str) -> Image:
    path = photograph_path(file_name)
    return decode_rgb(path.read_bytes(), path)
