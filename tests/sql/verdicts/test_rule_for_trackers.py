"""The rule for a user's tracker, on made-up runs."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import binomtest, mannwhitneyu

from dbcli.compute.analyses.tracker_tests import rank_tests
from tests.helpers.support import key, study_row, with_inputs

CRASH, PENDING = {"fault": "it crashed", "digest": None, "seconds": []}, None
FIVE = np.array([0.050, 0.051, 0.052, 0.053, 0.054])


def runs(method, *recordings, dataset):
    """Each recording lists its runs: an ATE, or the values that differ from a sound run's."""
    return [
        ({"dataset": dataset, "item_id": f"r{n}", "method": method, "part": run}, each)
        for n, own in enumerate(recordings)
        for run, each in enumerate(own, 1)
    ]


def like(ates, **changes):
    return [{"ate_rmse_m": ate, **changes} for ate in ates]


#: Each case is a data set of its own: the recordings of `blur`, and those of `ours`.
CASES = {
    "better": ([FIVE], [FIVE - 0.02]),
    "worse": ([FIVE], [FIVE + 0.02]),
    "overlapping": ([FIVE], [FIVE - 0.0015]),
    "copy": ([FIVE], [FIVE]),
    "identical": ([[0.05] * 5], [[0.01] * 5]),
    "three_runs": ([FIVE[:3]], [FIVE[:3] - 0.02]),
    "dead": ([FIVE], [[CRASH] * 5]),
    "frozen": ([FIVE], [like([0.001] * 5, fault="the camera never moves")]),
    "rescued": ([[CRASH] * 5], [FIVE]),
    "all_lost": ([[CRASH] * 5], [[CRASH] * 5]),
    "easy_part": ([FIVE], [like(FIVE - 0.04, seconds=[*range(7)])]),
    "four_fifths": ([FIVE], [like(FIVE - 0.04, seconds=[*range(8)])]),
    "few_poses": ([FIVE], [like(FIVE - 0.04, n_matched=10)]),
    "standing": ([FIVE], [like(FIVE - 0.02, still_ate_m=0.033)]),
    "turning": ([[CRASH] * 5], [like(FIVE, still_ate_m=0.03, rpe_rotation_deg=0.1)]),
    "trembling": ([[CRASH] * 5], [like(FIVE, still_ate_m=0.05, rpe_rotation_deg=1.0)]),
    "other_scale": ([like(FIVE, misfit="another scale")], [FIVE - 0.02]),
    "scale_matters": ([like(FIVE, misfit="its scale", scaled_ate_m=0.01)], [FIVE - 0.02]),
    "scale_is_moot": ([like(FIVE, misfit="its scale", scaled_ate_m=0.02)], [FIVE - 0.02]),
    "pending": ([FIVE], [[*FIVE[:4] - 0.02, PENDING]]),
    "unpaired": ([FIVE, FIVE], [FIVE - 0.02]),
    "mixed": ([FIVE, FIVE], [FIVE - 0.02, FIVE + 0.01]),
    "six": ([[0.1]] * 6, [[0.1 - n / 100] for n in range(1, 7)]),
    "six_in_noise": ([FIVE] * 6, [FIVE - 0.0005] * 6),
    "five_of_six": ([[0.1]] * 6, [[0.09]] * 5 + [[0.11]]),
    "six_dead": ([FIVE] * 6, [[CRASH] * 5] * 6),
    "one_diverges": ([[0.1]] * 10, [[0.09]] * 9 + [[0.9]]),
    "one_lost": ([[0.1]] * 10, [[0.09]] * 9 + [[CRASH]]),
    "one_crash": ([FIVE] * 6, [FIVE - 0.02] * 5 + [[*FIVE[:4] - 0.02, CRASH]]),
    "flaky": ([[*FIVE[:3], CRASH, CRASH]], [[*FIVE[:2], CRASH, CRASH, CRASH]]),
    "more_crashes": ([FIVE] * 6, [[*FIVE[1:4] + 1e-6, CRASH, CRASH]] * 6),
    "single_runs": ([[0.1]] * 6, [[0.13], [0.12], [0.11], [0.09], [0.08], [0.11]]),
    "one_triples": ([[0.1]] * 6, [[0.4], [0.12], [0.11], [0.09], [0.08], [0.11]]),
    "most_double": ([[0.1]] * 6, [[0.2]] * 5 + [[0.09]]),
    "one_apart": ([FIVE, FIVE], [FIVE, FIVE + 0.01]),
}


