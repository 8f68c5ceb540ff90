"""Where a line kernel's angle comes from (section 3.3)."""

from typing import NamedTuple, Protocol

from dbcli.arrays import Image
from dbcli.compute.engine.samples import Scene
from dbcli.digests import keyed
from dbcli.manifests.study import Radon, Tensor
from dbcli.vision.controls import random_angle
from dbcli.vision.deconvolution.kernel import wrap_angle
from dbcli.vision.deconvolution.radon import radon_angle
from dbcli.vision.deconvolution.tensor import TensorEstimate, structure_tensor


class AngleEstimate(NamedTuple):
    angle_deg: float
    others: dict[str, float | None]
    spent_ms: float


class Direction(Protocol):
    def estimate(self, scene: Scene) -> AngleEstimate: ...


@keyed("Fixed", "angle_deg")
class Fixed:
    angle_deg: float

    def estimate(self, scene: Scene) -> AngleEstimate:
        return AngleEstimate(self.angle_deg, {}, 0.0)


@keyed("RandomDirection", "seed")
class RandomDirection:
    seed: int

    def estimate(self, scene: Scene) -> AngleEstimate:
        return AngleEstimate(random_angle(self.seed, scene.frame.name), {}, 0.0)


@keyed("TensorDirection", "settings printed")
class TensorDirection:
    settings: Tensor
    printed: bool

    def estimate(self, scene: Scene) -> AngleEstimate:
        tensor, spent_ms = self.of_scene(scene)
        angle = tensor.angle_deg(printed=self.printed)
        return AngleEstimate(angle, {"confidence": tensor.confidence}, spent_ms)

    def of_scene(self, scene: Scene) -> tuple[TensorEstimate, float]:
        grey = scene.grey
        return scene.memo.timed(self.settings, lambda: self.of_image(grey))

    def of_image(self, grey: Image) -> TensorEstimate:
        return structure_tensor(grey, **self.settings.model_dump())


@keyed("RadonDirection", "settings printed offset_deg")
class RadonDirection:
    settings: Radon
    printed: bool
    offset_deg: float = 0.0

    def estimate(self, scene: Scene) -> AngleEstimate:
        grey = scene.grey
        printed = self.printed and grey.shape[0] != grey.shape[1]  # A square needs no padding.
        angle, spent_ms = scene.memo.timed(
            (self.settings, printed),
            lambda: radon_angle(grey, printed=printed, **self.settings.model_dump()),
        )
        return AngleEstimate(wrap_angle(angle + self.offset_deg), {}, spent_ms)
