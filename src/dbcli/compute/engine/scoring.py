"""The one scoring loop: frames × views × methods × measures, with shared work done once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import prod
from typing import Any

from dbcli.compute.engine.array_cache import ArrayCache
from dbcli.compute.engine.outcomes import Failure, Outcome
from dbcli.compute.engine.plan import Cell
from dbcli.compute.engine.protocols import Measure, Method, Output
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.samples import INPUT, Memo, Sample, Scene, View
from dbcli.compute.engine.scratch import ScratchError, task_scratch
from dbcli.ingest.clips import Frame, Reader
from dbcli.vision.warm_up import prepare_measuring

_BATCH_PIXELS = 8_000_000

#: The cells that read each method's output of one frame in one view.
Wanted = dict[Method, list[Cell]]


@task_scratch()
def compute_cells(cells: Sequence[Cell], restored: Restored, cache: ArrayCache) -> Outcome:
    """What a worker calls. The cells are of one clip, whose frames are read one at a time."""
    prepare_measuring()
    frames: dict[int, Frame] = {}
    wanted: dict[int, dict[View, Wanted]] = defaultdict(dict)
    for cell in cells:
        for frame, method in cell.outputs:
            frames[frame.place] = frame
            wanted[frame.place].setdefault(cell.view, {}).setdefault(method, []).append(cell)
    scorer = _Scorer(cells)
    for place, frame in sorted(frames.items()):
        reader = Reader()
        for view, by_method in wanted[place].items():
            with scorer.attempt(cell for of_method in by_method.values() for cell in of_method):
                scorer.score(Scene(frame, view, reader, restored, cache), by_method)
    for cell in cells:
        if not cell.outputs:  # It works on stored results.
            scorer.finish(cell, "cpu")
    scorer.outcome.cached_bytes = cache.written
    return scorer.outcome


class _Scorer:
    def __init__(self, cells: Sequence[Cell]):
        self.outcome = Outcome()
        #: What each open cell's measure has kept so far. A cell leaves when it ends or fails.
        self._kept: dict[str, Any] = {cell.key: None for cell in cells}

    @contextmanager
    def attempt(self, cells: Iterable[Cell]) -> Iterator[None]:
        """An error is recorded, and costs only the results of these cells."""
        try:
            yield
        except ScratchError:
            raise
        except Exception as error:
            self._fail(cells, error)

    def score(self, scene: Scene, wanted: Wanted) -> None:
        """Only a few outputs are held at a time: one, unless a measure gains from a batch."""
        batched = any(cell.scorer.batched for cells in wanted.values() for cell in cells)
        size = max(1, _BATCH_PIXELS // prod(scene.input.shape[:2])) if batched else 1
        images = self._images(scene, wanted)
        while batch := list(islice(images, size)):
            by_measure: dict[Measure, list[tuple[Cell, Sample]]] = defaultdict(list)
            for cell, sample in (pair for image in batch for pair in image):
                if cell.key in self._kept:
                    by_measure[cell.scorer].append((cell, sample))
            for measure, of_measure in by_measure.items():
                cells, samples = zip(*of_measure, strict=True)
                with self.attempt(cells):
                    kept = measure.add_all([self._kept[cell.key] for cell in cells], samples)
                    for cell, sample, value in zip(cells, samples, kept, strict=True):
                        self._kept[cell.key] = value
                        if cell.outputs[-1][0].place == scene.frame.place:
                            self.finish(cell, sample.device)

    def finish(self, cell: Cell, device: str) -> None:
        with self.attempt([cell]):
            result = cell.scorer.finish(self._kept.pop(cell.key))
            self.outcome.add(cell.key, result, cell.scorer.device() or device)

    def _images(self, scene: Scene, wanted: Wanted) -> Iterator[list[tuple[Cell, Sample]]]:
        """For each distinct image in turn, the cells that read it."""
        by_identity: dict[Hashable, list[tuple[Method, Output]]] = defaultdict(list)
        falling_back: list[Cell] = []
        for method, cells in wanted.items():
            try:
                output = method.output(scene)
                by_identity[output.identity].append((method, output))
            except Exception as error:
                falling_back += self._method_failed(method, cells, error)
        for identity, outputs in by_identity.items():
            memo, readers = scene.memos.get(identity) or Memo(), []
            for method, output in outputs:
                try:
                    sample = _sample(scene, output, memo)
                    readers += [(cell, sample) for cell in wanted[method]]
                except Exception as error:
                    falling_back += self._method_failed(method, wanted[method], error)
            yield readers
        if falling_back:
            sample = Sample(scene, scene.input, INPUT, scene.memos[INPUT], {}, "cpu", fallback=True)
            yield [(cell, sample) for cell in falling_back]

    def _method_failed(self, method: Method, cells: list[Cell], error: Exception) -> list[Cell]:
        """The cells that go on with the input. A lack of memory says nothing of the method."""
        memory = isinstance(error, MemoryError) or "Insufficient memory" in str(error)
        stopped = [cell for cell in cells if memory or not cell.may_fall_back]
        if stopped or method.from_user:
            self._fail(stopped, error)
        return [cell for cell in cells if cell.key in self._kept]

    def _fail(self, cells: Iterable[Cell], error: Exception) -> None:
        self.outcome.failures.add(Failure.of(error))
        for cell in cells:
            self._kept.pop(cell.key, None)


def _sample(scene: Scene, output: Output, memo: Memo) -> Sample:
    """Make the image, unless an output of the same identity has left it in the memo."""
    image, elapsed_ms = memo.timed("image", output.make)
    timing = {} if output.spent_ms is None else {"restore_ms": output.spent_ms + elapsed_ms}
    return Sample(scene, image, output.identity, memo, output.estimates | timing, output.device)