@pytest.fixture(scope="module")
def db():
    given = [
        run
        for dataset, sides in CASES.items()
        for method, recordings in zip(("blur", "ours"), sides, strict=True)
        for run in runs(method, *recordings, dataset=dataset)
    ]
    given += runs("sharp", FIVE - 0.04, dataset="better") + runs("old", FIVE, dataset="better")
    given += runs("sharp", FIVE, dataset="overlapping")
    cell = {"study": "s", "stage": "tracking", "setting": "tracker=t", "measure": "tracker_errors"}
    plan, errors = [], []
    for n, (labels, each) in enumerate(given):
        plan.append(cell | labels | {"key": key(n)})
        if each is not PENDING:
            own = each if isinstance(each, dict) else {"ate_rmse_m": each}
            sound = {"key": key(n), "fault": None, "misfit": None, "ate_rmse_m": None}
            sound |= {"scaled_ate_m": None if "misfit" in own else 0.01}
            sound |= {"digest": str(own), "n_matched": 100, "still_ate_m": 10.0}
            sound |= {"rpe_rotation_deg": 1.0, "still_rotation_deg": 1.0}
            errors.append(sound | {"seconds": [*range(10)], "frame_seconds": [*range(10)]} | own)
    tracker = {"study": "s", "tracker": "t", "kind": "command"}
    known = {
        "studies": [study_row()],
        "datasets": [{"dataset": case} for case in (*CASES, "unrun")],
    }
    known["study_datasets"] = [{"study": "s", "dataset": name} for name in ("worse", "unrun")]
    known["ground_truths"] = [
        {"dataset": name, "item_id": f"r{n}"} for name in (*CASES, "unrun") for n in range(10)
    ]
    ate = {"metric": "t_ate_rmse_m", "direction": -1}
    with with_inputs("regressions", **known, trackers=[tracker], metrics=[ate]) as db:

        def insert(table, rows):
            db.register("given", pa.Table.from_pylist(rows))
            db.execute(f"insert into {table} by name from given")

        insert("plan", plan)
        insert("tracker_errors", errors)
        insert("tracker_tests", list(rank_tests(rows(db, "tracker_contrasts"))))
        yield db


def rows(db, view):
    return db.sql(f"from {view}").to_arrow_table().to_pylist()


@pytest.fixture(scope="module")
def answers(db):
    found = rows(db, "answers where tracker is not null")
    return {(r["dataset"], r["method"], r["baseline"]): r for r in found}


@pytest.mark.parametrize(
    ("case", "verdict", "reason"),
    [
        ("better", "helps", "1 of 1 recordings got better"),
        ("worse", "hurts", "1 of 1 recordings got worse"),
        ("overlapping", "inconclusive", "noise between runs; even the sharp frames do not beat"),
        ("copy", "inconclusive", "no scene changed"),
        ("identical", "inconclusive", "too few runs: 1 of 4"),
        ("three_runs", "inconclusive", "too few runs: 3 of 4"),
        ("dead", "hurts", "newly lost on 1 of 1"),
        ("frozen", "hurts", "newly lost"),
        ("rescued", "helps", "got better"),
        ("all_lost", None, "every run of both is lost"),
        ("easy_part", "hurts", "newly lost"),
        ("four_fifths", "helps", "got better"),
        ("few_poses", "inconclusive", "under a third as many poses"),
        ("standing", "inconclusive", "no better than assuming no motion"),
        ("turning", "helps", "got better"),
        ("trembling", "inconclusive", "no better than assuming no motion"),
        ("other_scale", None, "another scale"),
        ("scale_matters", None, "its scale"),
        ("scale_is_moot", "helps", "got better"),
        ("pending", "inconclusive", "results incomplete"),
        ("unpaired", None, "ours has no runs on r1"),
        ("mixed", "inconclusive", "not every recording"),
        ("six", "helps", "6 of 6 scenes got better"),
        ("six_in_noise", "inconclusive", "no scene changed"),
        ("five_of_six", "inconclusive", "too few scenes changed"),
        ("six_dead", "hurts", "6 of 6 scenes got worse"),
        ("one_diverges", "inconclusive", "the losses outweigh the gains"),
        ("one_lost", "inconclusive", "the losses outweigh the gains"),
        ("one_crash", "helps", "6 of 6"),
    ],
)
def test_verdicts(answers, case, verdict, reason):
    row = answers[case, "ours", "blur"]
    assert row["verdict"] == verdict
    assert reason in row["reason"]
    assert row["complete"] == (case not in ("pending", "unpaired"))


