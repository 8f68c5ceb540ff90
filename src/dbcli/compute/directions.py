"""Where a line kernel's angle comes from (section 3.3)."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from dbcli.arrays import Image
from dbcli.compute.restore.controls import random_angle
from dbcli.compute.restore.kernel import wrap_angle
from dbcli.compute.restore.radon import radon_angle
from dbcli.compute.restore.tensor import TensorEstimate, structure_tensor
from dbcli.compute.scene import Scene
from dbcli.manifests.study import Radon, Tensor


class Estimate(NamedTuple):
    angle_deg: float
    others: dict[str, float | None]
    spent_ms: float


class Direction(Protocol):
    def estimate(self, scene: Scene) -> Estimate: ...


@dataclass(frozen=True)
class Fixed:
    angle_deg: float

    def estimate(self, scene: Scene) -> Estimate:
        return Estimate(self.angle_deg, {}, 0.0)


@dataclass(frozen=True)
class RandomDirection:
    seed: int

    def estimate(self, scene: Scene) -> Estimate:
        return Estimate(random_angle(self.seed, scene.frames.name), {}, 0.0)


@dataclass(frozen=True)
class TensorDirection:
    settings: Tensor
    printed: bool

    def estimate(self, scene: Scene) -> Estimate:
        tensor, spent_ms = self.of_scene(scene)
        angle = tensor.angle_deg(printed=self.printed)
        return Estimate(angle, {"confidence": tensor.confidence}, spent_ms)

    def of_scene(self, scene: Scene) -> tuple[TensorEstimate, float]:
        grey = scene.grey
        return scene.memo.timed(self.settings, lambda: self.of_image(grey))

    def of_image(self, grey: Image) -> TensorEstimate:
        return structure_tensor(grey, **self.settings.model_dump())


@dataclass(frozen=True)
class RadonDirection:
    settings: Radon
    printed: bool
    offset_deg: float = 0.0

    def estimate(self, scene: Scene) -> Estimate:
        grey = scene.grey
        printed = self.printed and grey.shape[0] != grey.shape[1]  # A square needs no padding.
        angle, spent_ms = scene.memo.timed(
            (self.settings, printed),
            lambda: radon_angle(grey, printed=printed, **self.settings.model_dump()),
        )
        return Estimate(wrap_angle(angle + self.offset_deg), {}, spent_ms)
