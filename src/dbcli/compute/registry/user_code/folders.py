"""Binding a folder of restored images to the data sets that it fits."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from dbcli.compute.registry.data.exposures import forms_named
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.specs import Binding
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.containers.video import describe_frames
from dbcli.ingest.files import FileInfo, find_images
from dbcli.ingest.images import Reading
from dbcli.ingest.outputs import InputFrame, match_outputs, renumbered, surplus
from dbcli.ingest.stored import named_as
from dbcli.manifests.methods import ImageOptions
from dbcli.messages import count, listing, say
from dbcli.warehouse.reader import Row

FilesByFrame = dict[str, list[PurePosixPath]]


def bind_folder(
    registry: Registry,
    study: str,
    binding: Binding,
    named: Sequence[str],
    pinned_elsewhere: Collection[str | None],
) -> set[str]:
    """Use the folder for each named data set whose frame names it contains.

    It is also used for the study's other sets, unless that would take one file for two frames.
    """
    label, folder, store = binding.label, binding.path, registry.store
    old = {row["dataset"]: row for row in store.rows("from methods where method = $m", m=label)}
    wanted = forms_named(registry, study, binding.dataset) or list(named)
    wanted = [dataset for dataset in wanted if dataset not in pinned_elsewhere]
    if folder.is_file():
        return {_bind_video(registry, binding, wanted)}
    files = find_images(folder, arrays=True)
    fits = {dataset: matches for dataset in wanted if (matches := _match(registry, dataset, files))}
    if not fits:
        example = next((f.frame_id for d in wanted for f in _frames(registry, d)), "group/frame")
        raise UserError(
            f"{folder} holds no output for {listing(wanted)}; name each image after its frame, "
            f"as {example}.png or {example.replace('/', '-')}.png, outside any subfolder "
            f"that is called after another data set.{_hint(registry, wanted)}"
        )
    # A file that an earlier run uses for another data set cannot stand for this one too.
    earlier = [d for d, row in old.items() if row["source"] == str(folder) and d not in wanted]
    taken = {} if binding.dataset else {d: _match(registry, d, files) for d in earlier}
    _refuse_ambiguous(label, folder, fits | taken)
    others = set() if binding.dataset else {*registry.datasets_of(study), *old} - set(wanted)
    for dataset in sorted(others - set(pinned_elsewhere)):
        if dataset not in old or old[dataset]["source"] == str(folder):
            matches = _match(registry, dataset, files)
            if matches and not _shared(matches, fits.values()):
                fits[dataset] = matches
    for dataset in sorted(set(wanted) - fits.keys()):
        state = f"stays {old[dataset]['source']}" if dataset in old else "absent"
        say(f"{label} on {dataset}: {state}, since {folder} has none of its frames.")
    for dataset, matches in fits.items():
        stays_pinned = dataset not in wanted and dataset in old and old[dataset]["pinned"]
        pinned = bool(binding.dataset or stays_pinned)
        _store(registry, label, dataset, folder, matches, pinned, binding.options)
    if spare := surplus(files, [*fits.values(), *taken.values()]):
        say(
            f"{label}: passed over {count(len(spare), 'file')} in {folder} for which there is no "
            f"frame ({listing(spare, 5)})."
        )
    return set(fits)


def _bind_video(registry: Registry, binding: Binding, wanted: Sequence[str]) -> str:
    """A video's frames have no names, so they stand for those of one recording, in order."""
    label, path = binding.label, binding.path
    clips = [(dataset, clip) for dataset in wanted for clip in registry.clips(dataset)]
    if len(clips) != 1:
        raise UserError(
            f"{path} can hold the outputs for one recording, and {listing(wanted)} has "
            f"{len(clips):,}; give --method {label}@DATASET=FILE for a set of one, or a folder."
        )
    [(dataset, clip)], video = clips, describe_frames(path, registry.files)
    scored = [frame for frame in clip.frames if not frame.trimmed]
    restored = scored if len(video["frames"]) == len(scored) else clip.frames
    if len(video["frames"]) != len(restored):
        raise UserError(
            f"{path} has {count(len(video['frames']), 'frame')} for the {len(clip.frames):,} of "
            f"{dataset}; write one for each, as with FFmpeg's -fps_mode passthrough."
        )
    frames, rows = {frame.frame_id: frame for frame in _frames(registry, dataset)}, []
    shared = {"video_digest": registry.files.digest(path), "lossy": video["lossy"]}
    for recorded, (locator, pixels) in zip(restored, video["frames"], strict=True):
        frame = frames[recorded.input_name.removeprefix(f"{named_as(registry.store, dataset)}/")]
        info = FileInfo(str(path), "", pixels, video["size"][0], video["size"][1], None)
        rows.append(_file_row(frame, info, binding.options) | shared | {"locator": locator})
    _store_rows(registry, label, dataset, path, rows, True, binding.options)
    return dataset


