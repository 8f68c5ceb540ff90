"""The paper's tables pick the right cells. `test_whole_study.py` runs them on computed results."""

from tests.helpers.support import study_row
from tests.sql.rows import given, near, planned, primary, rows, stored, usual

L5 = planned("fixed_l5", "fixed_l13", "tensor_l5", "tensor_printed_l5", "random_l5")


def spread(estimates):
    """Gives each row an interval of one unit either side of its mean."""
    return [row | {"ci_low": row["mean"] - 1, "ci_high": row["mean"] + 1} for row in estimates]


def test_table_1():
    conditions = rows(
        "method texture stand_in error_deg psnr_change",
        ("true", "gopro", False, 0, 3),
        ("radon", "gopro", False, 0, 3),
        ("radon", "realblur_r", True, 15, 2),
        ("radon", "realblur_j", True, 16, 0),
        ("radon", "realblur_j", True, 89, -1),
        study="s",
    )
    columns = "label mean_error_deg median_error_deg within_15_deg psnr_change stand_ins"
    inputs = {"calibration_conditions": conditions, "plan": planned("radon", "true")}
    assert given("paper_table_01", columns, **inputs) == [
        ("Fourier–Radon", 30, 15.5, 0.5, 1, "realblur_j, realblur_r"),
        ("True direction", 0, 0, 1, 3, None),
    ]


def ran(*stages, **changes):
    """The stages have run on two images of the set `o'b{x}`, but not on the set `idle`."""
    name = "o'b{x}"
    cells = usual("stage item_id", *((s, i) for s in stages for i in ("a/1", "b/1")), dataset=name)
    sides = [
        (d, *side) for d in (name, "idle") for side in enumerate(["calibration", "validation"])
    ]
    return stored("results", cells) | {
        "studies": [study_row(**changes)],
        "enrolments": primary(
            "stage", *zip(stages), dataset=name, finished=True, analysed_digest="x"
        ),
        "subset_members": rows("dataset group_id split", *sides, study="s"),
    }


def test_table_2_holds_the_settings_and_counts_that_ran():
    inputs = ran("restoration", deconvolution={"iterations": 7}, seeds={"random": [4, 2]})
    table = dict(given("paper_table_02", "item setting", **inputs))
    assert table["Paired images"] == "o'b{x} 2"
    assert table["Iterations"].startswith("T = 7 ")
    assert table["Random control"].startswith("Seeds 4, 2;")
    assert table["Sign flips of group means"] == "o'b{x}: exact, 2^2"
    absent = {"Direction calibration", "Fixed subset", "Feature grid", "Joint oracle", "Odometry"}
    assert not absent & table.keys()


def test_table_2_reports_the_locks_and_a_cap_rule_that_never_held():
    inputs = ran("stopping", "orb_cap") | {
        "locks": rows("method tv_weight multiplier", ("tv_l5", 0.003, 0.5), study="s"),
        "cap_rule": rows("cap stops", (12000, False), (8000, False), study="s"),
    }
    table = dict(given("paper_table_02", "item setting", **inputs))
    assert table["ORB cap sensitivity"] == "nfeatures = 8000, 12000; the stopping rule has not held"
    assert table["RL stopping controls"] == (
        "1 calibration and 1 validation images in disjoint groups; locked tv_l5: λ = 0.003, τ = 0.5"
    )


def test_table_3_marks_the_tiers_that_did_not_run():
    inputs = ran("restoration", "features")
    inputs["enrolments"][0]["finished"] = False
    tests = rows("p_value", (0.1,), (0.2,), study="s")
    table = given("paper_table_03", "status sample uncertainty", family_tests=tests, **inputs)
    assert [row[:2] for row in table[::2]] == [
        ("unfinished", "2 pairs in 2 groups"),
        ("complete", "2 pairs in 2 groups"),
        ("not run", None),
    ]
    assert "for 2 declared contrasts" in table[2][2]
    assert table[1] == ("not run", None, None)


