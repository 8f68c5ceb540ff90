"""New software and new stages never cost a result that cannot be computed again."""

import shutil

import cv2
import pytest

from dbcli.compute.engine import scopes
from tests.helpers.support import (
    QUICK,
    cli,
    compute,
    make_pair,
    query,
    values,
    write_image,
    write_pairs,
    write_study,
)

UPGRADES = {"opencv": (cv2, "__version__", "9.9.9"), "ours": (scopes, "ALGORITHM_VERSION", 99)}
each_upgrade = pytest.mark.parametrize("upgrade", UPGRADES.values(), ids=UPGRADES)


@pytest.fixture
def home(tmp_path, unpublished, monkeypatch):
    """A warehouse `w` with a folder of outputs, a function, and a copy of the folder's method."""
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    monkeypatch.chdir(tmp_path)
    write_pairs(tmp_path / "a", frames=1)
    for name in ("ours", "junk"):
        for group in range(3):
            write_image(
                tmp_path / name / f"g{group}-0.png", make_pair([0, group, 0])[1] - len(name)
            )
    (tmp_path / "dim.py").write_text("def restore(image):\n    return image * 0.9\n")
    methods = ("--method=ours=ours", "--method=junk=junk", "--method=dim=dim.py:restore")
    assert compute("w", "--study", write_study(tmp_path), "--data=a=a", *methods).exit_code == 0
    return tmp_path


def without(method, views):
    return [[row for row in rows if row["method"] != method] for rows in views]


@each_upgrade
def test_forgetting_one_method_after_an_upgrade_keeps_the_others(upgrade, home, monkeypatch):
    before = values("w")
    monkeypatch.setattr(*upgrade)
    assert cli("forget", "--warehouse", "w", "--method", "junk").exit_code == 0
    assert values("w") == without("junk", before)
    assert not query("w", "from pending")


@each_upgrade
@pytest.mark.parametrize("lost", ["ours/g1-0.png", "a/g0/sharp/0.png", "dim.py"])
def test_a_stage_that_cannot_be_computed_again_keeps_its_results(upgrade, lost, home, monkeypatch):
    before, keys = values("w"), query("w", "select key from plan order by all")
    (home / lost).rename(home / "elsewhere")
    monkeypatch.setattr(*upgrade)
    held = compute("w")
    assert (held.exit_code, "are kept and none can be added" in held.stderr) == (0, True)
    refused = compute("w", "--study=quick", "--method=new=junk")
    assert (refused.exit_code, "none can be added" in refused.stderr) == (2, True)
    assert (values("w"), query("w", "select key from plan order by all")) == (before, keys)
    assert all(row["finished"] for row in query("w", "from progress"))

    (home / "elsewhere").rename(home / lost)
    assert "computed again" in compute("w").stderr
    assert values("w") == before
    assert not [key for key in query("w", "select key from plan") if key in keys]


def test_a_study_gains_a_stage_and_a_measure_for_the_methods_that_still_have_files(home):
    before = values("w")
    shutil.move(home / "ours", home / "away")
    grown = QUICK.replace('["restoration"]', '["restoration", "rgb"]')
    grown = grown.replace('"estimates"', '"estimates", "interior"')
    study = write_study(home, grown + '[stages.rgb]\nmethods = ["blur"]')
    done = compute("w", "--study", study)
    assert done.exit_code == 0, done.stderr
    assert "since the files of ours are gone: interior of ours." in done.stderr
    for old, new in zip(before, values("w"), strict=True):
        assert [row for row in old if row not in new] == []
    measured = "select distinct method from measurements where metric = 'psnr_rgb' order by all"
    assert [row["method"] for row in query("w", measured)] == ["blur", "dim", "junk"]
    checked = cli("check", "--warehouse", "w")
    assert (checked.exit_code, "NOTE note_left_out" in checked.stdout) == (0, True)
    assert "Nothing to compute" in compute("w").stdout

    shutil.move(home / "away", home / "ours")
    assert compute("w").exit_code == 0
    assert (len(query("w", measured)), query("w", "from left_out")) == (4, [])


def test_losing_a_measure_still_needs_replace(home):
    study = write_study(home, QUICK.replace('"ssim", ', ""))
    assert "stages.restoration.measures" in compute("w", "--study", study).stderr