def follow_datasets(
    registry: Registry, study: str, named: Sequence[str], rebound: Collection[str]
) -> None:
    """Match registered folders against the data sets that this run has added or changed."""
    rows = registry.store.rows("from methods where kind = 'folder' order by method, dataset")
    bound = set(registry.store.column("select (method, dataset) from methods"))
    joined = registry.store.column("select method from study_methods where study = $s", s=study)
    changed = registry.changed_methods() if rows and registry.changed_datasets else ()
    # Such a folder may hold another model's outputs by now.
    closed = {change.method for change in changed} | {
        row["method"] for row in rows if row["frozen"]
    }
    for row in rows:
        label, folder = row["method"], Path(row["source"] or "")
        options = json.loads(row["details"]).get("options", {})
        usable = label not in closed and folder.is_dir()
        if row["dataset"] in registry.changed_datasets:
            _follow_frames(registry, label, row["dataset"], folder if usable else None, options)
        spare = label in joined and label not in rebound and not row["pinned"] and usable
        for dataset in sorted(set(named) & registry.changed_datasets) if spare else ():
            if (label, dataset) not in bound and _offer(registry, label, dataset, folder, options):
                bound.add((label, dataset))


def _follow_frames(
    registry: Registry, label: str, dataset: str, folder: Path | None, options: Mapping
) -> None:
    """Take the outputs of new frames. The planner reports frames without a current output."""
    store, where = registry.store, {"method": label, "dataset": dataset}
    frames = {frame.frame_id: frame for frame in _frames(registry, dataset)}
    stored = store.rows("from method_files where method = $method and dataset = $dataset", **where)
    rows = [row for row in stored if row["frame_id"] in frames]
    if (new := frames.keys() - {row["frame_id"] for row in rows}) and folder:
        matches = _match(registry, dataset, find_images(folder, arrays=True))
        added = [frames[name] for name in sorted(new) if len(matches.get(name, ())) == 1]
        rows += _file_rows(registry, folder, added, matches, options)
    if any(row["input_digest"] == frames[row["frame_id"]].digest for row in rows):
        store.replace("method_files", rows, **where)
        return
    say(
        f"The outputs of {label} were made from other frames than {dataset} has now; restore "
        f"these and name them with --method.{_hint(registry, [dataset])}"
    )
    for table in ("methods", "method_files"):
        store.delete(table, where)


def _offer(registry: Registry, label: str, dataset: str, folder: Path, options: Mapping) -> bool:
    matches = _match(registry, dataset, find_images(folder, arrays=True))
    sql = "select path from method_files where method = $m and path is not null"
    taken = registry.store.column(sql, m=label)
    if not matches or _shared(matches, [{"": list(map(PurePosixPath, taken))}]):
        say(f"{label} on {dataset}: absent; add it with --method {label}@{dataset}=FOLDER.")
        return False
    _store(registry, label, dataset, folder, matches, False, options)
    return True


def _frames(registry: Registry, dataset: str) -> list[InputFrame]:
    rows = registry.store.rows(
        "select * exclude (dataset) from input_frames where dataset = $dataset order by frame_id",
        dataset=dataset,
    )
    return [InputFrame(path=PurePosixPath(row.pop("path")), **row) for row in rows]


def _match(registry: Registry, dataset: str, files: Sequence[PurePosixPath]) -> FilesByFrame:
    """The exposures of a set may share its subfolder, since their frames' names differ."""
    names = {stored: row["derived_from"] or stored for stored, row in registry.datasets().items()}
    others = [stored for stored, name in names.items() if name != names[dataset]]
    return match_outputs(files, names[dataset], _frames(registry, dataset), others)


def _shared(matches: FilesByFrame, others: Collection[FilesByFrame]) -> bool:
    taken = {file for other in others for files in other.values() for file in files}
    return any(file in taken for files in matches.values() for file in files)


def _refuse_ambiguous(label: str, folder: Path, fits: dict[str, FilesByFrame]) -> None:
    claims = defaultdict(set)
    for dataset, matches in fits.items():
        for files in matches.values():
            for file in files:
                claims[file].add(dataset)
    if rivals := {dataset for sets in claims.values() if len(sets) > 1 for dataset in sets}:
        raise UserError(
            f"{folder} fits more than one data set ({listing(rivals)}); say which it is for, "
            f"as in --method {label}@{min(rivals)}=FOLDER."
        )


