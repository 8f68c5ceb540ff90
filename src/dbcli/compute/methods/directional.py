"""Richardson–Lucy with one straight line as its kernel (sections 3.2 and 3.3)."""

from dbcli.arrays import Array, Image
from dbcli.compute.engine.protocols import Method, Output
from dbcli.compute.engine.samples import Scene
from dbcli.compute.methods.directions import Direction
from dbcli.digests import keyed
from dbcli.vision.deconvolution.kernel import line_kernel
from dbcli.vision.deconvolution.richardson_lucy import richardson_lucy


@keyed("Solver", "support_px iterations boundary start")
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


@keyed("Directional", "direction length_px solver")
class Directional(Method):
    """One line of a set length, in a direction from any source (section 3.3)."""

    direction: Direction
    length_px: int
    solver: Solver

    def output(self, scene: Scene) -> Output:
        angle, estimates, spent_ms = self.direction.estimate(scene)
        return Output(
            (self.solver, self.length_px, angle),
            lambda: self.solver.solve(scene.input, self.length_px, angle),
            estimates | {"angle_deg": angle, "length_px": self.length_px},
            spent_ms,
        )
