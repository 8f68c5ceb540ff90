import numpy as np
import pytest
from hypothesis import given as given_any
from hypothesis import settings, strategies
from scipy.stats import false_discovery_control

from tests.helpers.support import study_row
from tests.sql.rows import given, near, primary, rows, stored, usual


def test_the_oracles_take_the_best_psnr_and_break_ties_by_length_then_angle():
    candidates = [(5, 10, 30), (13, 0, 29), (13, -20, 29), (13, 40, 28), (9, -80, 30)]
    cells = usual(
        "setting value",
        *((f"length_px={length},angle_deg={angle}", psnr) for length, angle, psnr in candidates),
        stage="oracle",
        method="oracle_candidate",
        item_id="g/1",
    )
    inputs = stored("facts", cells, "value") | {"studies": [study_row()]}
    assert given("oracle_choices", "method length_px angle_deg psnr n_candidates", **inputs) == [
        ("oracle_angle", 13, -20, 29, 3),
        ("oracle_joint", 5, 10, 30, 5),
    ]


def test_cap_cells_pair_each_cap_with_its_own_blurred_input():
    fits = usual(
        "item_id method cap keypoints reference_keypoints q_norm",
        ("g/1", "blur", 10, 10, 10, 0.5),
        ("g/2", "blur", 10, 4, 9, 0.25),
        ("g/1", "m", 10, 10, 10, 0.75),
        ("g/2", "m", 10, 11, 9, 0.25),
        ("g/1", "blur", 20, 12, 20, 1.0),
        ("g/1", "m", 20, 19, 20, 0.5),
        ("g/2", "m", 20, 20, 20, 9.0),
        stage="orb_cap",
    )
    columns = "method cap n_items reference_saturation candidate_saturation q_norm_change"
    assert given("cap_cells", columns, feature_fits=fits) == [
        ("blur", 10, 2, 0.5, 0.5, 0),
        ("blur", 20, 1, 1, 0, 0),
        ("m", 10, 2, 0.5, 1, 0.125),
        ("m", 20, 1, 1, 0, -0.5),
    ]


@pytest.mark.parametrize(
    ("last", "stops"),
    [
        ((0.05, 0.05, 0.5), True),
        ((0.05, 0.06, 0.5), False),
        ((0.06, 0.05, 0.5), False),
        ((1, 1, 0.006), True),
        ((1, 1, 0.008), False),
        ((1, 1, -0.001), False),
    ],
)
def test_the_cap_rule_needs_rare_saturation_or_settled_effects_in_every_cell(last, stops):
    cells = primary(
        "dataset cap reference_saturation candidate_saturation q_norm_change",
        ("calm", 4000, 0, 0, 0.1),
        ("calm", 8000, 0, 0, 0.1),
        ("busy", 4000, 0, 0, 0.002),
        ("busy", 8000, *last),
        method="m",
    )
    found = given("cap_rule", "cap stops", cap_cells=cells, studies=[study_row()])
    assert found == [(4000, False), (8000, stops)]


def candidate(weight, tau, q_norm, psnr=0.0, **common):
    setting = f"tv_weight={weight},multiplier={tau}"
    own = {"stage": "stopping", "method": "tv", "baseline": "blur", "n_items": 1} | common
    return usual("metric mean", ("orb_q_norm", q_norm), ("psnr", psnr), setting=setting, **own)


def test_stopping_candidates_balance_groups_and_data_sets_and_ignore_validation():
    groups = [
        *candidate(0.01, 1, 0.5, group_id="a", n_items=5),
        *candidate(0.01, 1, 0.0, group_id="b"),
        *candidate(0.01, 1, -1.0, psnr=2, dataset="e"),
        *(row | {"setting": "primary"} for row in candidate(0, 0, 9.0)),
    ]
    columns = "tv_weight multiplier q_norm_change psnr_change n_items place"
    assert given("stopping_candidates", columns, group_effects=groups) == [
        (0.01, 1, -0.375, 1, 7, 1)
    ]


def test_stopping_ties_go_to_psnr_then_to_the_smaller_settings():
    groups = [
        *candidate(0.001, 1, 0.1 + 0.2, psnr=-1),
        *candidate(0.001, 2, 0.3),
        *candidate(0.001, 4, 0.3),
        *candidate(0.01, 1, 0.3),
        *candidate(0.01, 2, 0.4, psnr=-9),
    ]
    assert given("stopping_candidates", "place", group_effects=groups) == [
        (5,),
        (2,),
        (3,),
        (4,),
        (1,),
    ]


