from tests.sql.rows import given, near, primary, rows, usual

RUN = {"stage": "restoration", "metric": "psnr"}
VALUES = "item_id method seed value"


def test_contrasts_join_the_studys_and_the_users():
    inputs = {
        "stage_contrasts": rows("method baseline", ("a", "b"), ("a", "blur"), study="s", stage="x"),
        "user_contrasts": rows("study method baseline", ("s", "a", "b"), ("other", "c", "b")),
        "enrolments": primary("stage dataset", ("x", "d"), ("x", "e"), ("y", "d")),
    }
    assert given("contrasts", "stage method baseline", **inputs) == [
        ("x", "a", "b"),
        ("y", "a", "b"),
    ]


def test_differences_pair_the_same_item_with_blur_and_with_declared_baselines():
    measurements = usual(
        VALUES,
        ("g/1", "blur", None, 20),
        ("g/1", "m", None, 23),
        ("g/1", "random", 1, 19),
        ("g/1", "random", 2, 22),
        ("g/2", "m", None, 50),
        **RUN,
    )
    contrasts = rows("method baseline", ("m", "random"), study="s", stage="restoration")
    columns = "item_id method baseline seed baseline_seed difference"
    assert given("paired_differences", columns, measurements=measurements, contrasts=contrasts) == [
        ("g/1", "m", "blur", None, None, 3),
        ("g/1", "m", "random", None, 1, 4),
        ("g/1", "m", "random", None, 2, 1),
        ("g/1", "random", "blur", 1, None, -1),
        ("g/1", "random", "blur", 2, None, 2),
    ]


def test_differences_never_cross_a_study_stage_set_setting_or_metric_and_leave_angles_out():
    [blur] = usual(VALUES, ("g/1", "blur", None, 20), **RUN)
    others = [{name: "other"} for name in ("study", "stage", "dataset", "setting", "metric")]
    angles = [blur | {"metric": "angle_deg", "method": method} for method in ("blur", "m")]
    measurements = [blur, *(blur | {"method": "m"} | other for other in others), *angles]
    assert given("paired_differences", "difference", measurements=measurements) == []


def test_an_unchanged_image_has_an_effect_of_exactly_zero():
    values = [("g/1", "m", seed, 0.1) for seed in range(10)] + [("g/1", "blur", None, 0.1)]
    assert sum([0.1] * 10) / 10 - 0.1 != 0
    assert given("item_effects", "difference", measurements=usual(VALUES, *values, **RUN)) == [(0,)]


def differences(*values, **common):
    return usual(
        "item_id difference", *values, **RUN | {"method": "m", "baseline": "blur"} | common
    )


FOUR = (("a/1", 4), ("a/2", -1), ("a/3", 0), ("b/1", -2))
SUMMARY = "n_items n_groups mean median iqr improved_items improved_groups"


def test_effects_summarise_items_and_groups():
    # Sorted: -2, -1, 0, 4, whose quartiles are -1.25 and 1. The groups' sums are 3 and -2.
    found = given("effects", SUMMARY, item_effects=differences(*FOUR))
    assert found == [(4, 2, 0.25, -0.5, 2.25, 0.25, 0.5)]


def test_improvement_follows_the_metrics_direction():
    items = differences(*FOUR, metric="lpips") + differences(*FOUR, metric="orb_keypoints")
    found = given("effects", "metric improved_items improved_groups", item_effects=items)
    assert found == [("lpips", 0.5, 0.5), ("orb_keypoints", None, None)]


def test_seeds_that_cancel_are_no_improvement():
    q = [("g/1", "blur", None, 0.3), ("g/1", "m", 1, 0.2), ("g/1", "m", 2, 0.4)]
    [(mean, *improved)] = given(
        "effects", "mean improved_items improved_groups", measurements=usual(VALUES, *q, **RUN)
    )
    assert 0 < mean < 1e-15
    assert improved == [0, 0]


def test_effects_say_why_an_interval_is_missing():
    items = [
        *differences(*FOUR, method="a"),
        *differences(*FOUR, method="b"),
        *differences(*FOUR[:3], method="c"),
        *differences(*FOUR, stage="calibration"),
    ]
    intervals = usual("method baseline ci_low ci_high p_value", ("a", "blur", -2, 1, 1), **RUN)
    inputs = {"item_effects": items, "intervals": intervals}
    assert given("bootstrap_effects", "ci_low p_value note", **inputs) == [
        (None, None, "descriptive: the conditions are no replications"),
        (-2, 1, None),
        (None, None, "not resampled yet: run dbcli compute"),
        (None, None, "one group: an interval needs at least two"),
    ]


def test_effects_give_no_interval_under_six_groups():
    contrasts = usual("n_groups ci_low ci_high p_value", (5, 1, 2, 0.1), (6, 1, 2, 0.1), **RUN)
    assert given("effects", "ci_low ci_high p_value note", bootstrap_effects=contrasts) == [
        (None, None, 0.1, "under six groups: an interval would be far too narrow"),
        (1, 2, 0.1, None),
    ]


def test_groups_are_summed_and_listed_in_sorted_order():
    items = differences(*reversed(FOUR))
    assert given("group_effects", "group_id n_items total mean", item_effects=items) == [
        ("a", 3, 3, 1),
        ("b", 1, -2, -2),
    ]
    assert given("group_effect_lists", "totals sizes", item_effects=items) == [([3, -2], [3, 1])]


def test_scores_average_seeds_first_and_keep_to_the_primary_setting():
    values = [("a/1", "m", 1, 10), ("a/1", "m", 2, 20), ("a/1", "m", 3, 30), ("b/1", "m", 1, 40)]
    measurements = [
        *usual(VALUES, *values, **RUN),
        *usual(VALUES, *values, **RUN, setting="boundary=zero"),
        *usual(VALUES, *values, stage="restoration", metric="angle_deg"),
    ]
    items = [row | {"n_frames": 1} for row in measurements]
    assert given("scores", "n_items n_groups mean", item_values=items) == near((2, 2, 30))


def test_every_frame_counts_once_in_the_questions_stages_and_every_sequence_in_the_papers():
    frames = [("a", 0, 1), ("a", 1, 1), ("a", 2, 1), ("b", 0, 9)]
    values = [*usual("item_id part value", *frames, stage="pixels", metric="psnr")]
    values += usual("item_id part value", *frames, stage="odometry", metric="psnr")
    assert given("scores", "stage mean n_frames", cell_values=values) == [
        ("odometry", 5, 2),
        ("pixels", 3, 4),
    ]
