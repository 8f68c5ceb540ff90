"""The confidence, correlation and precision analyses, against plain loops over the same draws."""

import cv2
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from dbcli.compute.analyses.paper.confidence import rank_confidence
from dbcli.compute.analyses.paper.correlations import correlate
from dbcli.compute.analyses.paper.precision import group_precision
from dbcli.manifests.loading import load_study
from dbcli.manifests.study import Bootstrap
from dbcli.stats import replicates
from dbcli.stats.bootstrap import draw_counts
from tests.helpers.support import cli, compute, make_pair, query, write_image, write_study

BOOTSTRAP = Bootstrap(seed=5, replicates=100)
SETTINGS = load_study("paper").study.statistics


def images(seed, groups, prevalence=0.3):
    rng = np.random.default_rng(seed)
    return [
        {"group_id": group, "confidence": rng.integers(8) / 8, "gain": rng.random() < prevalence}
        for group in groups
        for _ in range(rng.integers(2, 5))
    ]


def resamples(rows, seed):
    groups = sorted({row["group_id"] for row in rows})
    for counts in draw_counts(seed, BOOTSTRAP.replicates, len(groups)).astype(int):
        yield [row for row in rows for _ in range(counts[groups.index(row["group_id"])])]


def plain(rows):
    gains, scores = ([row[name] for row in rows] for name in ("gain", "confidence"))
    if len(set(gains)) < 2:
        return np.full(3, np.nan)
    return np.array(
        [roc_auc_score(gains, scores), average_precision_score(gains, scores), np.mean(gains)]
    )


def assert_summarises(row, sample, replicated):
    valid = [values for values in replicated if not np.isnan(values[0])]
    expected = np.column_stack([sample, *np.percentile(valid, [2.5, 97.5], axis=0)])
    names = ("roc_auc", "average_precision", "prevalence")
    found = [[row[name + end] for end in ("", "_low", "_high")] for name in names]
    np.testing.assert_allclose(found, expected, atol=1e-12)
    assert (row["valid_replicates"], row["excluded_replicates"]) == (len(valid), 100 - len(valid))


def test_confidence_by_data_set_macro_and_pooled(monkeypatch):
    monkeypatch.setattr(replicates, "_WEIGHTS_AT_ONCE", 500)
    sets = {"a": images(1, "pqr"), "j": images(2, "vwxyz"), "r": images(3, "vwxyz")}
    _, j, _, macro, pooled = rank_confidence(sets, BOOTSTRAP)
    assert_summarises(j, plain(sets["j"]), map(plain, resamples(sets["j"], 5)))
    # The two sets of the same scenes share their draws, and the first has its own.
    drawn = list(zip(*map(resamples, sets.values(), (5, 6, 6)), strict=True))
    means = [np.mean([plain(rows) for rows in each], axis=0) for each in (sets.values(), *drawn)]
    assert_summarises(macro, means[0], means[1:])
    joined = [plain([row for rows in each for row in rows]) for each in (sets.values(), *drawn)]
    assert_summarises(pooled, joined[0], joined[1:])
    assert macro["excluded_replicates"] > pooled["excluded_replicates"]
    assert pooled["n_groups"] == 13


def test_one_class_has_no_auc_and_no_macro_mean_but_may_be_pooled():
    sets = {"none": images(1, "pqr", prevalence=0), "some": images(2, "vwxyz")}
    none, _, macro, pooled = rank_confidence(sets, BOOTSTRAP)
    assert (none["n_gains"], none["prevalence"]) == (0, 0)
    for row in (none, macro):
        assert row["note"].startswith("one class")
        assert not {"roc_auc", "average_precision", "roc_auc_low"} & row.keys()
    assert pooled["roc_auc"] == pytest.approx(plain(sets["none"] + sets["some"])[0])


def test_one_group_has_an_auc_and_no_interval():
    rows = [{"group_id": "g", "confidence": c, "gain": c > 0.5} for c in (0.1, 0.9)]
    [row] = rank_confidence({"a": rows}, BOOTSTRAP)
    assert row["roc_auc"] == 1
    assert row["note"].startswith("one group")
    assert "roc_auc_low" not in row


