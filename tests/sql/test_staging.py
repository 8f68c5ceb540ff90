from tests.helpers.support import key, study_row
from tests.sql.rows import given, near, planned, primary, rows, stored, usual

COUNTS = ("detector", "keypoints", "reference_keypoints", "matches", "inliers", "distinct_inliers")


def test_feature_fits_normalise_by_the_smaller_keypoint_count():
    cells = usual(
        "item_id " + " ".join(COUNTS),
        ("g/1", "orb", 100, 200, 50, 40, 30),
        ("g/2", "orb", 100, 10, 50, 20, 5),
        ("g/3", "orb", 0, 200, 0, 0, 0),
    )
    inputs = stored("match_facts", cells, *COUNTS)
    assert given("feature_fits", "inlier_ratio q_norm q_distinct", **inputs) == [
        (0.8, 0.4, 0.3),
        (0.4, 2.0, 0.5),
        (0.0, 0.0, 0.0),
    ]


def test_cell_values_spell_a_fit_out_as_metrics():
    cells = usual(" ".join(COUNTS) + " success", ("sift", 100, 200, 50, 40, 30, True))
    inputs = stored("match_facts", cells, *COUNTS, "success")
    assert dict(given("cell_values", "metric value", **inputs)) == {
        "sift_keypoints": 100,
        "sift_matches": 50,
        "sift_inliers": 40,
        "sift_success": 1,
        "sift_inlier_ratio": 0.8,
        "sift_q_norm": 0.4,
        "sift_q_distinct": 0.3,
    }


def test_a_shared_result_shows_under_each_label_and_an_unplanned_one_under_none():
    plan = usual("method key", ("a", key(1)), ("b", key(1)), ("pending", key(2)))
    facts = rows("key value", (key(1), 30), (key(3), 99), metric="psnr")
    assert given("cell_values", "method value", plan=plan, facts=facts) == [("a", 30), ("b", 30)]


def test_measurements_average_a_sequences_frames():
    cells = usual(
        "item_id part metric value",
        ("pair/1", None, "psnr", 25),
        ("walk", 0, "psnr", 30),
        ("walk", 10, "psnr", 33),
        ("walk", None, "orb_ate_rmse_m", 0.5),
    )
    assert given("measurements", "item_id metric value", cell_values=cells) == [
        ("pair/1", "psnr", 25),
        ("walk", "orb_ate_rmse_m", 0.5),
        ("walk", "psnr", 31.5),
    ]


def test_q_norm_given_success_follows_the_blurred_input_of_the_same_detector():
    fits = usual(
        "item_id method detector success q_norm",
        ("g/1", "blur", "orb", True, 0.5),
        ("g/1", "m", "orb", False, 0.0),
        ("g/1", "blur", "sift", False, 0.0),
        ("g/1", "m", "sift", True, 0.3),
        ("g/2", "m", "orb", True, 0.2),
        stage="features",
    )
    fits += [fit | {"setting": "ratio=0.8"} for fit in fits]
    assert given("derived_values", "item_id method metric value", feature_fits=fits) == [
        ("g/1", "blur", "orb_q_norm_given_success", 0.5),
        ("g/1", "m", "orb_q_norm_given_success", 0.0),
    ]


def test_an_oracles_choice_is_measured_like_a_method():
    choices = primary("method psnr length_px angle_deg", ("oracle_joint", 31, 9, -45))
    assert given("measurements", "method setting metric value", oracle_choices=choices) == [
        ("oracle_joint", "primary", "angle_deg", -45),
        ("oracle_joint", "primary", "length_px", 9),
        ("oracle_joint", "primary", "psnr", 31),
    ]


def test_method_labels_take_built_in_labels_apart_and_pass_users_over():
    plan = planned("tensor_l5", "tensor_printed_l13_t20", "fixed_l13", "fixed_l5", "my_net_l5")
    found = given("method_labels", "method_order label reference_assisted", plan=plan)
    assert [row[1:] for row in sorted(found)] == [
        ("Fixed, L = 5", False),
        ("Fixed, L = 13", False),
        ("Structure tensor (as printed), L = 13, T = 20", False),
        ("Structure tensor, L = 5", False),
        ("Joint oracle (reference-assisted)", True),
        ("Angle-only oracle (reference-assisted)", True),
    ]


def test_metrics_give_each_name_one_direction():
    found = given("metrics", "metric direction")
    assert len(dict(found)) == len(found)
    assert {("psnr", 1), ("lpips", -1), ("sift_ate_rmse_m", -1), ("orb_keypoints", None)} < {*found}


def test_stages_read_the_studys_settings():
    columns = "stage stage_order sample image_view boundary bootstrap_seed replicates"
    found = {row[0]: row[1:] for row in given("stages", columns, studies=[study_row()])}
    assert found["restoration"] == (2, "all", "crop", "zero", 20260711, 10000)
    assert found["calibration"] == (1, "subset", "crop", "reflect", None, None)


def test_progress_and_time_left_count_what_is_missing():
    inputs = {
        "plan": usual("key cost_ms", (key(1), 6000), (key(2), 4000), stage="rgb"),
        "results": rows("key elapsed_ms", (key(1), 12000)),
        "enrolments": primary("stage finished", ("rgb", True), ("oracle", False)),
        "studies": [study_row()],
    }
    assert given("pending", "cost_ms", **inputs) == [(4000,)]
    assert given("time_left", "stage planned done finished core_seconds", **inputs) == [
        ("oracle", 0, 0, False, 0),
        ("rgb", 2, 1, False, 8),
    ]


def test_draw_sizes_count_from_zero():
    draws = rows("seed replicate slot", (7, 0, 0), (7, 99, 63))
    assert given("draw_sizes", "seed replicates slots", draws=draws) == near((7, 100, 64))
