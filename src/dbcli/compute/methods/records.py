"""What a row of the table `methods` says of a function, a checkpoint or an ONNX file."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dbcli.arrays import Array
from dbcli.compute.engine.context import stage_view
from dbcli.compute.engine.samples import Scene, View
from dbcli.compute.methods.models import ModelSource
from dbcli.compute.methods.models.hosts import Registered
from dbcli.compute.methods.models.probes import Mark, Probe
from dbcli.digests import digest
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.images import to_unit_range
from dbcli.manifests.study import Study
from dbcli.vision.pixels import psnr
from dbcli.warehouse.reader import Row, Snapshot

PROBE_FRAMES = 3
_ROUNDING_DB = 0.002

#: Gives a data set's clips.
Clips = Callable[[str], Sequence[Clip]]


def model_source(row: Row) -> ModelSource:
    details = json.loads(row["details"])
    source = ModelSource(
        row["method"],
        row["kind"],
        None if "given_as" in details else Path(row["source"]),
        details.get("function"),
        details.get("module"),
        json.dumps(details.get("options", {}), sort_keys=True),
        Path(details["folder"]) if "folder" in details else None,
        given_as=details.get("given_as"),
    )
    if "identity" in details:
        return source
    companions = tuple(map(Path, details.get("companions", ())))
    return replace(source, digest=row["digest"], companions=companions)


def identity(row: Row) -> str:
    """What stands for the method in keys. Format 1 knew a function by its files and address."""
    details = json.loads(row["details"])
    if "function" in details and "identity" not in details:
        return f"{row['digest']}:{row['source']}:{details['function']}"
    if row["kind"] in ("onnx", "checkpoint") and (
        options := {
            k: v
            for k, v in details.get("options", {}).items()
            if k != "device" and (k, v) != ("tlc", "true")
        }
    ):
        return digest(row["digest"], options)
    return details.get("identity") or row["digest"]


def without_probes(row: Row) -> Registered:
    files = {path: stored[0] for path, stored in json.loads(row.get("files") or "{}").items()}
    varies = json.loads(row["details"]).get("varies", False)
    return Registered(model_source(row), identity(row), files, (), varies, bool(row.get("frozen")))


def registered(
    row: Row, warehouse: Snapshot, clips: Clips, roots: Mapping[str, Path]
) -> Registered:
    """With those of its probes whose frames are still registered and at hand."""
    if row["kind"] != "function":
        return without_probes(row)

    def frames(dataset: str) -> list[Frame]:
        at_hand = dataset in roots and roots[dataset].is_dir()
        return usable_frames(clips(dataset)) if at_hand else []

    if row["probes"] is None:
        probes = list(_stored_scores(row, warehouse, frames(row["dataset"])))
        return replace(without_probes(row), probes=probes)
    marks = {each: (dataset, Mark(text)) for dataset, each, text in json.loads(row["probes"])}
    found = {
        frame.input.digest: Probe(dataset, frame, marks[frame.input.digest][1])
        for dataset in sorted({row["dataset"], *(dataset for dataset, _ in marks.values())})
        for frame in frames(dataset)
        if frame.input.digest in marks
    }
    return replace(without_probes(row), probes=[found[each] for each in marks if each in found])


def usable_frames(clips: Sequence[Clip]) -> list[Frame]:
    return [frame for clip in clips for frame in clip.frames if not frame.problem]


@dataclass(frozen=True)
class _StoredPsnr:
    frame: Frame
    view: View
    value: float

    def met_by(self, pixels: Array) -> bool:
        scene = Scene(self.frame, self.view, Reader(), {})
        found = psnr(scene.see(to_unit_range(pixels)), scene.reference)
        return abs(found - self.value) <= _ROUNDING_DB


def _stored_scores(row: Row, warehouse: Snapshot, frames: Sequence[Frame]) -> Iterator[Probe]:
    """Format 1 has no probes, so a function is held against the PSNRs that it scored."""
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
            yield Probe(row["dataset"], frame, _StoredPsnr(frame, view, stored["value"]))
