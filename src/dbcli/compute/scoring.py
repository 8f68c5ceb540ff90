"""The one loop of every image stage: views × methods × measures, with shared work done once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

from dbcli.compute.models.restoration import Restoration
from dbcli.compute.probes import Probe
from dbcli.compute.restorers import Restorer, Step
from dbcli.compute.running.tasks import Outcome, Restored
from dbcli.compute.scene import Candidate, Frames, Memo, Scene, View
from dbcli.compute.supplied import FromModel

_BATCH_PIXELS = 4_000_000


class Cell(NamedTuple):
    """One result: a measure of a method's output in a view."""

    key: str
    view: View
    restorer: Restorer
    probe: Probe


class FrameSource(Protocol):
    def load(self, restored: Restored) -> Frames: ...


@dataclass(frozen=True)
class ImageTask:
    source: FrameSource
    cells: Sequence[Cell]

    def needs(self) -> list[Restoration]:
        return restorations(cell.restorer for cell in self.cells)

    def run(self, restored: Restored, outcome: Outcome) -> None:
        score(self.source.load(restored), self.cells, outcome)


def restorations(restorers: Iterable[Restorer]) -> list[Restoration]:
    return list({r.digest: r.restoration for r in restorers if isinstance(r, FromModel)}.values())


def score(frames: Frames, cells: Sequence[Cell], outcome: Outcome) -> None:
    for view in dict.fromkeys(cell.view for cell in cells):
        score_scene(Scene(frames, view), [cell for cell in cells if cell.view == view], outcome)


def score_scene(scene: Scene, cells: Sequence[Cell], outcome: Outcome) -> None:
    """Only a few outputs are held at a time: one, unless a measure gains from a batch."""
    by_restorer = defaultdict(list)
    for cell in cells:
        by_restorer[cell.restorer].append(cell)
    by_image: dict[Hashable, list[tuple[Step, list[Cell]]]] = defaultdict(list)
    for restorer, own in by_restorer.items():
        with outcome.attempt():
            step = restorer.resolve(scene)
            by_image[step.identity].append((step, own))
    batched = any(cell.probe.batched for cell in cells)
    size = max(1, _BATCH_PIXELS // scene.blurred.size) if batched else 1
    images = iter(by_image.values())
    while batch := list(islice(images, size)):
        by_probe: dict[Probe, list[tuple[str, Candidate]]] = defaultdict(list)
        for steps in batch:
            memo = Memo()
            with outcome.attempt():
                for step, own in steps:
                    candidate = restore(step, memo)
                    for cell in own:
                        by_probe[cell.probe].append((cell.key, candidate))
        for probe, wanted in by_probe.items():
            with outcome.attempt():
                results = probe.score_all(scene, [candidate for _, candidate in wanted])
                for (key, candidate), result in zip(wanted, results, strict=True):
                    outcome.add(key, result, probe.device() or candidate.device)


def restore(step: Step, memo: Memo) -> Candidate:
    """Run a step, unless an equal one has left its image in the memo."""
    image, elapsed_ms = memo.timed("image", step.run)
    timing = {} if step.spent_ms is None else {"restore_ms": step.spent_ms + elapsed_ms}
    return Candidate(image, step.estimates | timing, step.device, memo)