MEMBER = {"stage": "features", "method": "radon_printed_l5", "baseline": "random_l5"}


def family(p_values, **inputs):
    members = usual("dataset p_value", *((f"d{i:02}", p) for i, p in enumerate(p_values)), **MEMBER)
    members = [member | {"metric": "orb_q_norm"} for member in members]
    others = [{"method": "radon_l5"}, {"baseline": "blur"}, {"metric": "psnr"}, {"setting": "x=1"}]
    intervals = members + [members[0] | other for other in others]
    return given("family_tests", "q_value", intervals=intervals, studies=[study_row()], **inputs)


def test_benjamini_hochberg_by_hand():
    assert family([0.04, 0.01, 0.03, 0.5]) == near((0.16 / 3,), (0.04,), (0.16 / 3,), (0.5,))


@settings(max_examples=15)
@given_any(strategies.lists(strategies.integers(1, 20), min_size=1, max_size=12))
def test_benjamini_hochberg_agrees_with_scipy_ties_included(twentieths):
    p = np.array(twentieths) / 20
    np.testing.assert_allclose(np.ravel(family(p.tolist())), false_discovery_control(p))


def test_an_incomplete_family_is_not_adjusted():
    enrolments = primary("stage analysed_digest", ("features", None))
    assert family([0.01, 0.02], enrolments=enrolments) == [(None,), (None,)]


def test_confidence_labels_follow_each_metrics_direction_and_stage():
    cells = usual(
        "stage method metric value",
        ("restoration", "blur", "psnr", 20),
        ("restoration", "blur", "lpips", 0.5),
        ("restoration", "adaptive", "confidence", 0.25),
        ("restoration", "adaptive", "psnr", 20),
        ("restoration", "adaptive", "lpips", 0.25),
        ("restoration", "fallback", "confidence", 0.25),
        ("restoration", "fallback", "psnr", 21),
        ("features", "blur", "psnr", 20),
        ("features", "blur", "orb_q_norm", 0.5),
        ("features", "adaptive_printed", "confidence", 0.75),
        ("features", "adaptive_printed", "psnr", 21),
        ("features", "adaptive_printed", "orb_q_norm", 1),
        item_id="g/1",
    )
    assert given("confidence_scores", "metric confidence change gain", cell_values=cells) == [
        ("orb_q_norm", 0.75, 0.5, True),
        ("lpips", 0.25, -0.25, True),
        ("psnr", 0.25, 0, False),
    ]


def test_only_images_with_both_changes_are_correlated():
    items = usual(
        "item_id metric difference",
        ("b/1", "gradient_distortion", 2),
        ("b/1", "orb_q_norm", 20),
        ("a/1", "gradient_distortion", 1),
        ("a/1", "orb_q_norm", 10),
        ("flat/1", "orb_q_norm", 30),
        stage="distortion",
        baseline="blur",
    )
    columns = "distortion metric group_ids distortions feature_changes"
    assert given("distortion_change_lists", columns, item_effects=items) == [
        ("gradient_distortion", "orb_q_norm", ["a", "b"], [1, 2], [10, 20])
    ]


def test_stage_samples_count_only_items_with_results():
    cells = usual(
        "dataset item_id", ("d", "a/1"), ("d", "a/2"), ("d", "b/1"), ("e", "a/1"), ("e", "late/1")
    )
    inputs = stored("results", [cell | {"stage": "restoration"} for cell in cells])
    inputs["results"].pop()
    enrolments = primary(
        "stage dataset finished analysed_digest",
        ("restoration", "d", True, "x"),
        ("restoration", "e", False, None),
        ("rgb", "d", False, None),
    )
    columns = "stage n_items n_groups by_dataset sign_flips lengths_px finished"
    assert given(
        "stage_samples", columns, **inputs, enrolments=enrolments, studies=[study_row()]
    ) == [("restoration", 4, 3, "d 3; e 1", "d: exact, 2^2; e: one group, no test", "13", False)]


def test_no_view_adjusts_two_studies_together():
    intervals = rows("study", ("s",), ("t",), setting="primary", metric="orb_q_norm", **MEMBER)
    inputs = {
        "intervals": [row | {"p_value": 0.01} for row in intervals],
        "studies": [study_row("s"), study_row("t")],
    }
    assert given("family_tests", "n_tests q_value", **inputs) == [(1, 0.01), (1, 0.01)]
