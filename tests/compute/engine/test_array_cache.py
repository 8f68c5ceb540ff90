import os
import shutil

import numpy as np
import pytest

from dbcli.compute.engine import array_cache
from dbcli.compute.engine.array_cache import ArrayCache, CacheFolder
from dbcli.compute.engine.schedule import Schedule
from dbcli.compute.matchers.sift import Sift
from dbcli.compute.measures import frame_pairs
from dbcli.ingest.images import ImageFile
from tests.helpers import cheats
from tests.helpers.support import compute, make_pair, query, write_image, write_study

ARRAYS = [np.float32([[1, np.nan]]), np.empty((0, 0), np.uint8), np.arange(9000.0)]


def test_a_damaged_file_is_never_believed(tmp_path):
    cache = CacheFolder(tmp_path).for_task()
    cache("x", lambda: ARRAYS)
    np.testing.assert_equal(cache("x", pytest.fail), ARRAYS)
    assert cache("nothing", list) == cache("nothing", pytest.fail) == []
    path = max((tmp_path / "cache").iterdir(), key=os.path.getsize)
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for place in [*range(40), *rng.integers(len(whole), size=100)]:
        for damaged in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :],
        ):
            path.write_bytes(damaged)
            np.testing.assert_equal(cache("x", lambda: ARRAYS), ARRAYS)


def test_a_dry_run_reads_the_folder_and_leaves_it_as_it_is(tmp_path):
    CacheFolder(tmp_path).for_task()("x", lambda: ARRAYS)
    [path] = (tmp_path / "cache").iterdir()
    os.utime(path, (1, 1))
    cache = CacheFolder(tmp_path).for_reading()
    np.testing.assert_equal([cache("x", pytest.fail), cache("y", lambda: ARRAYS)], [ARRAYS] * 2)
    assert [each.stat().st_mtime for each in path.parent.iterdir()] == [1]


def test_a_worker_that_cannot_reach_the_folder_does_without(tmp_path):
    assert ArrayCache(tmp_path / "elsewhere/cache", True)("x", lambda: ARRAYS) is ARRAYS
    assert not list(tmp_path.iterdir())


def test_a_set_that_is_too_large_still_finds_most_of_what_fits(tmp_path, monkeypatch):
    monkeypatch.setattr(array_cache, "MOST_BYTES", 100_000)
    misses = []
    for _ in range(3):
        folder, made = CacheFolder(tmp_path), []
        for n in range(40):
            cache = folder.for_task()
            cache(
                n, lambda made=made, n=n: made.append(n) or [np.random.default_rng(n).random(600)]
            )
            folder.written += cache.written
        misses.append(len(made))
        assert 100_000 < sum(map(os.path.getsize, (tmp_path / "cache").iterdir())) < 106_000
    assert misses[0] == 40
    assert max(misses[1:]) <= 25


def test_one_more_method_extracts_only_its_own_keypoints(tmp_path, monkeypatch, unanalysed):
    pairs = {}
    for group in range(6):
        whole = make_pair(group, (120, 180))
        for n in range(2):
            pair = pairs[f"g{group}/{n}"] = [each[:, 20 * n : 20 * n + 160] for each in whole]
            for side, pixels in zip(("blur", "sharp"), pair, strict=True):
                write_image(tmp_path / f"a/g{group}/{side}/{n}.png", pixels)
    [folder] = cheats.write_outputs(tmp_path, pairs, ours=cheats.good).values()
    study = write_study(tmp_path, 'extends = "screen"\nonly_stages = ["features", "two_view"]')
    monkeypatch.setattr(Schedule, "plan_follow_ups", lambda *_, **__: False)  # No pictures.
    calls = []
    for owner, name in ((Sift, "detect"), (frame_pairs, "true_motion")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, n=name, f=real: calls.append(n) or f(*a))

    def run(warehouse, *arguments):
        calls.clear()
        assert compute(tmp_path / warehouse, "--study", study, *arguments).exit_code == 0
        return calls.count("detect"), calls.count("true_motion")

    # The input, the reference, the placebo, sharpen and radon_l5, for both stages together.
    assert run("w", f"--data=a={tmp_path / 'a'}") == (5 * 12, 6)
    shutil.copytree(tmp_path / "w", tmp_path / "bare", ignore=shutil.ignore_patterns("cache"))
    monkeypatch.setattr("dbcli.compute.pipeline.audit", lambda *_: None)
    read = ImageFile.read
    monkeypatch.setattr(ImageFile, "read", lambda f, r: calls.append(f.path.parent.name) or read(f))
    assert run("w", f"--method=ours={folder}") == (12, 0)
    assert (calls.count("sharp"), calls.count("blur")) == (12, 12)  # Each is decoded once.
    assert run("bare", f"--method=ours={folder}") == (24, 6)
    sql = "from measurements where method = 'ours' order by all"
    assert query(tmp_path / "w", sql) == query(tmp_path / "bare", sql)
