"""A model is timed while nothing else is at work. No test here rests on a real time."""

from types import SimpleNamespace

import pytest

import dbcli
from dbcli.compute import timing
from dbcli.compute.engine import runner
from dbcli.compute.methods.models import loaded
from dbcli.compute.methods.records import PROBE_FRAMES
from tests.helpers.support import query

PROBING = PROBE_FRAMES + 2


@pytest.fixture
def events(small, monkeypatch):
    """What happens, in order. The clock that times models moves only when the model says."""
    seen = SimpleNamespace(order=[], now=0.0)
    compute_cells = runner.compute_cells

    def measuring(*args):
        seen.order.append("measure")
        return compute_cells(*args)

    monkeypatch.setattr(runner, "compute_cells", measuring)
    monkeypatch.setattr(loaded, "time", SimpleNamespace(perf_counter=lambda: seen.now))
    monkeypatch.setattr(timing, "time", SimpleNamespace(monotonic=lambda: seen.now))
    return seen


def model(events, seconds, fails_at=None):
    """It is slow on the first frame after its probes, and once the workers have started."""

    def restore(image):
        events.order.append("restore")
        calls = events.order.count("restore")
        if calls == fails_at:
            raise ValueError
        events.now += seconds * (7 if calls == PROBING + 1 or "measure" in events.order else 1)
        return image * 0.9

    return restore


def run(function, **more):
    named = {"warehouse": "w", "study": "quick.toml", "data": {"a": "a"}, "workers": 0}
    return dbcli.run(methods={"net": function}, **named, **more)


def times():
    [row] = query("w", "from method_times where method = 'net'")
    return row["restore_ms"], row["restore_p95_ms"], row["n_frames"]


def test_it_is_timed_alone_after_a_warm_up_and_only_once(events):
    net = model(events, 0.004)
    run(net)
    assert times() == pytest.approx((4, 4, 5))
    # Each of the six frames was restored once, and before anything was measured.
    assert events.order.index("measure") == events.order.count("restore") == PROBING + 6
    assert query("w", "select restore_ms from user_methods")[0]["restore_ms"] == pytest.approx(4)

    events.order.clear()
    run(net)
    assert events.order == ["restore"] * PROBING
    assert run(net, device="cpu").computed == 0
    assert {row["asked_device"] for row in query("w", "from timings")} == {"cpu"}


@pytest.mark.parametrize(("seconds", "frames"), [(1, 3), (2.5, 3), (30, 1)])
def test_a_slow_model_keeps_the_workers_waiting_for_few_frames(events, seconds, frames):
    run(model(events, seconds))
    assert times()[2] == frames
    assert events.order.count("restore") == PROBING + 6
    assert events.order.index("measure") <= PROBING + frames + 2


def test_a_model_that_fails_on_a_frame_is_timed_on_the_others_when_the_workers_are_done(events):
    assert len(run(model(events, 0.001, fails_at=PROBING + 2)).failures) == 1
    assert times()[2] == 4
    assert events.order[-5:] == ["restore"] * 5
