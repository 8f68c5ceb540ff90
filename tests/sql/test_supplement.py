import pytest

from tests.helpers.support import study_row
from tests.sql.rows import given, near, planned, primary, rows, usual

STUDIES = [study_row()]


def test_calibration_errors_are_axial():
    cells = usual(
        "item_id method metric value",
        ("gopro/l7_a-75.0_n0.01", "blur", "psnr", 20),
        ("gopro/l7_a-75.0_n0.01", "radon", "psnr", 22),
        ("gopro/l7_a-75.0_n0.01", "radon", "angle_deg", 85),
        ("procedural/l13_a15.0_n1e-05", "radon", "angle_deg", -15),
        stage="calibration",
    )
    textures = rows("texture stand_in", ("gopro", True), ("procedural", False), study="s")
    columns = "stand_in length_px true_angle_deg noise_sigma error_deg psnr_change"
    found = given(
        "calibration_conditions", columns, cell_values=cells, calibration_textures=textures
    )
    assert found == [(True, 7, -75, 0.01, 20, 2), (False, 13, 15, 1e-5, 30, None)]


SCORES = primary(
    "item_id confidence change gain",
    ("a/1", 0.5, 4, True),
    ("a/2", 0.085, -1, False),
    ("b/1", 0.08, 2, True),
    ("b/2", 0.0, -3, False),
    stage="features",
    method="adaptive",
    metric="orb_q_norm",
)


def test_confidence_curves_accept_at_the_threshold_and_include_the_studys_own():
    studies = [study_row(deconvolution={"confidence_threshold": 0.085})]
    columns = "threshold operating acceptance_rate gated_change accepted_change"
    columns += " false_accepts false_rejects"
    found = given("confidence_curves", columns, confidence_scores=SCORES, studies=studies)
    curve = {row[0]: row[1:] for row in found}
    assert len(found) == 102
    assert curve[0] == (False, 1, 0.5, 0.5, 2, 0)
    assert curve[0.08] == (False, 0.75, 1.25, 5 / 3, 1, 0)
    assert curve[0.085] == (True, 0.5, 0.75, 1.5, 1, 1)
    assert curve[1] == (False, 0, 0, None, 0, 2)


def test_the_confidence_summary_adds_a_data_sets_decisions_and_drops_forgotten_stages():
    rankings = primary(
        "stage pooling dataset roc_auc",
        ("features", "dataset", "d", 0.75),
        ("features", "pooled", None, 0.5),
        ("restoration", "pooled", None, 0.1),
        method="adaptive",
        metric="orb_q_norm",
    )
    assert given(
        "confidence_summary",
        "pooling roc_auc threshold n_accepted false_accepts",
        confidence_rankings=rankings,
        confidence_scores=SCORES,
        studies=STUDIES,
        enrolments=primary("stage", ("features",)),
    ) == [("dataset", 0.75, 0.08, 3, 1), ("pooled", 0.5, None, None, None)]


@pytest.mark.parametrize(
    ("view", "stage", "metric", "setting", "column", "values"),
    [
        (
            "boundary_sensitivity",
            "boundary",
            "psnr",
            "boundary=zero",
            "boundary",
            ["reflect", "zero"],
        ),
        ("wiener_sensitivity", "wiener", "psnr", "balance=0.1", "balance", [0.015, 0.1]),
        ("edge_agreement", "features", "edge_f1", "tolerance_px=3", "tolerance_px", [2, 3]),
    ],
)
def test_a_sweep_names_its_primary_value(view, stage, metric, setting, column, values):
    effects = usual(
        "stage setting mean",
        (stage, "primary", 1),
        (stage, setting, 2),
        (stage, f"boundary=zero,{setting}", 3),
        ("rgb", "primary", 4),
        metric=metric,
        baseline="blur",
    )
    found = given(view, f"{column} mean", bootstrap_effects=effects, studies=STUDIES)
    assert found == list(zip(values, [1, 2], strict=True))


