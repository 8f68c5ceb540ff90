"""A folder of sequences as clips, without a run."""

from pathlib import Path
from tempfile import TemporaryDirectory

from dbcli.compute.registry.datasets import register_dataset
from dbcli.compute.registry.state import Registry
from dbcli.ingest.stored import read_clips
from dbcli.warehouse.store import open_store


def recorded_clips(root, **options):
    with TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        register_dataset(Registry(store), "study", "tum", root, {"exposure_ms": 0} | options, False)
        return read_clips(store, "tum", root)
