"""Reading recordings without a warehouse, which is most of a small one's time."""

from pathlib import Path

import numpy as np
import pytest

from dbcli.errors import UserError
from dbcli.ingest.containers import image_at
from dbcli.ingest.files import FileIndex
from dbcli.ingest.readers import scan_dataset
from dbcli.manifests.data import DataOptions


def scan(path, index=None, **options):
    given = {key: str(each) if isinstance(each, Path) else each for key, each in options.items()}
    return scan_dataset("own", path, DataOptions(**given), index or FileIndex())


def column(scanned, name, table="sequence_frames"):
    assert not scanned.problems
    return [row.get(name) for row in scanned.tables[table]]


def images(scanned, side="rgb"):
    """Of a set of one recording."""
    folder = scanned.root / column(scanned, "folder", "sequences")[0]
    parts = (column(scanned, f"{side}_{name}") for name in ("path", "digest", "locator"))
    return [image_at(folder / path, *rest) for path, *rest in zip(*parts, strict=True)]


def assert_shows(image, values):
    assert np.array_equal(image.levels().values, np.atleast_3d(values) * np.ones(3, values.dtype))


def refusal(path, **options):
    """The one sentence that stops a run on this data."""
    with pytest.raises(UserError) as caught:
        raise UserError(*scan(path, **options).problems)
    [sentence] = caught.value.args
    assert sentence.endswith(".")
    assert ". " not in sentence
    assert "\n" not in sentence
    return sentence