def test_summaries_keep_their_own_stage_and_the_primary_setting():
    effects = usual(
        "stage setting metric improved_items mean",
        ("restoration", "primary", "lpips", 0.5, 1),
        ("restoration", "primary", "restore_ms", 0.5, 2),
        ("restoration", "primary", "length_px", None, 3),
        ("restoration", "boundary=zero", "psnr", 0.5, 4),
        ("rgb", "primary", "psnr_rgb", 0.5, 5),
        ("features", "primary", "sift_inlier_ratio", 0.5, 6),
        ("features", "primary", "psnr", 0.5, 7),
    )
    assert given("restoration_summary", "mean", bootstrap_effects=effects) == [(1,)]
    assert given("rgb_sensitivity", "mean", bootstrap_effects=effects) == [(5,)]
    assert given("feature_components", "mean", bootstrap_effects=effects) == [(6,)]


def test_oracles_are_labelled_as_assisted_and_their_candidates_left_out():
    effects = usual(
        "method baseline setting",
        ("fixed_l13", "blur", "primary"),
        ("fixed_l13", "oracle_angle", "primary"),
        ("oracle_candidate", "blur", "length_px=5,angle_deg=0"),
        ("oracle_joint", "blur", "primary"),
        stage="oracle",
        metric="psnr",
    )
    assert given("oracle_summary", "reference_assisted", bootstrap_effects=effects) == [
        (False,),
        (True,),
        (True,),
    ]


@pytest.mark.parametrize(("metric", "exceeded"), [("psnr", 1), ("lpips", 2)])
def test_a_direction_source_is_set_against_each_seed_of_its_own_length(metric, exceeded):
    values = [
        ("tensor_l13", None, 1),
        ("tensor_l13", None, 3),
        *(("random_l13", seed, mean) for seed, mean in enumerate([1, 2, 3, 6])),
        ("random_l5", 1, -9),
    ]
    common = {"stage": "restoration", "baseline": "blur", "metric": metric}
    assert given(
        "seeds_exceeded",
        "method baseline mean n_seeds n_exceeded seed_mean seed_sd",
        paired_differences=usual("method seed difference", *values, **common),
        plan=planned("tensor_l13", "random_l13", "random_l5"),
    ) == near(("tensor_l13", "random_l13", 2, 4, exceeded, 3, (14 / 3) ** 0.5))


def test_group_tests_weigh_groups_equally():
    contrast = {"stage": "restoration", "metric": "lpips", "method": "m", "baseline": "blur"}
    groups = usual("group_id n_items mean", ("a", 100, -1), ("b", 1, -2), ("c", 1, 9), **contrast)
    assert given(
        "group_tests",
        "n_groups n_improved group_mean p_value loo_low loo_high",
        group_effects=[*groups, groups[0] | {"metric": "ssim"}, groups[0] | {"stage": "features"}],
        intervals=usual("p_value loo_low loo_high", (1, -1.5, 4), **contrast),
    ) == [(3, 2, 2, 1, -1.5, 4)]


def test_the_subset_audit_standardises_by_both_deviations():
    blur = {"stage": "restoration", "method": "blur"}
    cells = [
        *usual("item_id value", ("a/1", 1), ("a/2", 3), ("b/1", 5), metric="psnr", **blur),
        *usual("item_id value", ("a/1", 1), ("a/2", 1), ("b/1", 1), metric="ssim", **blur),
    ]
    assert given(
        "subset_audit",
        "n_full n_subset full_mean subset_mean full_sd standardised_difference",
        cell_values=cells,
        subset_members=primary("item_id", ("a/2",), ("b/1",)),
        studies=STUDIES,
    ) == near((3, 2, 3, 4, 2, 1 / 3**0.5), (3, 2, 1, 1, 0, None))


