"""Cutting recordings into stretches: cases worked by hand, and what holds for any length."""

from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.stats.stretches import (
    Timing,
    count_stretches,
    cut,
    evenly_spread,
    shortened_gaps,
    usual_gap,
)


def test_the_first_half_is_matched_with_the_second_and_the_rest_joins_the_last_stretch():
    assert list(cut(Timing([11], 0.1), 2)) == [
        *[(1, 2), (1, 3), (1, None), (1, None)],
        *[(2, 6), (2, 7), (2, None), (2, None)],
        *[(2, 10), (2, None), (2, None)],
    ]
    assert list(cut(Timing([3], 0.1), 6)) == [(1, 2), (1, None), (1, None)]


@given(st.lists(st.integers(1, 90), min_size=1, max_size=4), st.integers(1, 12))
def test_no_frame_is_in_two_pairs_and_no_pair_in_two_stretches_or_pieces(pieces, gap):
    timing = Timing(pieces, 0.03)
    frames = list(cut(timing, gap))
    piece_of = [number for number, length in enumerate(pieces) for _ in range(length)]
    pairs = [(first, second) for first, (_, second) in enumerate(frames) if second is not None]
    assert len(frames) == sum(pieces)
    assert max(Counter(frame for pair in pairs for frame in pair).values(), default=1) == 1
    for first, second in pairs:
        assert (frames[first][0], piece_of[first]) == (frames[second][0], piece_of[second])
        assert second - first == min(gap, pieces[piece_of[first]] - 1)
    sizes = Counter(stretch for stretch, _ in frames)
    assert list(sizes) == list(range(1, count_stretches(timing, gap) + 1))
    assert max(pieces) < 2 * gap or min(sizes.values()) >= 2 * gap


@pytest.mark.parametrize(
    ("frames", "fps", "usual", "shortened"),
    [
        (300, 30, 6, 6),
        (60, 30, 6, 5),
        (36, 24, 5, 3),
        (4, 24, 5, 3),
        (9, 1, 1, 1),
        (36, 31.2, 6, 3),
    ],
)
def test_a_gap_is_shortened_for_six_stretches_but_a_stretch_keeps_its_fifth_of_a_second(
    frames, fps, usual, shortened
):
    timing = Timing([frames], 1 / fps)
    assert usual_gap(timing, 0.2) == usual
    assert shortened_gaps([timing], [usual], 0.2, 6) == [shortened]


def test_recordings_count_together_and_the_longest_gap_gives_way_first():
    timings = [Timing([48], 1 / 30)] * 2
    assert shortened_gaps(timings, [6, 24], 0.2, 6) == [6, 12]


@given(st.integers(1, 500), st.floats(0.001, 1))
def test_a_share_is_evenly_spread(n_stretches, share):
    chosen = sorted(evenly_spread(n_stretches, share))
    steps = [later - earlier for earlier, later in pairwise(chosen)]
    assert len(chosen) == max(round(share * n_stretches), 1)
    assert 1 <= chosen[0] <= chosen[-1] <= n_stretches
    assert max(steps, default=0) - min(steps, default=0) <= 1
    assert abs((chosen[0] - 1) - (n_stretches - chosen[-1])) <= 1
