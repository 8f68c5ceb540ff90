"""A function is known by what it does: the code that it really uses, and its outputs."""

import json
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from dbcli.compute.methods.by_address import same_address_and_files
from dbcli.compute.methods.models.examining import Examination
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.models.probes import Excerpt, Mark, behaves_alike
from dbcli.compute.methods.models.running import Registered
from dbcli.compute.methods.records import (
    PROBE_FRAMES,
    model_source,
    registered,
    usable_frames,
)
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.fingerprints import still_uses
from dbcli.compute.usercode import trust
from dbcli.compute.usercode.code import UserCode
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import stamped
from dbcli.manifests.methods import without_defaults
from dbcli.messages import say
from dbcli.warehouse.reader import Row

#: Frames by their input's digest, each with its data set.
Frames = dict[str, tuple[str, Excerpt]]
#: Identifies a function with its options, from the digests of what it used.
CodeOf = Callable[[Iterable[str]], str]


def identify_function(
    registry: Registry,
    models: Models,
    source: UserCode,
    row: Row,
    old: Sequence[Row],
    datasets: Sequence[str],
) -> dict[str, Row] | None:
    """Tries the function, allows it, and returns its row for each data set. None while loading.

    `source` and `row` say where it is. It keeps the identity of each `old` row that it equals.
    """
    roots = registry.roots()
    earlier = {
        stored["dataset"]: (stored, registered(stored, registry.store, registry.clips, roots))
        for stored in old
        if stored["kind"] == "function"
    }
    frames = probe_frames(registry, datasets, [model for _, model in earlier.values()])
    if (seen := models.examine(source, [excerpt for _, excerpt in frames.values()])) is None:
        return None
    if seen.refusal:
        raise UserError(seen.refusal)
    options = json.dumps(without_defaults(json.loads(source.options)), sort_keys=True)

    def code_of(digests: Iterable[str]) -> str:
        return digest(source.function, options, source.given_as, sorted(digests))

    code = code_of(seen.used.values())
    marks = {frame: Mark.of(pixels).text for frame, pixels in seen.outputs.items()}
    # Outputs that vary, or that cannot be compared later, are those of this run alone.
    new = digest(code, marks if marks and not seen.varies else uuid.uuid5(models.run, code).hex)
    if seen.varies:
        say(
            f"{source.label} gives other outputs for the same frame and seed, so its results come "
            "from one run: naming it again computes all of them anew."
        )
    is_video = seen.details.get("video")
    files = {} if source.path is None else seen.used
    if source.path:
        trust.allow([replace(source, files=stamped(files)).signature])

    def as_row(name: str, shown: str, known: dict[str, str]) -> Row:
        details = json.loads(row["details"]) | seen.details | {"identity": name, "code": code}
        probes = [
            [dataset, frame, known.get(frame, marks[frame]), *(excerpt.digests if is_video else ())]
            for frame, (dataset, excerpt) in frames.items()
            if frame in marks
        ]
        return row | {
            "digest": shown,
            "details": json.dumps(details | {"varies": seen.varies}, sort_keys=True),
            "files": json.dumps(stamped(files)),
            "probes": json.dumps(probes),
        }

    # The first marks stay, so that small changes cannot add up unseen.
    same = {
        model.identity: as_row(model.identity, stored["digest"], _marks(model))
        for stored, model in earlier.values()
        if _same(stored, model, row, code_of, seen)
    }
    rows = dict.fromkeys(datasets, as_row(new, new, {}))
    for dataset in datasets:
        if dataset not in earlier:
            rows[dataset] = next(iter(same.values()), rows[dataset])
        elif (model := earlier[dataset][1]).identity in same:
            rows[dataset] = same[model.identity]
        elif not model.probes and not roots[dataset].is_dir():
            stored = earlier[dataset][0]  # There is nothing to compare, and nothing to compute.
            rows[dataset] = stored if _same_code(stored, row, code_of, seen) else rows[dataset]
    return rows


def probe_frames(
    registry: Registry, datasets: Sequence[str], earlier: Sequence[Registered] = ()
) -> Frames:
    """A few real frames, with one at least of each data set. Those of earlier probes come first."""
    chosen = {
        p.excerpt.frame.input.digest: (p.dataset, p.excerpt)
        for model in earlier
        for p in model.probes
    }
    roots = registry.roots()
    clips = {name: registry.clips(name) for name in sorted(datasets) if roots[name].is_dir()}
    usable = {name: usable_frames(clips[name]) for name in clips}
    for sixths in (3, 1, 5):
        for dataset, frames in usable.items():
            covered = any(dataset == name for name, _ in chosen.values())
            if frames and (len(chosen) < PROBE_FRAMES or not covered):
                frame = frames[len(frames) * sixths // 6]
                chosen.setdefault(
                    frame.input.digest, (dataset, Excerpt.around(frame, clips[dataset]))
                )
    return chosen


def _same(stored: Row, model: Registered, row: Row, code_of: CodeOf, seen: Examination) -> bool:
    if seen.varies or model.varies or not _same_code(stored, row, code_of, seen):
        return False
    alike = behaves_alike(model.probes, seen.outputs)
    return bool(alike) or (stored["probes"] is None and not model.probes)


def _same_code(stored: Row, row: Row, code_of: CodeOf, seen: Examination) -> bool:
    if stored["probes"] is None:
        return same_address_and_files(stored, row)
    files, used = model_source(stored).files, seen.used.values()
    # A model in memory has no files on record.
    code = code_of([digest for digest, _ in files.values()] or used)
    return still_uses(files, used) and code == json.loads(stored["details"])["code"]


def _marks(model: Registered) -> dict[str, str]:
    marked = [(probe.excerpt.frame.input.digest, probe.expected) for probe in model.probes]
    return {input_digest: mark.text for input_digest, mark in marked if isinstance(mark, Mark)}
