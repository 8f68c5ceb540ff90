"""What a row of the table `methods` says of a function, a checkpoint or an ONNX file."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from dbcli.arrays import Array
from dbcli.compute.engine.context import stage_view
from dbcli.compute.engine.restored import Restored
from dbcli.compute.engine.samples import Scene, View
from dbcli.compute.methods.models.probes import Excerpt, Mark, Probe
from dbcli.compute.methods.models.running import Registered
from dbcli.compute.methods.models.video import Drops
from dbcli.compute.usercode.code import UserCode
from dbcli.digests import weights_identity
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.images import to_unit_range
from dbcli.manifests.study import Study
from dbcli.vision.pixels import psnr
from dbcli.warehouse.reader import Row, Snapshot

PROBE_FRAMES = 3
_ROUNDING_DB = 0.002

#: Gives a data set's clips.
Clips = Callable[[str], Sequence[Clip]]


def model_source(row: Row) -> UserCode:
    return UserCode.stored("method", row)


def identity(row: Row) -> str:
    """What stands for the method in keys. A function with none stored has its files and address."""
    details = json.loads(row["details"])
    if "function" in details and "identity" not in details:
        return f"{row['digest']}:{row['source']}:{details['function']}"
    if row["kind"] in ("onnx", "checkpoint") and "identity" not in details:
        return weights_identity(row["digest"], details.get("options", {}))
    return details.get("identity") or row["digest"]


def without_probes(row: Row) -> Registered:
    details = json.loads(row["details"])
    drops = Drops(*details["drops"]) if "drops" in details else None
    varies, frozen = details.get("varies", False), bool(row.get("frozen"))
    return Registered(model_source(row), identity(row), (), varies, frozen, drops)


def registered(
    row: Row, warehouse: Snapshot, clips: Clips, roots: Mapping[str, Path]
) -> Registered:
    """The model, with those of its probes whose frames are still registered and can be read."""
    if row["kind"] != "function":
        return without_probes(row)
    clips = cache(clips)

    def frames(dataset: str) -> list[Frame]:
        at_hand = dataset in roots and roots[dataset].is_dir()
        return usable_frames(clips(dataset)) if at_hand else []

    if row["probes"] is None:
        probes = list(_stored_scores(row, warehouse, frames(row["dataset"])))
        return replace(without_probes(row), probes=probes)
    stored = json.loads(row["probes"])
    wanted = {input_digest for _, input_digest, *_ in stored}
    by_digest = {
        frame.input.digest: (dataset, frame)
        for dataset in sorted({row["dataset"], *(dataset for dataset, *_ in stored)})
        for frame in frames(dataset)
        if frame.input.digest in wanted
    }
    probes = []
    # A video method's probe also lists the frames around it, on which its output depends.
    for _, input_digest, mark, *around in (probe for probe in stored if probe[1] in by_digest):
        dataset, frame = by_digest[input_digest]
        excerpt = Excerpt.around(frame, clips(dataset), len(around))
        if not around or excerpt.digests == around:
            probes.append(Probe(dataset, excerpt, Mark(mark)))
    return replace(without_probes(row), probes=probes)


def usable_frames(clips: Sequence[Clip]) -> list[Frame]:
    return [
        frame for clip in clips for frame in clip.frames if not (frame.problem or frame.trimmed)
    ]


@dataclass(frozen=True)
class _StoredPsnr:
    frame: Frame
    view: View
    value: float

    def met_by(self, pixels: Array) -> bool:
        scene = Scene(self.frame, self.view, Reader(), Restored())
        measured = psnr(scene.see(to_unit_range(pixels)), scene.reference)
        return abs(measured - self.value) <= _ROUNDING_DB


def _stored_scores(row: Row, warehouse: Snapshot, frames: Sequence[Frame]) -> Iterator[Probe]:
    """A function without stored probes is held against the PSNRs that it scored."""
    by_place = {(frame.item_id, part): frame for frame in frames for part in (None, frame.place)}
    for stored in warehouse.rows(
        "select distinct on (item_id, part) item_id, part, stage, config, value "
        "from plan join facts using (key) join studies using (study) "
        "where method = $method and dataset = $dataset and measure = 'psnr' "
        f"order by item_id, part, study, stage limit {PROBE_FRAMES}",
        method=row["method"],
        dataset=row["dataset"],
    ):
        if frame := by_place.get((stored["item_id"], stored["part"])):
            view = stage_view(Study.model_validate_json(stored["config"]), stored["stage"])
            yield Probe(
                row["dataset"], Excerpt([frame], 0), _StoredPsnr(frame, view, stored["value"])
            )
