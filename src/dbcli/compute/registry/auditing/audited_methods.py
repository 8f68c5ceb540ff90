"""A user's method as the audit sees it: its outputs for a few frames."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dbcli.compute.methods.folder import output_image
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.models.probes import Excerpt
from dbcli.compute.methods.records import without_probes
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.functions import probe_frames
from dbcli.compute.usercode.code import UserCode
from dbcli.errors import UserError
from dbcli.ingest.audit.evidence import Data, Outputs
from dbcli.ingest.clips import Frame
from dbcli.ingest.decoders.levels import Levels
from dbcli.ingest.stored import named_as
from dbcli.warehouse.reader import Row
from dbcli.warehouse.stale import changed_model_files


def outputs_of(
    registry: Registry, method: Row, data: Data, models: Models | None
) -> Outputs | None:
    """None where this run cannot get them. `method` is a row of the table `methods`."""
    if not method["source"]:  # It was imported.
        return None
    if method["kind"] == "folder":
        return _of_folder(registry, method, data)
    model = without_probes(method)
    if not models or models.obstacle(model) or changed_model_files(method):
        return None
    # A function has just been run on its probe frames, to identify it.
    known = models.outputs_so_far(model.source)
    by_input = {frame.input.digest: frame for frame in data.frames}
    probes = [input_digest for input_digest in known if input_digest in by_input] or probe_frames(
        registry, [method["dataset"]]
    )
    frames = [by_input[input_digest] for input_digest in probes]
    return _of_model(models, model.source, data, frames, {})


def _of_folder(registry: Registry, method: Row, data: Data) -> Outputs:
    rows = registry.store.rows(
        "select f.* from method_files as f join input_frames as i using (dataset, frame_id) "
        "where method = $method and dataset = $dataset and problem is null "
        "and input_digest = i.digest",
        method=method["method"],
        dataset=method["dataset"],
    )
    dataset = named_as(registry.store, method["dataset"])
    files = {f"{dataset}/{row['frame_id']}": row for row in rows}

    def output(frame: Frame) -> Levels | None:
        if not (row := files.get(frame.input_name)):
            return None
        try:
            return output_image(method, row).levels()
        except UserError:  # The run reports it with that frame.
            return None

    return Outputs(data, data.sample(), output, json.loads(method["details"]).get("options", {}))


def _of_model(
    models: Models, source: UserCode, data: Data, frames: Sequence[Frame], more: Mapping
) -> Outputs:
    options = json.loads(source.options) | dict(more)
    used = replace(source, options=json.dumps(options, sort_keys=True)) if more else source
    if not any(frame.input.digest in models.outputs_so_far(used) for frame in frames):
        with suppress(UserError):  # The run reports a model that does not load.
            models.examine(used, [Excerpt.around(frame, data.clips) for frame in frames])
    made = models.outputs_so_far(used)

    def output(frame: Frame) -> Levels | None:
        pixels = made.get(frame.input.digest)
        return None if pixels is None else Levels(pixels, 65535)

    # Running a function on other values could do harm.
    again = partial(_of_model, models, source, data, frames) if source.kind != "function" else None
    return Outputs(data, frames, output, options, from_files=False, with_options=again)
