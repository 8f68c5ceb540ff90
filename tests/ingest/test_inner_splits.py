import pytest

from dbcli.ingest.files import FileIndex
from dbcli.ingest.readers.pairs import read as scan_pairs
from dbcli.manifests.data import DataOptions
from tests.helpers.support import make_pair, write_image


@pytest.mark.parametrize("layout", ["unzipped/{split}/{group}/{side}", "{side}/{split}/{group}"])
@pytest.mark.parametrize(("option", "expected"), [(None, "a/0 b/0"), ("train", "c/0")])
def test_splits_below_the_root_are_never_pooled(tmp_path, layout, option, expected):
    for split, group in (("test", "a"), ("test", "b"), ("train", "c")):
        for side, pixels in zip(("blur", "sharp"), make_pair(0, (32, 32)), strict=True):
            folder = layout.format(split=split, group=group, side=side)
            write_image(tmp_path / folder / "0.png", pixels)
    scan = scan_pairs("own", tmp_path, DataOptions(split=option), FileIndex())
    assert list(scan.items) == expected.split()
    assert scan.details["split"] == (option or "test")
