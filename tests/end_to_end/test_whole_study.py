"""Every still-image view on one computed warehouse: a changed study on users' own data sets."""

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import dbcli
from dbcli.stats.bootstrap import cluster_intervals
from dbcli.warehouse.relations import relations
from tests.helpers.support import compute, write_image, write_pairs, write_study

STUDY = """
only_stages = [
    "calibration", "restoration", "boundary", "length", "wiener", "rgb", "oracle", "features",
    "orb_cap", "stopping", "distortion",
]
seeds = { random = [1, 2], placebo = [1] }
pixels = { crop_px = 96 }
radon = { max_side_px = 48 }
calibration = { lengths_px = [7], angles_deg = [45], noise_sigmas = [0] }
oracle = { lengths_px = [5, 13], angle_step_deg = 90 }
orb_cap = { caps = [20, 2000] }
stopping = { tv_weights = [0.01], multipliers = [4], max_iterations = 3 }
features = { grid = { models = ["affine"], ratios = [0.8], thresholds_px = [2] } }
[stages]
boundary = { methods = ["blur", "fixed_l13"], contrasts = [] }
length = { methods = ["blur", "fixed_l5", "fixed_l7"] }
rgb = { methods = ["blur", "fixed_l13"] }
oracle = { methods = ["blur"] }
orb_cap = { methods = ["blur", "fixed_l5"] }
distortion = { methods = ["blur", "fixed_l5"], bootstrap = { seed = 2, replicates = 200 } }
[stages.restoration]
methods = ["blur", "tensor_l13", "random_l13", "adaptive"]
contrasts = [["tensor_l13", "random_l13"]]
[stages.features]
methods = ["blur", "tensor_printed_l5", "random_l5", "adaptive"]
contrasts = [["tensor_printed_l5", "random_l5"]]
"""

VIEWS = [name for name, each in relations().items() if each.folder in ("paper", "supplement")]
#: These need sequences or a user's method.
ELSEWHERE = ("odometry_", "learned_", "user_", "paper_table_12", "paper_table_14")


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole_study")
    for group in ("a", "b"):
        for side in ("blur", "sharp"):
            write_image(folder / "black" / group / side / "0.png", np.zeros((96, 96, 3), np.uint8))
    mine = write_pairs(folder / "mine", groups=5, frames=2, size=(144, 160))
    lone = write_pairs(folder / "lone", groups=1, frames=2, size=(144, 160), seed=1)
    awkward = ("--data", f"lone={lone}", "--data", f"black={folder / 'black'}")
    study = ("--study", write_study(folder, STUDY))
    for more in (("--data", f"mine={mine}"), (*awkward, "--stage", "distortion")):
        result = compute(folder / "w", *study, *more)
        assert result.exit_code == 0, result.output
    return folder / "w"


@pytest.fixture(scope="module")
def db(warehouse):
    with dbcli.connect(warehouse) as connection:
        yield connection


def test_every_relation_and_column_has_a_comment(db):
    uncommented = db.sql("""
        select view_name from duckdb_views() where not internal and coalesce(comment, '') = ''
        union all
        select function_name from duckdb_functions()
        where not internal and coalesce(comment, '') = ''
        union all
        select table_name || '.' || column_name from duckdb_columns()
        where not internal and coalesce(comment, '') = ''
    """)
    assert uncommented.fetchall() == []


@pytest.mark.parametrize("view", [view for view in VIEWS if not view.startswith(ELSEWHERE)])
def test_the_view_has_rows_and_no_nan(db, view):
    table = db.sql(f"from {view}").to_arrow_table()
    assert len(table)
    for column in table.columns:
        if pa.types.is_floating(column.type):
            assert np.isfinite(column.drop_null().to_numpy()).all()
    if view.startswith("paper_table"):
        assert table.column_names[:2] == ["study", "row_order"]
        assert sorted(table["row_order"].to_pylist()) == list(range(1, len(table) + 1))


CONTRAST = "dataset = 'mine' and method = 'random_l5' and baseline = 'blur' and setting = 'primary'"
CONTRAST += " and metric = 'psnr'"


def test_the_macro_gives_the_bulk_interval(db):
    bulk = db.sql(
        f"select n_items, n_groups, mean, ci_low, ci_high from bootstrap_effects where {CONTRAST}"
    )
    ad_hoc = db.sql(f"""
        with mine as (select group_id, difference as value from item_effects where {CONTRAST})
        from cluster_interval('mine', draw_seed := 20260714)
    """)
    assert ad_hoc.fetchall() == [pytest.approx(row, abs=1e-12) for row in bulk.fetchall()]


def test_the_macro_on_a_filtered_query_gives_the_bulk_interval_of_what_is_left(db):
    kept = f"""
        select group_id, difference as value from item_effects
        where {CONTRAST} and group_id != 'g1' and item_id != 'g3/0'
    """
    groups = db.sql(
        f"select sum(value), count(*) from ({kept}) group by group_id order by group_id"
    )
    totals, sizes = np.array(groups.fetchall()).T[:, None]
    [ends] = cluster_intervals(totals, sizes, seed=20260711, replicates=10_000)
    [found] = db.sql(f"with kept as ({kept}) from cluster_interval('kept')").fetchall()
    assert found == pytest.approx((7, 4, totals.sum() / 7, *ends), abs=1e-12)


def changes(db, stage, method, metric):
    """Straight from the measurements of `mine`, in the order of its images."""
    sql = """
        select value from measurements
        where dataset = 'mine' and setting = 'primary' and stage = ? and method = ? and metric = ?
        order by item_id
    """
    own, blur = (np.ravel(db.execute(sql, [stage, m, metric]).fetchall()) for m in (method, "blur"))
    return own - blur


def cells(db, view, columns):
    return db.sql(f"select {columns} from {view} where dataset = 'mine'").fetchall()


def test_tables_15_and_16_agree_with_the_libraries(db):
    q_norm = changes(db, "distortion", "fixed_l5", "orb_q_norm")
    rho = stats.spearmanr(changes(db, "distortion", "fixed_l5", "gradient_distortion"), q_norm)
    assert cells(db, "paper_table_15", "rho") == [(pytest.approx(rho.statistic),)]
    ends = stats.ttest_1samp(q_norm.reshape(5, 2).mean(axis=1), 0).confidence_interval()
    assert cells(db, "paper_table_16", "q_norm_change_low, q_norm_change_high") == [
        pytest.approx(tuple(ends))
    ]


def test_what_cannot_be_estimated_is_null_with_a_reason(db):
    found = db.sql(
        "select dataset, mde, note from paper_table_16 where note is not null order by 1"
    )
    assert [(name, mde, note.split(":")[0]) for name, mde, note in found.fetchall()] == [
        ("black", None, "zero variance"),
        ("lone", None, "one group"),
    ]
