"""Stages whose later work depends on results."""

import cv2
import pytest

from tests.helpers.support import compute, make_pair, query, write_image, write_pairs, write_study

pytestmark = pytest.mark.usefixtures("unpublished")

STOPPING = """
only_stages = ["stopping"]
stopping = { tv_weights = [0.001, 0.03], multipliers = [0.5, 50], max_iterations = 8 }
stages.stopping.methods = ["blur", "discrepancy_l5", "tv_l5"]
"""
SIZE = (128, 160)


def run(tmp_path, study):
    data = f"a={tmp_path / 'a'}"
    result = compute(tmp_path / "w", "--study", write_study(tmp_path, study), "--data", data)
    assert result.exit_code == 0
    return tmp_path / "w"


def rewrite(tmp_path, side):
    """Give every image on one side of the split other pixels and another blur."""
    for row in query(tmp_path / "w", "from subset_members where split = $side", side=side):
        _, sharp = make_pair([7, *row["item_id"].encode()], SIZE)
        group, frame = row["item_id"].split("/")
        write_image(tmp_path / "a" / group / "sharp" / f"{frame}.png", sharp)
        write_image(tmp_path / "a" / group / "blur" / f"{frame}.png", cv2.blur(sharp, (1, 5)))


def test_only_calibration_images_can_change_the_locked_settings(tmp_path):
    write_pairs(tmp_path / "a", groups=5, size=SIZE)
    warehouse = run(tmp_path, STOPPING)
    validated = "from effects where setting = 'primary' and metric = 'psnr' order by method"
    locks, effects = query(warehouse, "from locks order by method"), query(warehouse, validated)
    assert [(lock["method"], lock["n_items"]) for lock in locks] == [
        ("discrepancy_l5", 2),
        ("tv_l5", 2),
    ]
    assert [row["n_groups"] for row in effects] == [4, 4]

    rewrite(tmp_path, "validation")
    run(tmp_path, STOPPING)
    assert query(warehouse, "from locks order by method") == locks
    assert query(warehouse, validated) != effects

    rewrite(tmp_path, "calibration")
    run(tmp_path, STOPPING)
    assert query(warehouse, "from locks order by method") != locks


def test_validation_runs_with_the_locked_settings(tmp_path):
    write_pairs(tmp_path / "a", groups=3, size=SIZE)
    warehouse = run(tmp_path, STOPPING)
    [lock] = query(warehouse, "from locks where method = 'tv_l5'")
    only = STOPPING.replace("[0.001, 0.03]", f"[{lock['tv_weight']}]")
    only = only.replace("[0.5, 50]", f"[{lock['multiplier']}]")
    assert (
        compute(
            tmp_path / "v", "--study", write_study(tmp_path, only), "--data", f"a={tmp_path / 'a'}"
        ).exit_code
        == 0
    )
    sql = "select key from plan where method = 'tv_l5' and follow_up order by key"
    assert query(warehouse, sql) == query(tmp_path / "v", sql) != []


def test_one_group_cannot_be_split_and_locks_nothing(tmp_path):
    write_pairs(tmp_path / "a", groups=1, size=SIZE)
    warehouse = run(tmp_path, STOPPING)
    assert query(warehouse, "from locks") == query(warehouse, "from measurements") == []


def sweep(tmp_path, rule):
    study = f"""
        only_stages = ["orb_cap"]
        orb_cap = {{ caps = [50, 100], step = 400, limit = 8000, {rule} }}
        stages.orb_cap.methods = ["blur", "fixed_l5"]
    """
    write_pairs(tmp_path / "a", frames=1, size=(360, 400))
    return query(run(tmp_path, study), "from cap_rule order by cap")


def test_the_cap_rises_until_it_is_rarely_reached(tmp_path):
    rows = sweep(tmp_path, "max_change = 0")
    assert len(rows) > 2
    assert [row["cap"] for row in rows[1:]] == list(range(100, rows[-1]["cap"] + 1, 400))
    assert [row["stops"] for row in rows] == [False] * (len(rows) - 1) + [True]
    assert rows[-1]["max_saturation"] <= 0.05 < rows[-2]["max_saturation"]


def test_the_cap_stays_where_the_rule_holds_at_once(tmp_path):
    assert [row["cap"] for row in sweep(tmp_path, "max_saturation = 1")] == [50, 100]


def test_the_calibration_has_168_conditions_and_finds_the_convention(tmp_path):
    write_pairs(tmp_path / "a", groups=1, frames=1)
    warehouse = run(tmp_path, 'only_stages = ["calibration"]\npixels.crop_px = 128')
    rows = query(warehouse, "from effects where metric = 'psnr'")
    gain = {row["method"]: row["mean"] for row in rows}
    assert {(row["n_items"], row["ci_low"]) for row in rows} == {(168, None)}
    assert gain["true"] > gain["tensor"] > gain["tensor_printed"] > gain["radon_plus90"]
    assert sum(row["stand_in"] for row in query(warehouse, "from calibration_textures")) == 3
