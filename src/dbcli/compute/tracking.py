"""One stretch of a sequence through every stream, a frame at a time (section 3.15)."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from dbcli.arrays import Array
from dbcli.compute.measure.features import Keypoints
from dbcli.compute.models.restoration import Restoration
from dbcli.compute.odometry.geometry import Camera
from dbcli.compute.odometry.pnp import Motion, estimate_motion
from dbcli.compute.probes.matches import timed_keypoints
from dbcli.compute.restorers import Reference, Restorer, Step, Unchanged
from dbcli.compute.running.tasks import Failure, Outcome, Restored, Rows
from dbcli.compute.scene import Candidate, Frames, Memo, Scene, View
from dbcli.compute.scoring import Cell, restorations, restore
from dbcli.compute.sequences import RgbdFrame
from dbcli.compute.supplied import FromFile, FromModel
from dbcli.errors import UserError

POSE_COLUMNS = ("tx_m", "ty_m", "tz_m", "qx", "qy", "qz", "qw")


@dataclass(frozen=True)
class Tracker:
    """The settings that a step depends on."""

    detector: str
    cap: int
    ratio: float
    threshold_px: float
    iterations: int
    confidence: float
    min_inliers: int

    def motion(
        self, earlier: Keypoints, depth_m: Array, later: Keypoints, camera: Camera
    ) -> Motion:
        settings = {k: v for k, v in vars(self).items() if k not in ("detector", "cap")}
        return estimate_motion(earlier, depth_m, later, camera, **settings)


class Track(NamedTuple):
    """One result: the steps of one stream with one detector."""

    key: str
    tracker: Tracker
    #: One for each frame of the stretch.
    restorers: Sequence[Restorer]


class Scored(NamedTuple):
    """A pixel or feature result of the frame at this place in the stretch."""

    place: int
    cell: Cell


class _Sighting(NamedTuple):
    """What is kept of a stream's frame until the next one."""

    #: Equal for streams that came to the same image.
    identity: Hashable
    keypoints: Keypoints
    detecting_ms: float
    depth_m: Array
    fallback: bool


@dataclass(frozen=True)
class Stretch:
    frames: Sequence[RgbdFrame]
    #: The places of the frames that a neighbouring stretch has too.
    shared: tuple[int, ...]
    problem: str | None


@dataclass(frozen=True)
class StretchTask:
    stretch: Stretch
    cells: Sequence[Track | Scored]

    def needs(self) -> list[Restoration]:
        needed: dict[str, Restoration] = {}
        for place in range(len(self.stretch.frames)):
            for each in restorations(self._wanted(place)):
                if each.key not in needed or place in self.stretch.shared:
                    needed[each.key] = replace(each, keep=place in self.stretch.shared)
        return list(needed.values())

    def run(self, restored: Restored, outcome: Outcome) -> None:
        if self.stretch.problem:
            raise UserError(self.stretch.problem)
        trackers = {cell.key: cell.tracker for cell in self.cells if isinstance(cell, Track)}
        steps: dict[str, list[dict[str, Any]]] = defaultdict(list)
        before: dict[str, _Sighting] = {}
        for place, frame in enumerate(self.stretch.frames):
            if not (wanted := self._wanted(place)):
                continue
            blurred, recorded, depth_m = frame.load()
            scene = Scene(Frames(frame.name, blurred, recorded, restored), View())
            seen, motions = _look(scene, depth_m, wanted, outcome), Memo()
            for key, earlier in before.items():
                row = _step(trackers[key], earlier, seen[key], frame.camera, motions)
                steps[key].append(row | {"step": place})
            before = seen
        for key, rows in steps.items():
            outcome.add(key, Rows("odometry_steps", rows))

    def _wanted(self, place: int) -> dict[Restorer, list[Track | Cell]]:
        wanted: dict[Restorer, list[Track | Cell]] = defaultdict(list)
        for cell in self.cells:
            if isinstance(cell, Track):
                wanted[cell.restorers[place]].append(cell)
            elif cell.place == place:
                wanted[cell.cell.restorer].append(cell.cell)
        return wanted


def _look(
    scene: Scene, depth_m: Array, wanted: dict[Restorer, list[Track | Cell]], outcome: Outcome
) -> dict[str, _Sighting]:
    """Detect for each track, and score each cell with the same image and keypoints."""
    seen = {}
    for restorer, identity, candidate, failure in _candidates(scene, list(wanted)):
        # A user's method that fails is reported, and the blurred frame is never scored as its own.
        refused = failure is not None and isinstance(restorer, FromFile | FromModel)
        if failure and refused:
            outcome.failures.add(failure)
        for cell in wanted[restorer]:
            if isinstance(cell, Track):
                detector, cap = cell.tracker.detector, cell.tracker.cap
                found = timed_keypoints(candidate.memo, candidate.image, detector, cap)
                seen[cell.key] = _Sighting(identity, *found, depth_m, failure is not None)
            elif not refused:
                with outcome.attempt():
                    [result] = cell.probe.score_all(scene, [candidate])
                    outcome.add(cell.key, result, cell.probe.device() or candidate.device)
    return seen


def _candidates(
    scene: Scene, restorers: list[Restorer]
) -> Iterator[tuple[Restorer, Hashable, Candidate, Failure | None]]:
    """Each method's image, one at a time. A method that raises gets the blurred frame."""
    by_image: dict[Hashable, list[tuple[Restorer, Step]]] = defaultdict(list)
    failures = {}
    for restorer in restorers:
        try:
            step = restorer.resolve(scene)
            by_image[step.identity].append((restorer, step))
        except Exception as error:
            failures[restorer] = _failure(error)
    # The probes keep the reference's keypoints in the scene's memo.
    memos: dict[Hashable, Memo] = {Unchanged(): Memo(), Reference(): scene.memo}
    for identity, steps in by_image.items():
        memo = memos.get(identity) or Memo()
        for restorer, step in steps:
            try:
                candidate = restore(step, memo)
            except Exception as error:
                failures[restorer] = _failure(error)
            else:
                yield restorer, identity, candidate, None
    for restorer, failure in failures.items():
        blurred = restore(Unchanged().resolve(scene), memos[Unchanged()])
        yield restorer, Unchanged(), blurred, failure


def _failure(error: Exception) -> Failure:
    """A lack of memory says nothing of the method, so it must not be stored as a fallback."""
    if isinstance(error, MemoryError) or "Insufficient memory" in str(error):
        raise error
    return Failure.of(error)


def _step(
    tracker: Tracker, earlier: _Sighting, later: _Sighting, camera: Camera, motions: Memo
) -> dict[str, Any]:
    motion, solving_ms = motions.timed(
        (tracker, earlier.identity, later.identity),
        lambda: tracker.motion(earlier.keypoints, earlier.depth_m, later.keypoints, camera),
    )
    return {
        "detector": tracker.detector,
        "pnp_status": motion.status,
        "matches": motion.matches,
        "inliers": motion.inliers,
        **dict(zip(POSE_COLUMNS, motion.pose, strict=True)),
        "earlier_fallback": earlier.fallback,
        "later_fallback": later.fallback,
        "odometry_ms": later.detecting_ms + solving_ms,
    }
