"""Methods' outputs outside a run, one frame at a time, for what is exported or drawn."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dbcli.arrays import Image
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.protocols import Method, Restorer
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.samples import Scene, View
from dbcli.compute.engine.workers import LocalWorkers
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.usercode.code import barred_code
from dbcli.compute.usercode.trust import NotAllowedError
from dbcli.errors import UserError
from dbcli.ingest.clips import Frame, Reader
from dbcli.warehouse.reader import Snapshot

#: Gives a whole frame in colour, with a method's output of it.
OutputOf = Callable[[Frame, Method], tuple[Scene, Image]]


@contextmanager
def outputs_on_demand(
    warehouse: Snapshot, device: str, wanted: Iterable[tuple[str, str]]
) -> Iterator[OutputOf]:
    """`wanted` has the data sets and labels of the methods that will be asked for."""
    named = {(dataset, f"method {label}") for dataset, label in wanted}
    if barred := {name for _, name in barred_code(warehouse) & named}:
        raise NotAllowedError(barred, warehouse.root)
    with (
        TemporaryDirectory(prefix="dbcli-") as folder,
        closing(Models(LocalWorkers(0), device, Path(folder))) as models,
    ):
        restorer: Restorer = models

        def output_of(frame: Frame, method: Method) -> tuple[Scene, Image]:
            for future in restorer.submit(method.restorations()):
                if isinstance(failure := future.result(), Failure):
                    raise UserError(failure.message)
            scene = Scene(frame, View(colour=True), Reader(), Restored(Path(folder)))
            image = method.output(scene).make()
            for restoration in method.restorations():
                scene.restored.file(restoration.key).unlink()
            return scene, image

        yield output_of
