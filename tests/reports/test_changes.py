"""An answer in words, from cases worked by hand."""

import pytest

from dbcli.reports.changes import reading, surprise

MATCHES = {"quantity": "net_matches", "unit": None, "decimals": 1, "tracker": None}
PSNR = MATCHES | {"quantity": "psnr_rgb", "unit": "dB", "decimals": 2}
COUNTS = {"scope": "recordings", "n_units": 11, "better_units": 9, "worse_units": 1}
SCENES = {"scope": "scenes", "mean": 1.6}


@pytest.mark.parametrize(
    ("metric", "verdict", "before", "after", "words"),
    [
        (MATCHES, "helps", 143.2, 262.1, "143 → 262 matches (+83%), in 9 of 11 stretches"),
        (MATCHES, "hurts", 18.8, 9.4, "18.8 → 9.4 matches (−50%), worse in 1 of 11 stretches"),
        (MATCHES, "helps", -2.0, 40.0, "−2.0 → 40.0 matches, in 9 of 11 stretches"),
        (PSNR, "inconclusive", 30.0, 30.001, "30.000 → 30.001 dB, better in 9 of 11 stretches"),
        (
            PSNR | SCENES,
            "helps",
            30.72,
            30.29,
            "30.72 → 30.29 dB, in 9 of 11 scenes, but the larger scenes go the other way",
        ),
    ],
)
def test_an_answer_gives_both_means_the_percentage_and_the_tally(
    metric, verdict, before, after, words
):
    means = {"baseline_value": before, "value": after, "mean": after - before}
    assert reading(COUNTS | means | metric | {"verdict": verdict}) == words


@pytest.mark.parametrize(
    ("low", "code", "words"),
    [
        (0.1, "scenes_disagree", "the interval excludes zero, but too few changes exceed noise"),
        (0.1, "broken_frames", "the interval excludes zero, but over 1% of its frames are broken"),
        (0.0, "scenes_disagree", ""),
        (None, "too_few_stretches", ""),
    ],
)
def test_an_inconclusive_answer_says_why_its_interval_does_not_decide(low, code, words):
    row = {"verdict": "inconclusive", "ci_low": low, "ci_high": 0.5, "reason_code": code}
    assert surprise(row | {"reason": "over 1% of its frames are broken"}) == words
