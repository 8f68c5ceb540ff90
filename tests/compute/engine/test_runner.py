"""The runner with stand-ins for models and workers: passes, and the room that frames take."""

from concurrent.futures import Future
from itertools import combinations
from types import SimpleNamespace as Fake
from unittest.mock import MagicMock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli.compute.engine import restored as restored_module
from dbcli.compute.engine.calls import InProcess
from dbcli.compute.engine.outcomes import Outcome
from dbcli.compute.engine.restored import Restored, RestoredFolder
from dbcli.compute.engine.runner import Runner
from dbcli.compute.engine.schedule import PendingTask
from dbcli.compute.engine.workers import MOST_MODELS

FRAMES, PIXELS = 30, 10


def cell(name, labels, frames=1):
    def output(place):
        wanted = [Fake(key=f"{name}-{place}-{each}", label=each, name=name) for each in labels]
        return Fake(place=place, pixels=PIXELS), Fake(restorations=lambda: wanted)

    return Fake(name=name, labels=labels, outputs=list(map(output, range(frames))))


def restore_at_once(restorations):
    return [InProcess().submit(dict, {each.key: 1}) for each in restorations]


@pytest.mark.parametrize(("room", "most"), [(0, 1), (1.5, 2), (9, 4)])
def test_no_task_is_begun_while_restored_frames_take_their_share(tmp_path, monkeypatch, room, most):
    free = int(4 * room * FRAMES * PIXELS * 6)
    monkeypatch.setattr("shutil.disk_usage", lambda _: Fake(free=free))
    held, measuring = [], []

    def measure(*_):
        measuring.append(Future())
        held.append(len(measuring))
        return measuring[-1]

    def end_when_the_model_is_idle():
        if not (runner._queue.running or runner._queue.waiting):
            while measuring:
                measuring.pop().set_result(Outcome())

    workers = Fake(size=8, measuring=Fake(submit=measure))
    writer = MagicMock(computed=0, commit_if_due=end_when_the_model_is_idle)
    runner = Runner(
        workers, Fake(submit=restore_at_once), RestoredFolder(tmp_path), writer, MagicMock()
    )
    tasks = [PendingTask("set", name, [cell(name, "x", FRAMES)], None, 1.0) for name in "abcd"]
    runner.run(lambda: iter(tasks), MagicMock())
    assert (len(held), max(held)) == (4, most)


@given(st.integers(1, 9), st.randoms())
def test_any_number_of_models_and_their_pairs_are_each_measured_once(tmp_path_factory, n, random):
    labels = "abcdefghi"[:n]
    wanted = [(), *combinations(labels, 1), *combinations(labels, 2)]
    cells = {
        name: [cell(name, each) for each in random.sample(wanted, len(wanted))] for name in "xy"
    }
    measured, passes, progress = [], [], MagicMock()

    def pending():
        passes.append(set())
        return (PendingTask("set", name, each, None, 1.0) for name, each in cells.items())

    def measure(_, given, *__):
        measured.extend((each.name, each.labels) for each in given)
        passes[-1].update(*(each.labels for each in given))
        return InProcess().submit(Outcome)

    workers = Fake(size=1, measuring=Fake(submit=measure))
    folder, writer = RestoredFolder(tmp_path_factory.getbasetemp()), MagicMock(computed=0)
    Runner(workers, Fake(submit=restore_at_once), folder, writer, MagicMock()).run(
        pending, progress
    )
    assert sorted(measured) == sorted((name, each) for name in "xy" for each in wanted)
    assert max(map(len, passes)) <= MOST_MODELS
    assert sum(call.args[1] for call in progress.ended.call_args_list) == pytest.approx(2)


def test_the_folder_keeps_to_its_size_but_spares_what_is_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(restored_module, "MOST_BYTES", 16)
    monkeypatch.setattr(restored_module, "LEAST_FRAMES", 0)
    folder, (a, b, c) = RestoredFolder(tmp_path), (each * 32 for each in "abc")
    folder.path.mkdir()
    folder.add({key: Restored(folder.path).write(key, b"1234") for key in (a, b, c)})
    folder.shrink({a})
    assert list(map(RestoredFolder(tmp_path).has, (a, b, c))) == [True, False, True]
    assert Restored(folder.path).read(c) == b"1234"
