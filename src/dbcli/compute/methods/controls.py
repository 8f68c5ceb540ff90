"""The controls that every method is compared with."""

from dbcli.compute.engine.protocols import Method, Output
from dbcli.compute.engine.samples import INPUT, REFERENCE, Scene
from dbcli.digests import keyed
from dbcli.vision.controls import placebo, sharpen


@keyed("Unchanged")
class Unchanged(Method):
    def output(self, scene: Scene) -> Output:
        return Output(INPUT, lambda: scene.input, spent_ms=None)


@keyed("Reference")
class Reference(Method):
    """The unblurred frame, which shows what perfect deblurring would gain."""

    def output(self, scene: Scene) -> Output:
        return Output(REFERENCE, lambda: scene.reference, spent_ms=None)


@keyed("Placebo", "seed")
class Placebo(Method):
    seed: int

    def output(self, scene: Scene) -> Output:
        return Output(self, lambda: placebo(scene.input, self.seed, scene.frame.name))


@keyed("Sharpen")
class Sharpen(Method):
    """A cheap trick that knows nothing of the blur. A method should do better."""

    def output(self, scene: Scene) -> Output:
        return Output(self, lambda: sharpen(scene.input))
