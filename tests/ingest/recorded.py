"""Recordings as clips, without a run."""

from pathlib import Path
from tempfile import TemporaryDirectory

from dbcli.compute.registry.data.datasets import register_dataset
from dbcli.compute.registry.state import Registry
from dbcli.ingest.pose_files import FrameTimes
from dbcli.ingest.recordings.truth import Poses, Truth
from dbcli.ingest.stored import read_clips
from dbcli.manifests.data import DataOptions
from dbcli.warehouse.store import open_store


def read_trajectory(path, form="tum"):
    """The times and poses of a ground truth."""
    return Poses.of(Truth((path,), form), DataOptions(), FrameTimes())[:2]


def recorded_clips(root, **options):
    return clips_of(root, "tum", **{"exposure_ms": 0} | options)


def clips_of(path, name="own", **options):
    with TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        registry = Registry(store)
        given = {
            key: str(each) if isinstance(each, Path) else each for key, each in options.items()
        }
        register_dataset(registry, "study", name, path, given, False)
        return read_clips(store, name, registry.roots()[name])
