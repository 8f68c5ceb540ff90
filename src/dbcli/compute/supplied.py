"""A user's method as a restorer: its whole frame is ready before any measure or crop."""

from dataclasses import dataclass, field

from dbcli.arrays import Image
from dbcli.compute.models.restoration import Restoration, unpack
from dbcli.compute.restorers import Restorer, Step
from dbcli.compute.running.tasks import FailedError, Failure
from dbcli.compute.scene import Scene
from dbcli.errors import UserError
from dbcli.ingest.images import ImageFile, to_unit_range


@dataclass(frozen=True)
class FromFile(Restorer):
    digest: str
    file: ImageFile = field(compare=False)
    problem: str | None = field(compare=False)

    def resolve(self, scene: Scene) -> Step:
        if self.problem:
            raise UserError(self.problem)
        return Step(self, lambda: scene.see(self._read(scene)), spent_ms=None)

    def _read(self, scene: Scene) -> Image:
        return scene.frames.memo(self, self.file.read_rgb)


@dataclass(frozen=True)
class FromModel(Restorer):
    digest: str
    restoration: Restoration = field(compare=False)

    def resolve(self, scene: Scene) -> Step:
        packed = scene.frames.restored[self.restoration.key]
        if isinstance(packed, Failure):
            raise FailedError(packed)
        output = unpack(packed)
        return Step(
            self,
            lambda: scene.see(to_unit_range(output.pixels)),
            {"restore_ms": output.restore_ms, "overshoot": output.overshoot},
            spent_ms=None,
            device=output.device,
        )
