"""A user's method as code or weights. It restores whole frames before any crop or measure."""

from dataclasses import dataclass, field

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.outcomes import FailedError, Failure
from dbcli.compute.engine.protocols import Method, Output
from dbcli.compute.engine.samples import Scene
from dbcli.compute.methods.models.hosts import Registered
from dbcli.compute.methods.models.outputs import unpack
from dbcli.compute.methods.models.pool import Restoration
from dbcli.compute.methods.records import registered
from dbcli.compute.methods.variants import ForFrame
from dbcli.digests import result_key
from dbcli.ingest.clips import Frame
from dbcli.ingest.images import to_unit_range
from dbcli.warehouse.reader import Row


@dataclass(frozen=True)
class FromModel(Method):
    digest: str
    restoration: Restoration = field(compare=False)
    from_user = True

    def restorations(self) -> list[Restoration]:
        return [self.restoration]

    def output(self, scene: Scene) -> Output:
        packed = scene.restored[self.restoration.key]
        if isinstance(packed, Failure):
            raise FailedError(packed)
        made = unpack(packed)
        return Output(
            self,
            lambda: scene.see(to_unit_range(made.pixels)),
            {"restore_ms": made.restore_ms, "overshoot": made.overshoot},
            spent_ms=None,
            device=made.device,
        )


def model_method(context: Context, method: Row) -> ForFrame:
    """`method` is a row of the table `methods`."""
    model = context.shared(
        ("model", method["method"], method["dataset"]),
        lambda: registered(method, context.warehouse, context.clips, context.roots),
    )

    def for_frame(frame: Frame) -> tuple[Method, str]:
        restoration = restoration_of(model, frame, context.versions.algorithms)
        return FromModel(restoration.key, restoration), restoration.key

    return for_frame


def restoration_of(model: Registered, frame: Frame, algorithms: int) -> Restoration:
    key = result_key(frame.input.digest, f"{algorithms}:{model.identity}")
    return Restoration(key, model, frame.input, frame.input_name)
