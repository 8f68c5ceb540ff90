"""Whole sequences' restored frames wait on disk, however many workers there are to fill it."""

from concurrent.futures import Future
from types import SimpleNamespace as Fake
from unittest.mock import MagicMock

import pytest

from dbcli.compute.engine.image_cache import ImageCache
from dbcli.compute.engine.outcomes import Outcome
from dbcli.compute.engine.processes import InProcess
from dbcli.compute.engine.runner import Runner
from dbcli.compute.engine.schedule import PendingTask

FRAMES, PIXELS = 30, 10


def sequence(name):
    wanted = [Fake(key=f"{name}-{n}", label="ours", name=name) for n in range(FRAMES)]
    outputs = [
        (Fake(place=n, pixels=PIXELS), Fake(restorations=lambda own=own: [own]))
        for n, own in enumerate(wanted)
    ]
    return PendingTask("set", name, [Fake(outputs=outputs)] * 2, None, 1.0)


@pytest.mark.parametrize(("room", "most"), [(0, 1), (1.5, 2), (9, 4)])
def test_no_sequence_is_begun_while_spools_take_their_share(tmp_path, monkeypatch, room, most):
    free = int(4 * room * FRAMES * PIXELS * 6)
    monkeypatch.setattr("shutil.disk_usage", lambda _: Fake(free=free))
    held, measuring = [], []

    def measure(*_):
        held.append(len(list(tmp_path.glob("restored/spools/*"))))
        measuring.append(Future())
        return measuring[-1]

    def end_when_the_model_is_idle():
        if not (runner._turns.running or runner._turns._queued):
            while measuring:
                measuring.pop().set_result(Outcome())

    workers = Fake(size=8, measuring=Fake(submit=measure))
    model = MagicMock(submit=lambda _: InProcess().submit(bytes, 1), has_latecomer=bool)
    writer = MagicMock(computed=0, commit_if_due=end_when_the_model_is_idle)
    runner = Runner(workers, model, ImageCache(tmp_path), writer, MagicMock())
    runner.run(map(sequence, "abcd"), lambda _: None)
    assert (len(held), max(held)) == (4, most)
