"""A function whose row of `methods` has null for `probes`. It is known by its address and files.

It has no stored outputs to compare with, so it must reproduce a few of its stored PSNRs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dbcli.arrays import Array
from dbcli.compute.engine.context import stage_view
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.samples import Scene, View
from dbcli.compute.methods.models.probes import Excerpt, Probe
from dbcli.compute.usercode.code import UserCode
from dbcli.ingest.clips import Frame, Reader
from dbcli.ingest.images import to_unit_range
from dbcli.manifests.study import Study
from dbcli.vision.pixels import psnr
from dbcli.warehouse.reader import Row, Snapshot
from dbcli.warehouse.stale import changed_model_files

_ROUNDING_DB = 0.002


def address_identity(row: Row, function: str) -> str:
    return f"{row['digest']}:{row['source']}:{function}"


def same_address_and_files(stored: Row, named: Row) -> bool:
    """Whether two rows name one function with the same options, and its files are unchanged."""
    return _address(stored) == _address(named) and not changed_model_files(stored)


def psnr_probes(
    row: Row, warehouse: Snapshot, frames: Sequence[Frame], most: int
) -> Iterator[Probe]:
    by_place = {(frame.item_id, part): frame for frame in frames for part in (None, frame.place)}
    for stored in warehouse.rows(
        "select distinct on (item_id, part) item_id, part, stage, config, value "
        "from plan join facts using (key) join studies using (study) "
        "where method = $method and dataset = $dataset and measure = 'psnr' "
        f"order by item_id, part, study, stage limit {most}",
        method=row["method"],
        dataset=row["dataset"],
    ):
        if frame := by_place.get((stored["item_id"], stored["part"])):
            view = stage_view(Study.model_validate_json(stored["config"]), stored["stage"])
            yield Probe(
                row["dataset"], Excerpt([frame], 0), _StoredPsnr(frame, view, stored["value"])
            )


@dataclass(frozen=True)
class _StoredPsnr:
    frame: Frame
    view: View
    value: float

    def met_by(self, pixels: Array) -> bool:
        scene = Scene(self.frame, self.view, Reader(), Restored())
        measured = psnr(scene.see(to_unit_range(pixels)), scene.reference)
        return abs(measured - self.value) <= _ROUNDING_DB


def _address(row: Row) -> tuple[str, str | None, str]:
    code = UserCode.stored("method", row)
    return row["source"], code.function, code.options
