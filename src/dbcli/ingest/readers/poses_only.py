"""A ground truth without images, against which runs that were made elsewhere are scored."""

from pathlib import Path

from dbcli.ingest.files import find_folders, find_images, plain_name
from dbcli.ingest.recordings.footage import NO_FRAMES, Footage, Place, Query
from dbcli.ingest.recordings.truth import Truth

NAME = "ground truth without images"
LAYOUTS = "ground truths without images (groundtruth.txt, or one file of poses)"
ORDER = 5

_SUFFIXES = (".txt", ".csv", ".tum")
_NAMES = ("groundtruth.txt", "groundtruth.csv")


def find(path: Path, query: Query) -> list[Place]:
    if query.sharp or (path.is_dir() and find_images(path)):
        return []
    if path.is_dir():
        folders = find_folders(path, lambda folder: bool(_files(folder)))
        return [Place.of_folder(folder)._replace(files=_files(folder)) for folder in folders]
    if path.name in _NAMES:
        return [Place.of_folder(path.parent)._replace(files=(path,))]
    if path.suffix.lower() in _SUFFIXES:
        return [Place(plain_name(path.stem), path.parent, (path,))]
    return []


def describe(place: Place, query: Query) -> Footage:
    return Footage(NO_FRAMES, truth=Truth((place.path,), "text"))


def _files(folder: Path) -> tuple[Path, ...]:
    return tuple(folder / name for name in _NAMES if (folder / name).is_file())
