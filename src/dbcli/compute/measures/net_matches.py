"""Matches between a method's outputs of two different frames, checked by optical flow."""

from functools import partial

from dbcli.arrays import Array
from dbcli.compute.matchers import Matcher
from dbcli.compute.matchers.registered import study_matchers
from dbcli.compute.measures import HIGHER, LOWER, PRIMARY, Context, Measures, Metric, Result
from dbcli.compute.measures.frame_pairs import MatchedPair, PairMeasure
from dbcli.digests import keyed
from dbcli.vision.two_view import judge

_make = partial(Metric, bounds=(0, None), decimals=1, question="matches", per="matcher")
METRICS = (
    _make("net_matches", "net matches", HIGHER, "correct minus wrong matches between two frames.",
          bounds=(None, None), verdict=1, leaderboard=1, truth_checked=True),
    _make("correct_matches", "correct matches", HIGHER, "matches within 3 px of the true flow."),
    _make("wrong_matches", "wrong matches", LOWER, "matches more than 8 px from the true flow."),
    _make("match_precision", "precision", HIGHER, "correct over correct and wrong matches.",
          bounds=(0, 1), decimals=3),
    _make("usable_pairs", "usable pairs", None,
          "1 for a frame that has a partner with enough true flow, and 0 for one that is left out.",
          bounds=(0, 1), decimals=2),
)  # fmt: skip


@keyed("NetMatches", "name matcher")
class NetMatches(PairMeasure):
    name: str
    matcher: Matcher

    def of_pair(self, pair: MatchedPair) -> Result:
        correct, wrong = (int(mask.sum()) for mask in judged(pair))
        return {
            f"{self.name}_net_matches": correct - wrong,
            f"{self.name}_correct_matches": correct,
            f"{self.name}_wrong_matches": wrong,
            f"{self.name}_match_precision": correct / (correct + wrong)
            if correct + wrong
            else None,
            f"{self.name}_usable_pairs": 1,
        }

    def without_pair(self) -> Result:
        return {f"{self.name}_usable_pairs": 0}


def judged(pair: MatchedPair) -> tuple[Array, Array]:
    """Which of a pair's matches are correct, and which wrong."""
    return judge(pair.points[1], pair.truth.of_moving(pair.points[0]))


def measures(context: Context) -> Measures:
    for name, matcher in study_matchers(context).items():
        yield PRIMARY, NetMatches(name, matcher)