ADAPTIVE = """
only_stages = ["restoration"]
statistics = { confidence = { seed = 1, replicates = 200 } }
[stages.restoration]
boundary = "reflect"
methods = ["blur", "adaptive"]
measures = ["psnr", "estimates"]
contrasts = []
"""


def test_a_run_ranks_its_images_and_forgetting_a_set_ends_the_pooling(tmp_path):
    for seed, name in enumerate("ab"):
        for index in range(6):
            _, sharp = make_pair([seed, index])
            # The adaptive branch's long kernel helps a long blur and harms a short one.
            blurred = cv2.blur(sharp, (21 if index % 2 else 3, 1))
            for side, pixels in (("blur", blurred), ("sharp", sharp)):
                write_image(tmp_path / name / f"g{index // 2}" / side / f"{index}.png", pixels)
    warehouse, data = tmp_path / "w", [f"--data={name}={tmp_path / name}" for name in "ab"]
    assert compute(warehouse, "--study", write_study(tmp_path, ADAPTIVE), *data).exit_code == 0
    confidence, restored, blur = np.reshape(
        [
            row["value"]
            for row in query(
                warehouse,
                "from measurements where metric in ('confidence', 'psnr') "
                "order by metric, method, dataset, item_id",
            )
        ],
        (3, 12),
    )
    [pooled] = query(warehouse, "from confidence_summary where pooling = 'pooled'")
    assert pooled["roc_auc"] == pytest.approx(roc_auc_score(restored > blur, confidence))
    assert pooled["valid_replicates"] + pooled["excluded_replicates"] == 200
    assert cli("forget", "--warehouse", warehouse, "--data", "b").exit_code == 0
    assert query(warehouse, "select dataset from confidence_rankings") == [{"dataset": "a"}]


def test_a_correlations_interval_leaves_constant_replicates_out():
    x, y = np.array([1, 1, 2, 3, 0.5, 4]), np.array([5, 3, 3, 2, 7, 2.5])
    ids = np.array(list("ppqqrr"))
    rows = [{"group_id": group, "pair": pair} for group, *pair in zip(ids, x, y, strict=True)]
    drawn = [np.array([row["pair"] for row in each]) for each in resamples(rows, 5)]
    valid = [stats.spearmanr(pairs).statistic for pairs in drawn if np.ptp(pairs, axis=0).all()]
    found = correlate(x, y, ids, BOOTSTRAP)
    assert found["rho"] == pytest.approx(stats.spearmanr(x, y).statistic)
    assert [found["rho_low"], found["rho_high"]] == pytest.approx(np.percentile(valid, [2.5, 97.5]))
    assert found["excluded_replicates"] == 100 - len(valid) > 0


def test_correlations_say_why_they_are_missing():
    rising = np.arange(3.0)
    constant = correlate(rising, np.zeros(3), np.array(list("pqr")), BOOTSTRAP)
    assert constant == {
        "n_items": 3,
        "n_groups": 3,
        "note": "not estimable: a variable is constant",
    }
    alone = correlate(rising, -rising, np.array(list("ppp")), BOOTSTRAP)
    assert (alone["rho"], alone.get("rho_low")) == (-1, None)
    assert alone["note"].startswith("one group")


@pytest.mark.parametrize("alpha", [0.05, 0.2])
def test_the_group_interval_is_scipys_t_interval(alpha):
    means = np.array([0.1, -0.3, 0.4, 0.9])
    row = group_precision(means, SETTINGS.model_copy(update={"alpha": alpha}))
    expected = stats.ttest_1samp(means, 0).confidence_interval(1 - alpha)
    assert (row["group_mean_low"], row["group_mean_high"]) == pytest.approx(expected)
    assert row["mde"] > row["half_width"] == pytest.approx(np.ptp(expected) / 2)


@pytest.mark.parametrize(
    ("means", "reason"),
    [([0.5], "one group"), ([0, 0, 0], "zero variance"), ([0.3, 0.1 + 0.2], "zero variance")],
)
def test_no_precision_is_claimed_without_spread(means, reason):
    row = group_precision(np.array(means, float), SETTINGS)
    assert row["note"].startswith(reason)
    assert row["group_mean"] == pytest.approx(means[0])
    assert not {"group_mean_low", "half_width", "mde"} & row.keys()