def test_table_4_sets_the_corrected_estimators_beside_the_printed_ones():
    means = {"fixed_l13": 1, "tensor_printed_l13": 2, "tensor_l13": 3, "fallback": 4}
    common = {"stage": "restoration", "metric": "psnr", "baseline": "blur"}
    effects = usual("method mean", *means.items(), **common)
    effects += [effects[2] | {"baseline": "random_l13"}, effects[2] | {"metric": "ssim"}]
    effects += [effects[0] | {"dataset": "screened", "method": "radon_l5"}]
    columns = "estimators fixed structure structure_low structure_high radon confidence"
    assert given("paper_table_04", columns, bootstrap_effects=spread(effects)) == [
        ("as printed", 1, 2, 1, 3, None, None),
        ("corrected", 1, 3, 2, 4, None, 4),
    ]


def test_table_5_turns_lpips_round():
    effects = usual(
        "method baseline metric mean ci_low ci_high median",
        ("tensor_printed_l13", "random_l13", "lpips", -2, -5, 1, -1),
        ("tensor_printed_l13", "random_l13", "psnr", 3, 2, 5, 4),
        ("radon_l13", "tensor_l13", "psnr", 7, None, None, 7),
        ("radon_l13", "tensor_l13", "lpips", 9, 9, 9, 9),
        stage="restoration",
        improved_items=0.75,
    )
    columns = "estimators metric difference difference_low difference_high median improved_items"
    assert given("paper_table_05", columns, bootstrap_effects=effects) == [
        ("as printed", "psnr", 3, 2, 5, 4, 0.75),
        ("as printed", "lpips", 2, -1, 5, 1, 0.75),
        ("corrected", "psnr", 7, None, None, 7, 0.75),
    ]


def test_table_6_takes_the_blurred_inputs_fits_on_the_subset():
    fits = usual(
        "item_id method q_norm success",
        ("a/1", "blur", 0.5, True),
        ("a/2", "blur", 0, False),
        ("outside/1", "blur", 1, True),
        ("a/1", "fixed_l5", 1, True),
        stage="features",
        detector="orb",
    )
    assert given(
        "paper_table_06",
        "n_full n_subset groups_full groups_subset psnr_full psnr_subset ssim_full "
        "orb_q_norm orb_success sift_q_norm",
        datasets=rows("dataset n_items n_groups", ("d", 9, 2)),
        subset_members=primary("item_id", ("a/1",), ("a/2",)),
        subset_audit=primary("metric full_mean subset_mean", ("psnr", 25, 26)),
        feature_fits=fits,
    ) == [(9, 2, 2, 1, 25, 26, None, 0.25, 0.5, None)]


def test_table_7_has_a_column_for_each_length():
    means = [("tensor_l5", 1, 10), ("fixed_l13", 2, 20), ("fixed_l5", 3, 30)]
    effects = usual("method mean median", *means, stage="length", metric="psnr", baseline="blur")
    columns = "label l5 l5_low l5_high l5_median l9 l13"
    assert given("paper_table_07", columns, bootstrap_effects=spread(effects), plan=L5) == [
        ("Fixed", 3, 2, 4, 30, None, 2),
        ("Structure tensor", 1, 0, 2, 10, None, None),
    ]


def test_table_8_contrasts_estimates_with_random_and_random_with_blur():
    effects = primary(
        "method baseline mean",
        ("random_l5", "blur", 1),
        ("radon_printed_l5", "random_l5", 2),
        ("radon_printed_l5", "blur", 9),
        ("tensor_l5", "random_l5", 3),
        metric="sift_q_norm",
    )
    columns = "detector estimators random structure radon radon_low"
    assert given("paper_table_08", columns, feature_components=spread(effects)) == [
        ("sift", "as printed", 1, None, 2, 1),
        ("sift", "corrected", 1, 3, None, None),
    ]


def test_table_9_relates_the_change_to_the_blurred_input():
    means = {"orb_q_norm": -0.125, "orb_keypoints": 40, "orb_inliers": 7, "sift_q_norm": 9}
    effects = primary("metric mean", *means.items(), method="fixed_l5", baseline="blur")
    fits = usual(
        "method q_norm success",
        ("blur", 0.5, True),
        ("fixed_l5", 0.75, True),
        ("fixed_l5", 0, False),
        ("fixed_l13", 0, False),
        stage="features",
        detector="orb",
    )
    assert given(
        "paper_table_09",
        "blur_q_norm q_norm_change relative_change keypoints_change inliers_change_high success",
        feature_components=spread([*effects, effects[0] | {"method": "fixed_l13"}]),
        feature_fits=fits,
        plan=L5,
    ) == [(0.5, -0.125, -0.25, 40, 8, 0.5)]


