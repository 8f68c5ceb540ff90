"""The yardsticks that every method is held against."""

from collections.abc import Sequence

from dbcli.arrays import Image
from dbcli.compute.engine.protocols import Method, Output, Restoration
from dbcli.compute.engine.samples import INPUT, REFERENCE, Scene
from dbcli.digests import keyed
from dbcli.vision.controls import placebo


@keyed("Unchanged")
class Unchanged(Method):
    def output(self, scene: Scene) -> Output:
        return Output(INPUT, lambda: scene.input, spent_ms=None)


@keyed("Reference")
class Reference(Method):
    """The unblurred frame: a yardstick, and no method."""

    def output(self, scene: Scene) -> Output:
        return Output(REFERENCE, lambda: scene.reference, spent_ms=None)


@keyed("Placebo", "seed")
class Placebo(Method):
    seed: int

    def output(self, scene: Scene) -> Output:
        return Output(self, lambda: placebo(scene.input, self.seed, scene.frame.name))


@keyed("Noisy", "method seed")
class Noisy(Method):
    """One run of a method: its output with the placebo's noise, which no method can foresee."""

    method: Method
    seed: int

    @property
    def from_user(self) -> bool:
        return self.method.from_user

    def restorations(self) -> Sequence[Restoration]:
        return self.method.restorations()

    def output(self, scene: Scene) -> Output:
        plain = self.method.output(scene)

        def make() -> Image:
            return placebo(scene.memo(plain.identity, plain.make), self.seed, scene.frame.name)

        return Output((plain.identity, self.seed), make, spent_ms=None, device=plain.device)
