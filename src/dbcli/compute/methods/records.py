"""What a row of the table `methods` says of a function, a checkpoint or an ONNX file."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from dbcli.compute.methods.by_address import address_identity, psnr_probes
from dbcli.compute.methods.models.probes import Excerpt, Mark, Probe
from dbcli.compute.methods.models.running import Registered
from dbcli.compute.methods.models.video import Drops
from dbcli.compute.usercode.code import UserCode
from dbcli.digests import weights_identity
from dbcli.ingest.clips import Clip, Frame
from dbcli.warehouse.reader import Row, Snapshot

PROBE_FRAMES = 3

#: Gives a data set's clips.
Clips = Callable[[str], Sequence[Clip]]


def model_source(row: Row) -> UserCode:
    return UserCode.stored("method", row)


def identity(row: Row) -> str:
    """Identifies the method in the keys of results."""
    details = json.loads(row["details"])
    if "function" in details and "identity" not in details:
        return address_identity(row, details["function"])
    if row["kind"] in ("onnx", "checkpoint") and "identity" not in details:
        return weights_identity(row["digest"], details.get("options", {}))
    return details.get("identity") or row["digest"]


def without_probes(row: Row) -> Registered:
    """The model, for callers that compare no outputs and so need no frames."""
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
        probes = list(psnr_probes(row, warehouse, frames(row["dataset"]), PROBE_FRAMES))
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
