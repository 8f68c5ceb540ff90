"""The branches that only the paper studies (sections 3.4, 3.9 and 3.14)."""

from dataclasses import field, replace

from dbcli.arrays import Image
from dbcli.compute.engine.protocols import Method, Output
from dbcli.compute.engine.samples import INPUT, Scene
from dbcli.compute.methods.directional import Directional, Solver
from dbcli.compute.methods.directions import Direction, Fixed, TensorDirection
from dbcli.digests import keyed
from dbcli.vision.deconvolution.kernel import line_kernel
from dbcli.vision.deconvolution.stopping import stopped_estimates
from dbcli.vision.deconvolution.tiles import blend_tiles, tile_windows
from dbcli.vision.deconvolution.wiener import wiener


@keyed("Adaptive", "direction solver threshold")
class Adaptive(Method):
    """The tensor's angle and equation 15's length. With a threshold, equation 17's fallback."""

    direction: TensorDirection
    solver: Solver
    threshold: float | None = None

    def output(self, scene: Scene) -> Output:
        tensor, _ = self.direction.of_scene(scene)
        length = tensor.length_px(self.solver.support_px)
        output = Directional(self.direction, length, self.solver).output(scene)
        if self.threshold is None:
            return output
        accepted = tensor.confidence >= self.threshold
        output = replace(output, estimates=output.estimates | {"accepted": accepted})
        return output if accepted else replace(output, identity=INPUT, make=lambda: scene.input)


@keyed("Local", "direction solver overlap_px")
class Local(Method):
    """The adaptive branch in each of four overlapping tiles (section 3.4)."""

    direction: TensorDirection
    solver: Solver
    overlap_px: int
    cost_ms = 30.0

    def output(self, scene: Scene) -> Output:
        windows = tile_windows(scene.grey.shape, self.overlap_px)
        tensors, spent_ms = scene.memo.timed(
            (self.direction.settings, self.overlap_px),
            lambda: [self.direction.of_image(scene.grey[window]) for window in windows],
        )
        lengths = [tensor.length_px(self.solver.support_px) for tensor in tensors]
        angles = [tensor.angle_deg(printed=self.direction.printed) for tensor in tensors]

        def make() -> Image:
            tiles = map(self.solver.solve, (scene.input[w] for w in windows), lengths, angles)
            return blend_tiles(list(tiles), scene.input.shape, self.overlap_px)

        return Output(self, make, {"length_px": sum(lengths) / len(lengths)}, spent_ms)


@keyed("Wiener", "direction length_px support_px balance")
class Wiener(Method):
    direction: Fixed
    length_px: int
    support_px: int
    balance: float
    cost_ms = 30.0

    def output(self, scene: Scene) -> Output:
        kernel = line_kernel(self.length_px, self.direction.angle_deg, self.support_px)
        wiener(kernel, kernel, self.balance)  # The first call imports; keep that out of the timing.
        estimates: dict[str, float | None] = {
            "angle_deg": self.direction.angle_deg,
            "length_px": self.length_px,
        }
        return Output(self, lambda: wiener(scene.input, kernel, self.balance), estimates)


@keyed("Stopped", "direction length_px solver min_iterations tv_weight multiplier")
class Stopped(Method):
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

    def output(self, scene: Scene) -> Output:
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
        return Output(
            (path, iterations),
            lambda: image,
            {"angle_deg": angle, "length_px": self.length_px, "iterations": iterations},
            spent_ms + solving_ms * share,
        )
