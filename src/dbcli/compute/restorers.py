"""The built-in methods. Each is its settings, so that it can be part of a result's key.

A restorer first resolves, for one scene, into a step. Methods whose steps are the same, such as
a fallback that accepts and the adaptive branch, share one restoration and its measurements.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import ClassVar

from dbcli.arrays import Array, Image
from dbcli.compute.directions import Direction, Fixed, TensorDirection
from dbcli.compute.restore.controls import placebo
from dbcli.compute.restore.kernel import line_kernel
from dbcli.compute.restore.richardson_lucy import richardson_lucy
from dbcli.compute.restore.stopping import stopped_estimates
from dbcli.compute.restore.tiles import blend_tiles, tile_windows
from dbcli.compute.restore.wiener import wiener
from dbcli.compute.scene import Scene


@dataclass(frozen=True)
class Step:
    #: Equal for steps that give the same image in a scene.
    identity: Hashable
    run: Callable[[], Image]
    estimates: dict[str, float | None] = field(default_factory=dict)
    #: Time spent on estimation, to which the run's is added. None where the run is no restoration.
    spent_ms: float | None = 0.0
    device: str = "cpu"


class Restorer(ABC):
    #: A rough time for one megapixel, which weights progress and time left.
    cost_ms: ClassVar[float] = 12.0

    @abstractmethod
    def resolve(self, scene: Scene) -> Step: ...


@dataclass(frozen=True)
class Unchanged(Restorer):
    def resolve(self, scene: Scene) -> Step:
        return Step(self, lambda: scene.blurred, spent_ms=None)


@dataclass(frozen=True)
class Reference(Restorer):
    """The unblurred frame: a ceiling, and no method."""

    def resolve(self, scene: Scene) -> Step:
        return Step(self, lambda: scene.sharp, spent_ms=None)


@dataclass(frozen=True)
class Placebo(Restorer):
    seed: int

    def resolve(self, scene: Scene) -> Step:
        return Step(self, lambda: placebo(scene.blurred, self.seed, scene.frames.name))


@dataclass(frozen=True)
class Solver:
    support_px: int
    iterations: int
    boundary: str
    start: str

    def kernel(self, length_px: int, angle_deg: float) -> Array:
        return line_kernel(length_px, angle_deg, self.support_px)

    def solve(self, image: Image, length_px: int, angle_deg: float) -> Image:
        kernel = self.kernel(length_px, angle_deg)
        return richardson_lucy(
            image, kernel, self.iterations, boundary=self.boundary, start=self.start
        )


@dataclass(frozen=True)
class Directional(Restorer):
    """One line of a set length, in a direction from any source (section 3.3)."""

    direction: Direction
    length_px: int
    solver: Solver

    def resolve(self, scene: Scene) -> Step:
        angle, estimates, spent_ms = self.direction.estimate(scene)
        return Step(
            (self.solver, self.length_px, angle),
            lambda: self.solver.solve(scene.blurred, self.length_px, angle),
            estimates | {"angle_deg": angle, "length_px": self.length_px},
            spent_ms,
        )


@dataclass(frozen=True)
class Adaptive(Restorer):
    """The tensor's angle and equation 15's length. With a threshold, equation 17's fallback."""

    direction: TensorDirection
    solver: Solver
    threshold: float | None = None

    def resolve(self, scene: Scene) -> Step:
        tensor, _ = self.direction.of_scene(scene)
        length = tensor.length_px(self.solver.support_px)
        step = Directional(self.direction, length, self.solver).resolve(scene)
        if self.threshold is None:
            return step
        accepted = tensor.confidence >= self.threshold
        step = replace(step, estimates=step.estimates | {"accepted": accepted})
        return step if accepted else replace(step, identity=Unchanged(), run=lambda: scene.blurred)


@dataclass(frozen=True)
class Local(Restorer):
    """The adaptive branch in each of four overlapping tiles (section 3.4)."""

    direction: TensorDirection
    solver: Solver
    overlap_px: int
    cost_ms = 30.0

    def resolve(self, scene: Scene) -> Step:
        windows = tile_windows(scene.grey.shape, self.overlap_px)
        tensors, spent_ms = scene.memo.timed(
            (self.direction.settings, self.overlap_px),
            lambda: [self.direction.of_image(scene.grey[window]) for window in windows],
        )
        lengths = [tensor.length_px(self.solver.support_px) for tensor in tensors]
        angles = [tensor.angle_deg(printed=self.direction.printed) for tensor in tensors]

        def run() -> Image:
            tiles = map(self.solver.solve, (scene.blurred[w] for w in windows), lengths, angles)
            return blend_tiles(list(tiles), scene.blurred.shape, self.overlap_px)

        return Step(self, run, {"length_px": sum(lengths) / len(lengths)}, spent_ms)


@dataclass(frozen=True)
class Wiener(Restorer):
    direction: Fixed
    length_px: int
    support_px: int
    balance: float
    cost_ms = 30.0

    def resolve(self, scene: Scene) -> Step:
        kernel = line_kernel(self.length_px, self.direction.angle_deg, self.support_px)
        wiener(kernel, kernel, self.balance)  # The first call imports; keep that out of the timing.
        estimates: dict[str, float | None] = {
            "angle_deg": self.direction.angle_deg,
            "length_px": self.length_px,
        }
        return Step(self, lambda: wiener(scene.blurred, kernel, self.balance), estimates)


@dataclass(frozen=True)
class Stopped(Restorer):
    """Discrepancy-stopped RL or RL-TV (section 3.14). The solver's iterations are the most."""

    direction: Direction
    length_px: int
    solver: Solver
    min_iterations: int
    tv_weight: float
    multiplier: float
    #: Other multipliers whose stops the same pass can record. They never change the result.
    alongside: tuple[float, ...] = field(default=(), compare=False)
    cost_ms = 60.0

    def resolve(self, scene: Scene) -> Step:
        angle, _, spent_ms = self.direction.estimate(scene)
        multipliers = tuple(sorted({self.multiplier, *self.alongside}))
        path = (self.solver, self.length_px, angle, self.min_iterations, self.tv_weight)
        stops, solving_ms = scene.memo.timed(
            (path, multipliers),
            lambda: stopped_estimates(
                scene.grey,
                self.solver.kernel(self.length_px, angle),
                tv_weight=self.tv_weight,
                multipliers=multipliers,
                min_iterations=self.min_iterations,
                max_iterations=self.solver.iterations,
                boundary=self.solver.boundary,
                start=self.solver.start,
            ),
        )
        iterations, image = stops[self.multiplier]
        share = iterations / max(stop for stop, _ in stops.values())
        return Step(
            (path, iterations),
            lambda: image,
            {"angle_deg": angle, "length_px": self.length_px, "iterations": iterations},
            spent_ms + solving_ms * share,
        )