def test_p_values_are_those_of_the_textbook_tests(answers):
    for case in ("better", "overlapping"):
        [theirs], [ours] = CASES[case]
        expected = mannwhitneyu(ours, theirs, method="exact").pvalue
        assert answers[case, "ours", "blur"]["p_value"] == pytest.approx(expected)
    assert answers["five_of_six", "ours", "blur"]["p_value"] == pytest.approx(
        binomtest(5, 6).pvalue
    )
    assert answers["five_of_six", "ours", "blur"]["groups_needed"] > 6


def test_effects_leave_lost_runs_out_and_are_never_zero_for_them(answers):
    six, better = answers["six", "ours", "blur"], answers["better", "ours", "blur"]
    assert (six["ci_low"], six["effect"], six["ci_high"]) == pytest.approx((-0.06, -0.035, -0.01))
    assert (better["effect"], better["recovered"]) == pytest.approx((-0.02, 0.5))
    assert better["ci_low"] is None
    assert answers["dead", "ours", "blur"]["effect"] is None
    assert answers["one_lost", "ours", "blur"]["worst_group"] == "r9"


def test_only_the_users_methods_are_set_against_each_other(answers):
    found = {name[1:]: row["verdict"] for name, row in answers.items() if name[0] == "better"}
    assert found == {
        ("ours", "blur"): "helps",
        ("old", "blur"): "inconclusive",
        ("sharp", "blur"): "helps",
        ("ours", "old"): "helps",
        ("old", "ours"): "hurts",
    }


def test_runs_are_counted_for_each_recording(db):
    found = {
        row["dataset"]: (row["n_runs"], row["n_lost"], row["n_pending"], row["coverage"])
        for row in rows(db, "tracker_recordings where method = 'ours' and item_id = 'r0'")
    }
    assert found["identical"] == (1, 0, 0, 1)
    assert found["dead"] == (5, 5, 0, 0)
    assert found["easy_part"] == (5, 5, 0, 0.7)
    assert found["pending"] == (4, 0, 1, 1)


@pytest.fixture(scope="module")
def gated(db):
    return {(r["dataset"], r["method"], r["baseline"]): r for r in rows(db, "regressions")}


def test_the_gate_passes_only_what_it_can_see_is_no_worse(gated):
    found = {name[:2]: row["outcome"] for name, row in gated.items() if name[2] == "blur"}
    expected = {
        "passed": "better overlapping copy rescued four_fifths mixed six six_in_noise one_crash "
        "flaky single_runs",
        "regression": "worse one_diverges more_crashes one_triples most_double one_apart",
        "lost": "dead frozen easy_part six_dead one_lost",
        "blind": "identical three_runs all_lost other_scale pending unpaired unrun",
    }
    for outcome, cases in expected.items():
        assert {found[case, "ours"] for case in cases.split()} == {outcome}
    assert (found["better", "old"], found["worse", "old"]) == ("passed", "blind")


def test_the_gate_is_blind_where_only_the_baseline_lacks_runs(gated):
    row = gated["worse", "ours", "old"]
    assert (row["outcome"], row["reason"]) == ("blind", "old has no runs")


def test_lost_runs_are_no_loss_in_metres_that_a_tolerance_could_excuse(gated):
    assert gated["more_crashes", "ours", "blur"]["loss"] is None
    assert gated["worse", "ours", "blur"]["loss"] == pytest.approx(0.02)