def test_table_10_counts_images_only_for_seeded_methods():
    transitions = primary(
        "method detector counted success_failure images_lost",
        ("random_l5", "sift", "seed-image", 6, 2),
        ("fixed_l5", "orb", "image", 1, 1),
        ("fixed_l13", "orb", "image", 1, 1),
    )
    effects = primary(
        "metric n_items mean",
        ("sift_q_norm_given_success", 35, -2),
        ("sift_q_norm", 50, 9),
        method="random_l5",
        baseline="blur",
    )
    assert given(
        "paper_table_10",
        "method success_failure images_lost n_items q_norm_change q_norm_change_low",
        geometry_transitions=transitions,
        feature_components=spread(effects),
        plan=L5,
    ) == [("fixed_l5", 1, None, None, None, None), ("random_l5", 6, 2, 35, -2, -3)]


def test_table_11_has_the_feature_label_by_data_set():
    summary = primary(
        "stage pooling method roc_auc",
        ("features", "dataset", "adaptive", 0.1),
        ("features", "dataset", "adaptive_printed", 0.2),
        ("features", "pooled", "adaptive", 0.3),
        ("restoration", "dataset", "adaptive", 0.4),
    )
    inputs = {"confidence_summary": summary, "plan": planned("adaptive", "adaptive_printed")}
    assert given("paper_table_11", "row_order roc_auc", **inputs) == [(1, 0.2), (2, 0.1)]


def test_table_13_holds_validation_images_only():
    own = {"stage": "stopping", "method": "tv_l5"}
    tried = "tv_weight=0.01,multiplier=4"
    means = [("primary", "psnr", -1), ("primary", "orb_inliers", 20), (tried, "orb_q_norm", 9)]
    stops = [("primary", 2), ("primary", 3), (tried, 30)]
    assert given(
        "paper_table_13",
        "tv_weight multiplier median_iterations psnr_change q_norm_change inliers_change_low",
        bootstrap_effects=spread(usual("setting metric mean", *means, baseline="blur", **own)),
        cell_values=usual("setting value", *stops, metric="iterations", **own),
        locks=rows("method tv_weight multiplier", ("tv_l5", 0.01, 4), study="s"),
        plan=planned("tv_l5"),
    ) == [(0.01, 4, 2.5, -1, None, 19)]


PRECISIONS = primary(
    "metric group_mean group_mean_low mde",
    ("envelope_violation", 1, 0.5, None),
    ("laplacian_residual", 3, 2.5, None),
    ("orb_q_norm", -0.01, -0.02, 0.02),
    stage="distortion",
    method="fixed_l5",
    baseline="blur",
)


def test_table_15_correlates_gradients_with_q_norm():
    correlations = primary(
        "distortion metric rho note",
        ("gradient_distortion", "orb_q_norm", None, "not estimable"),
        ("gradient_distortion", "orb_inliers", 0.5, None),
        ("envelope_violation", "orb_q_norm", 0.5, None),
        method="fixed_l5",
    )
    columns = "envelope_change gradient_change laplacian_change_low rho note"
    inputs = {"precisions": PRECISIONS, "correlations": correlations, "plan": L5}
    assert given("paper_table_15", columns, **inputs) == [(1, None, 2.5, None, "not estimable")]


def test_table_16_relates_the_mde_to_the_blurred_input():
    values = [("blur", 0.2), ("blur", 0.3), ("fixed_l5", 1)]
    fits = usual("method q_norm", *values, stage="distortion", detector="orb")
    inputs = {"precisions": PRECISIONS, "feature_fits": fits, "plan": L5}
    found = given("paper_table_16", "q_norm_change q_norm_change_low mde relative_mde", **inputs)
    assert found == near((-0.01, -0.02, 0.02, 0.08))