def _store(
    registry: Registry,
    label: str,
    dataset: str,
    folder: Path,
    matches: FilesByFrame,
    pinned: bool,
    options: Mapping,
) -> None:
    frames = _frames(registry, dataset)
    if lacking := [frame.frame_id for frame in frames if frame.frame_id not in matches]:
        _refuse_other_numbering(registry, dataset, folder, lacking[0])
        clips, prefix = registry.clips(dataset), f"{named_as(registry.store, dataset)}/"
        trimmed = {f.input_name.removeprefix(prefix) for c in clips for f in c.frames if f.trimmed}
        frames = [f for f in frames if f.frame_id in matches or f.frame_id not in trimmed]
    if missing := [frame.frame_id for frame in frames if frame.frame_id not in matches]:
        raise UserError(
            f"{folder} lacks the output of {label} for {count(len(missing), 'frame')} of "
            f"{dataset} ({listing(missing)}); add them.{_hint(registry, [dataset])}"
        )
    if twins := [file for files in matches.values() if len(files) > 1 for file in files]:
        raise UserError(
            f"In {folder}, two files stand for one frame ({listing(twins)}); keep one, or name "
            "a folder that holds only the outputs."
        )
    rows = _file_rows(registry, folder, frames, matches, options)
    _store_rows(registry, label, dataset, folder, rows, pinned, options)


def _refuse_other_numbering(registry: Registry, dataset: str, folder: Path, lacking: str) -> None:
    """FFmpeg numbers from 1. Adding the one missing file would leave every other on a neighbour."""
    files, n_frames = find_images(folder, arrays=True), len(_frames(registry, dataset))
    for shift, way in ((-1, "higher"), (1, "lower")):
        if len(_match(registry, dataset, renumbered(files, shift))) == n_frames:
            raise UserError(
                f"The outputs in {folder} are numbered one {way} than the frames of {dataset}, so "
                f"{lacking} has none; renumber them, as with FFmpeg's -start_number."
            )


def _store_rows(
    registry: Registry,
    label: str,
    dataset: str,
    source: Path,
    rows: list[Row],
    pinned: bool,
    options: Mapping,
) -> None:
    problems = [row["problem"] for row in rows if row["problem"]]
    if len(problems) == len(rows):
        raise UserError(problems[0])
    for problem in problems:
        say(f"Left out: {problem}")
    where = {"method": label, "dataset": dataset}
    if registry.store.replace("method_files", rows, **where):
        registry.changed_datasets.add(dataset)
    content = digest(
        {row["frame_id"]: Reading.of(row["reading"]).key(row["digest"]) for row in rows}
    )
    details = json.dumps({"options": options} if options else {})
    method = {"kind": "folder", "source": str(source), "digest": content, "details": details}
    registry.store.replace("methods", [method | {"pinned": pinned}], **where)


def _file_rows(
    registry: Registry,
    folder: Path,
    frames: Sequence[InputFrame],
    matches: FilesByFrame,
    options: Mapping,
) -> list[Row]:
    paths = [matches[frame.frame_id][0] for frame in frames]
    infos = registry.files.inspect([folder / path for path in paths])
    return [
        _file_row(frame, info, options) | {"path": str(path)}
        for frame, path, info in zip(frames, paths, infos, strict=True)
    ]


def _file_row(frame: InputFrame, output: FileInfo, options: Mapping) -> Row:
    given = ImageOptions(**options)
    bits = given.bit_depth if given.bit_depth < 16 else None
    bgr = given.channel_order == "bgr"
    return {
        "frame_id": frame.frame_id,
        "digest": output.digest,
        "input_digest": frame.digest,
        "problem": _problem(frame, output),
        "reading": Reading(bool(output.revised), bits, float(given.output_range), bgr).stored(),
        "lossy": bool(output.lossy),
    }


def _problem(frame: InputFrame, output: FileInfo) -> str | None:
    if output.problem or frame.width is None:
        return output.problem
    if (output.width, output.height) == (frame.width, frame.height):
        return None
    return (
        f"{output.path} is {output.width}x{output.height} but its blurred frame is "
        f"{frame.width}x{frame.height}; save the whole frame at its own size."
    )


def _hint(registry: Registry, datasets: Sequence[str]) -> str:
    if all(registry.datasets()[name]["kind"] == "pairs" for name in datasets):
        return ""
    return (
        " For a sequence, restore the frames that `dbcli export frames` writes and keep their "
        "names, which change with the exposure."
    )
