"""A function is known by what it does: the code that it really uses, and its outputs."""

import json
import uuid
from collections.abc import Sequence
from pathlib import Path

from dbcli.compute.methods.models.hosts import Examination, Registered
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.models.probes import Mark, behaves_alike
from dbcli.compute.methods.records import (
    PROBE_FRAMES,
    model_source,
    registered,
    usable_frames,
)
from dbcli.compute.registry.state import Registry
from dbcli.digests import digest
from dbcli.filedigests import file_stamp
from dbcli.ingest.clips import Frame
from dbcli.manifests.methods import without_defaults
from dbcli.messages import say
from dbcli.warehouse.reader import Row
from dbcli.warehouse.stale import changed_model_files

#: Frames by their input's digest, each with its data set.
Frames = dict[str, tuple[str, Frame]]


def identify_function(
    registry: Registry, models: Models, row: Row, old: Sequence[Row], datasets: Sequence[str]
) -> dict[str, Row] | None:
    """Its row for each data set, or None while it keeps us waiting.

    `row` says where it is. It keeps the identity of each `old` row that it is the same as.
    """
    source, roots = model_source(row), registry.roots()
    earlier = {
        each["dataset"]: (each, registered(each, registry.store, registry.clips, roots))
        for each in old
        if each["kind"] == "function"
    }
    frames = probe_frames(registry, datasets, [model for _, model in earlier.values()])
    if (seen := models.examine(source, [frame for _, frame in frames.values()])) is None:
        return None
    options = json.dumps(without_defaults(json.loads(source.options)), sort_keys=True)
    code = digest(source.function, options, source.given_as, sorted(seen.used.values()))
    marks = {each: Mark.of(pixels).text for each, pixels in seen.outputs.items()}
    # Outputs that vary, or that cannot be compared later, are those of this run alone.
    new = digest(code, marks if marks and not seen.varies else uuid.uuid5(models.run, code).hex)
    if seen.varies:
        say(
            f"{source.label} gives other outputs for the same frame and seed, so its results come "
            "from one run: naming it again computes all of them anew."
        )
    files = {} if source.path is None else seen.used
    stamped = json.dumps({path: [own, file_stamp(Path(path))] for path, own in files.items()})

    def as_row(name: str, shown: str, known: dict[str, str]) -> Row:
        details = json.loads(row["details"]) | seen.details | {"identity": name, "code": code}
        probes = [[frames[each][0], each, known.get(each, text)] for each, text in marks.items()]
        return row | {
            "digest": shown,
            "details": json.dumps(details | {"varies": seen.varies}, sort_keys=True),
            "files": stamped,
            "probes": json.dumps(probes),
        }

    # The first marks stay, so that small changes cannot add up unseen.
    same = {
        model.identity: as_row(model.identity, stored["digest"], _marks(model))
        for stored, model in earlier.values()
        if _same(stored, model, row, code, seen)
    }
    rows = dict.fromkeys(datasets, as_row(new, new, {}))
    for dataset in datasets:
        if dataset not in earlier:
            rows[dataset] = next(iter(same.values()), rows[dataset])
        elif (model := earlier[dataset][1]).identity in same:
            rows[dataset] = same[model.identity]
        elif not model.probes and not roots[dataset].is_dir():
            stored = earlier[dataset][0]  # There is nothing to compare, and nothing to compute.
            rows[dataset] = stored if _same_code(stored, row, code) else rows[dataset]
    return rows


def probe_frames(
    registry: Registry, datasets: Sequence[str], earlier: Sequence[Registered] = ()
) -> Frames:
    """A few real frames, with one at least of each data set. Those of earlier probes come first."""
    chosen = {p.frame.input.digest: (p.dataset, p.frame) for each in earlier for p in each.probes}
    roots = registry.roots()
    own = {d: usable_frames(registry.clips(d)) for d in sorted(datasets) if roots[d].is_dir()}
    for sixths in (3, 1, 5):
        for dataset, frames in own.items():
            covered = any(dataset == each for each, _ in chosen.values())
            if frames and (len(chosen) < PROBE_FRAMES or not covered):
                frame = frames[len(frames) * sixths // 6]
                chosen.setdefault(frame.input.digest, (dataset, frame))
    return chosen


def _same(stored: Row, model: Registered, row: Row, code: str, seen: Examination) -> bool:
    if seen.varies or model.varies or not _same_code(stored, row, code):
        return False
    alike = behaves_alike(model.probes, seen.outputs)
    return bool(alike) or (stored["probes"] is None and not model.probes)


def _same_code(stored: Row, row: Row, code: str) -> bool:
    if stored["probes"] is not None:
        return json.loads(stored["details"])["code"] == code
    old, new = model_source(stored), model_source(row)  # The old one is of format 1.
    address = (stored["source"], old.function, old.options)
    return address == (row["source"], new.function, new.options) and not changed_model_files(stored)


def _marks(model: Registered) -> dict[str, str]:
    marked = [(probe.frame.input.digest, probe.expected) for probe in model.probes]
    return {each: mark.text for each, mark in marked if isinstance(mark, Mark)}
