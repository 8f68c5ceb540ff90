"""Models are fed ahead, and in batches only where that changes nothing. No test here is timed."""

import sys
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import MagicMock, patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dbcli
from dbcli.compute import timing
from dbcli.compute.engine import runner
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.restored import Restored
from dbcli.compute.methods.models import Model, feeding
from dbcli.compute.methods.models.batches import Batches
from dbcli.compute.methods.models.calling import as_model
from dbcli.compute.methods.models.feeding import Feed, Wanted
from dbcli.compute.methods.models.loaded import Loaded
from dbcli.compute.methods.models.outputs import unpack
from dbcli.compute.methods.models.running import Registered, Restoration, Running
from dbcli.compute.methods.models.video import Input
from dbcli.errors import UserError
from dbcli.ingest.files import file_digest
from dbcli.ingest.images import ImageFile, encode_png
from tests.compute.methods.plugins import (
    LIVE,
    frame,
    source_of,
    tiny_network,
    write_checkpoint,
    write_graph,
)
from tests.helpers.faults import wait_until
from tests.helpers.small import write


@dataclass(eq=False)
class Watched:
    image: np.ndarray | None
    digest: str
    decoded: threading.Event = field(default_factory=threading.Event)

    def read(self, reader):
        self.decoded.set()
        if self.image is None:
            raise UserError("It is damaged.")
        return self.image


def wanted(images):
    return [
        Wanted(str(n), Input(Watched(each, str(n)), f"set/{n}")) for n, each in enumerate(images)
    ]


def frames(count, *size):
    return [frame(*size) * np.float32(1 - n / 20) for n in range(count)]


def fed(loaded, asked):
    """Each frame's pixels or failure, when the model knows of all that follow it."""
    with TemporaryDirectory() as folder, patch.object(feeding, "Loaded", lambda *_: loaded):
        restored = Restored(Path(folder))
        feed = Feed(LIVE, "auto", restored, live=MagicMock())
        futures = [feed.restore(each, None) for each in asked]
        while feed.step():
            pass
        made = [pixels_or_failure(restored, future.result()) for future in futures]
        feed.close()
    return made


def pixels_or_failure(restored, written):
    return (
        written.message if isinstance(written, Failure) else unpack(restored.read(*written)).pixels
    )


def on_gpu(model, sizes):
    """It claims to be on a GPU, and notes the size of each batch."""

    def restore(images):
        sizes.append(len(images))
        return model.restore(images)

    return Loaded(LIVE, "auto", replace(model, restore=restore, device="cuda"))


def assert_as_alone(found, loaded, asked):
    for pixels, each in zip(found, asked, strict=True):
        alone = loaded.restore(*each.input).pixels
        np.testing.assert_allclose(pixels / 65535, alone / 65535, atol=3e-5)


def test_the_next_frames_are_decoded_while_the_model_works_but_not_all_of_them():
    asked, ready = wanted(frames(20)), []

    def restore(image):
        if not ready:
            ready.append(all(each.input.source.decoded.wait(30) for each in asked[1:5]))
            ready.append(asked[-1].input.source.decoded.is_set())
        return image

    loaded = Loaded(LIVE, "auto", as_model("ours", restore, {}))
    assert_as_alone(fed(loaded, asked), loaded, asked)
    assert ready == [True, False]


def test_a_function_gets_single_frames_in_order_and_may_reuse_its_output():
    asked, seen, kept = wanted(frames(9)), [], np.empty_like(frame())

    def restore(image):
        seen.append(image.mean())
        kept[:] = image
        return kept

    found = fed(on_gpu(as_model("ours", restore, {}), sizes := []), asked)
    assert (sizes, seen) == ([1] * 9, [each.input.source.image.mean() for each in asked])
    for pixels, each in zip(found, asked, strict=True):
        np.testing.assert_allclose(pixels / 65535, each.input.source.image, atol=1e-5)


