"""The time left, on a simulated clock."""

import heapq

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dbcli.compute.engine.progress import Progress, time_left


def simulate(busy_s, n_workers, ready_s, start_up_s):
    """The end of the run, and each (time, time left) shown. Task `i` is ready at `ready_s[i]`."""
    free = [(0.0, start_up_s)] * n_workers
    spans = []
    for busy, ready in zip(busy_s, ready_s, strict=True):
        free_at, delay = heapq.heappop(free)
        begin = max(free_at, ready)
        spans.append((begin, begin + delay + busy))
        heapq.heappush(free, (spans[-1][1], 0.0))
    now, shown = 0.0, []
    progress = Progress(len(spans), lambda _, left: shown.append((now, left)), lambda: now)
    for now in sorted({time for span in spans for time in span}):
        for task, (_, end) in enumerate(spans):
            if end == now:
                progress.ended(task, 1, busy_s[task])
        progress.at_work({task: 1 for task, (begin, end) in enumerate(spans) if begin <= now < end})
    return now, shown


def worst_factor(end, shown):
    """From the first tenth to the last, where a second or two would be a large factor."""
    factors = [left / (end - now) for now, left in shown if left and 0.1 < now / end < 0.9]
    return max(max(factors), 1 / min(factors))


@given(st.sampled_from([1, 2, 16, 32]), st.integers(3, 12), st.integers(0, 99))
def test_it_is_right_within_half_on_any_number_of_workers(n_workers, rounds, seed):
    busy_s = np.random.default_rng(seed).uniform(9, 11, n_workers * rounds)
    assert worst_factor(*simulate(busy_s, n_workers, np.zeros(len(busy_s)), start_up_s=4)) < 1.5


@given(st.sampled_from([1, 2]), st.integers(14, 60))
def test_it_is_right_where_the_workers_wait_for_a_model(n_workers, n_tasks):
    ready_s = 10.0 * np.arange(1, n_tasks + 1)
    assert worst_factor(*simulate(np.full(n_tasks, 2), n_workers, ready_s, start_up_s=2)) < 1.5


def test_nothing_is_promised_before_a_task_has_been_worked_on():
    shown = []
    progress = Progress(2, lambda *both: shown.append(both))
    progress.ended("refused at once", 1, 0)
    progress.at_work({"next": 1})
    assert shown == [(0.5, None)]


def test_the_last_seconds_are_not_counted_down():
    said = [time_left(seconds) for seconds in (0, 9.9, 10, 600)]
    assert said == ["under 10 s left", "under 10 s left", "about 10 s left", "about 10 min left"]