def test_transitions_count_seed_image_pairs_and_images():
    fits = usual(
        "item_id method seed success",
        ("a/1", "blur", None, True),
        ("b/1", "blur", None, False),
        ("a/1", "fixed", None, True),
        ("b/1", "fixed", None, False),
        ("c/1", "fixed", None, True),
        *(("a/1", "random", seed, seed == 0) for seed in range(3)),
        *(("b/1", "random", seed, True) for seed in range(3)),
        stage="features",
        detector="sift",
    )
    columns = "counted success_success success_failure failure_success failure_failure"
    assert given(
        "geometry_transitions", f"{columns} images_lost images_rescued", feature_fits=fits
    ) == [
        ("image", 1, 0, 0, 1, 0, 0),
        ("seed-image", 1, 2, 3, 0, 1, 1),
    ]


GRID = usual(
    "setting mean",
    ("primary", 1),
    ("model=affine,ratio=0.7,threshold_px=5", -2),
    ("model=affine,ratio=0.8,threshold_px=2", 7),
    ("boundary=zero", 99),
    stage="features",
    baseline="blur",
    metric="sift_q_norm",
)


def test_the_grid_includes_the_primary_setting():
    inputs = {"bootstrap_effects": GRID, "studies": STUDIES}
    assert given("grid_cells", "detector is_primary model ratio threshold_px mean", **inputs) == [
        ("sift", False, "affine", 0.7, 5, -2),
        ("sift", False, "affine", 0.8, 2, 7),
        ("sift", True, "homography", 0.75, 3, 1),
    ]
    assert given("grid_ranges", "n_settings minimum median maximum", **inputs) == [(3, -2, 1, 7)]


def test_a_study_without_the_grid_has_no_cells():
    studies = [study_row(stages={"features": {"measures": ["matches"]}})]
    assert given("grid_cells", "mean", bootstrap_effects=GRID[:1], studies=studies) == []


def test_the_denominator_is_capped_only_where_both_sides_are():
    counts = [(10, 10), (9, 10), (10, 9), (3, 11)]
    fits = usual("keypoints reference_keypoints", *counts, stage="features", cap=10)
    columns = "reference_saturation candidate_saturation denominator_saturation"
    assert given("cap_saturation", columns, feature_fits=fits) == [(0.75, 0.5, 0.25)]


def test_the_cap_sweep_gives_each_setting_its_cap():
    common = {"stage": "orb_cap", "method": "m", "baseline": "blur", "metric": "orb_inliers"}
    assert given(
        "cap_sweep",
        "cap candidate_saturation mean",
        bootstrap_effects=usual("setting mean", ("primary", 5), ("cap=4000", 8), **common),
        cap_cells=usual(
            "setting cap candidate_saturation",
            ("primary", 2000, 1),
            ("cap=4000", 4000, 0),
            method="m",
        ),
    ) == [(2000, 1, 5), (4000, 0, 8)]


@pytest.mark.parametrize(
    ("saturation", "stops", "finished", "outcome"),
    [
        (0.05, True, True, "stopped: the cap is rarely reached"),
        (0.5, True, True, "stopped: the effects have settled"),
        (0.5, False, True, "gave up at the limit: the rule never held"),
        (0.5, False, False, "unfinished"),
    ],
)
def test_the_sweep_says_why_it_ended(saturation, stops, finished, outcome):
    rule = rows("cap max_saturation stops", (1, 1, False), (2, saturation, stops), study="s")
    enrolments = primary("stage finished", ("orb_cap", finished))
    found = given("cap_stops", "outcome", cap_rule=rule, studies=STUDIES, enrolments=enrolments)
    assert found == [("went on",), (outcome,)]


def test_the_family_shows_each_detectors_own_effect():
    contrast = {"method": "m", "baseline": "b"}
    assert given(
        "bh_family",
        "detector mean significant",
        family_tests=primary("detector q_value", ("orb", 0.04), ("sift", 0.06), **contrast),
        feature_components=primary(
            "metric mean", ("orb_q_norm", 1), ("sift_q_norm", 2), ("orb_inliers", 3), **contrast
        ),
        studies=STUDIES,
    ) == [("orb", 1, True), ("sift", 2, False)]