@given(st.lists(st.booleans(), max_size=20), st.integers(1, 9))
def test_only_what_fails_alone_is_lost_whatever_fits_in_memory(good, fitting):
    def work(batch):
        if len(batch) > fitting:
            raise RuntimeError("CUDA out of memory.")
        return [n // good[n] for n in batch]

    batches = Batches(800)
    found = list(batches.run(work, range(len(good)), 100, lambda n, error: Failure(str(n), True)))
    assert found == [n if ok else Failure(str(n), True) for n, ok in enumerate(good)]
    assert batches.size(100) >= min(fitting // 2, 8)


def test_batches_keep_to_one_size_shrink_to_fit_and_spare_a_bad_frames_mates():
    def restore(images):
        assert len({each.shape for each in images}) == 1
        if len(images) > 3 or images[0].shape[0] == 50:
            raise RuntimeError("CUDA out of memory.")
        if not all(each.any() for each in images):
            raise ValueError("black")
        return [each / 2 for each in images]

    images = [*frames(6), frame() * 0, frame(), None, *frames(3, 40, 40), frame(50, 50)]
    loaded = on_gpu(Model(restore, "cpu", takes_batches=True), sizes := [])
    found = fed(loaded, asked := wanted(images))
    failed = {n: each for n, each in enumerate(found) if isinstance(each, str)}
    assert failed.keys() == {6, 8, 12}
    assert ("set/6: ValueError" in failed[6], "set/12: it ran out" in failed[12]) == (True, True)
    assert (sizes[3] > 3, max(sizes[4:]) in (2, 3, 4), sizes.count(3) > 0) == (True, True, True)
    kept = [n for n in range(len(asked)) if n not in failed]
    assert_as_alone([found[n] for n in kept], loaded, [asked[n] for n in kept])


@pytest.mark.parametrize(
    ("kind", "batched"),
    [("in training", True), ("batch statistics", False), ("noise", False), ("branch", False)],
)
def test_a_module_gets_batches_only_if_its_frames_do_not_affect_each_other(kind, batched):
    torch = pytest.importorskip("torch")

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.norm = torch.nn.BatchNorm2d(3, track_running_stats=kind != "batch statistics")

        def forward(self, x):
            gain = 0.5 if kind == "branch" and x.mean() > 0.9 * frame().mean() else 1
            noise = torch.rand_like(x) / 100 * (kind == "noise")
            return gain * (x + torch.dropout(self.norm(x), 0.5, self.training) / 100 + noise)

    model, asked = as_model("ours", Network().train(), {}), wanted(frames(7))
    found = fed(on_gpu(model, sizes := []), asked)
    assert sizes == [1, 1, 2, *([7] if batched else [1] * 7)]
    assert_as_alone(found, on_cpu := Loaded(LIVE, "auto", model), asked)
    assert on_cpu.batch_size(frame()) == 1


def test_a_checkpoints_batch_gives_what_single_frames_give(tmp_path):
    source = source_of(write_checkpoint(tmp_path / "w.pth", tiny_network("nafnet")))
    loaded, asked = Loaded(source, "cpu:0"), wanted(frames(3))
    assert_as_alone(fed(loaded, asked), Loaded(source, "cpu"), asked)
    assert loaded.batch_size(frame()) == 8


@pytest.mark.parametrize(
    ("batch", "body", "size"),
    [
        ("N", "y = Mul(x, x)", 8),
        ("1", "y = Mul(x, x)", 1),
        ("4", "y = ReduceMean<axes=[0]>(x)", 1),
        ("N", "m = ReduceMean(x) y = Mul(x, m)", 1),
        ("N", "y = ReduceMean<axes=[0]>(x)", 1),
    ],
)
def test_an_onnx_graph_gets_the_batches_that_it_takes_and_keeps_apart(tmp_path, batch, body, size):
    source = write_graph(tmp_path / "m.onnx", body, f"float[{batch},3,H,W]")
    loaded, asked = Loaded(source, "cpu:0"), wanted(frames(3))
    assert_as_alone(fed(loaded, asked), Loaded(source, "cpu"), asked)
    assert loaded.batch_size(frame()) == size


def test_its_process_works_on_unasked_and_a_crash_costs_only_its_own_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = """
        import os, pathlib
        def f(x):
            level = round(float(x[0, 0, 0]) * 255)
            pathlib.Path(f"{level}.seen").touch()
            return os._exit(1) if level == 15 else x
    """
    write("m.py", code)
    source, asked = source_of("m.py:f", tmp_path), []
    for level in range(10, 17):
        (file := tmp_path / f"{level}.png").write_bytes(
            encode_png(np.full((32, 32, 3), level, "u1"))
        )
        given = Input(ImageFile(file, file_digest(file)), f"set/{level}")
        asked.append(Restoration(Registered(source, "identity"), Wanted(str(level), given)))
    model = Running(source, "cpu", restored := Restored(tmp_path))
    try:
        model.queue += asked[:2]
        assert model.restore(asked[0], True).keys() == {"10"}
        wait_until(Path("11.seen").exists)
        model.queue += asked[2:]
        made = [pixels_or_failure(restored, model.restore(each, True)) for each in asked[1:]]
    finally:
        model.close()
    assert "crashed on set/15" in made.pop(4)
    assert [each[0, 0, 0] // 257 for each in made] == [11, 12, 13, 14, 16]


def test_a_model_runs_ahead_of_a_worker_that_is_stuck_and_restores_no_frame_twice(
    small, monkeypatch
):
    code = """
        def f(x):
            with open("calls", "a") as calls:
                calls.write("x")
            return x * 0.9
    """
    write("m.py", code)
    monkeypatch.setattr(timing.Timer, "before_workers", lambda *_: None)
    monkeypatch.setattr(runner, "FRAMES_AHEAD", 3)
    compute_cells, probes, seen = runner.compute_cells, 5, []

    def stuck(*args):
        wait_until(lambda: seen or len(Path("calls").read_text()) >= probes + 1 + 3)
        seen.append(len(Path("calls").read_text()) - probes)
        return compute_cells(*args)

    monkeypatch.setattr(runner, "compute_cells", stuck)
    request = {"study": "quick.toml", "data": {"a": "a"}, "methods": {"ours": "m.py:f"}}
    assert not dbcli.run(warehouse="w", workers=0, **request).failures
    assert (seen[0], seen[-1]) == (4, 6)


def test_a_gpu_that_a_batch_has_spoilt_leaves_no_frame_without_an_answer(monkeypatch):
    error = RuntimeError("CUDA error: device-side assert triggered")
    torch = MagicMock(**{"cuda.empty_cache.side_effect": error})
    monkeypatch.setitem(sys.modules, "torch", torch)

    def restore(images):
        if len(sizes) > 3:  # After the check of batches.
            raise error
        return images

    loaded = on_gpu(Model(restore, "cpu", takes_batches=True), sizes := [])
    assert ["device-side" in each for each in fed(loaded, wanted(frames(3)))] == [True] * 3


def test_a_model_gives_back_its_gpu_memory_before_another_runs(small):
    code = """
        import sys
        from unittest.mock import MagicMock, patch

        def note(what):
            with open("notes", "a") as notes:
                notes.write(what)

        def f(x, name):
            torch = sys.modules["torch"] = MagicMock(Tensor=type)
            torch.cuda.empty_cache = lambda: note(name.upper())
            note(name)
            return x * 0.9
    """
    write("m.py", code)
    options = {name: {"name": name} for name in "ab"}
    request = {"methods": dict.fromkeys("ab", "m.py:f"), "method_options": options}
    dbcli.run(warehouse="w", workers=0, study="quick.toml", data={"a": "a"}, **request)
    notes = Path("notes").read_text()
    assert ["aAb" in notes, "ab" in notes, "ba" in notes, "Aa" in notes] == [True, *[False] * 3]
