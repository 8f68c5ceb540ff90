"""`dbcli export`: trajectories for evo, and frames for methods and trackers that run elsewhere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, product
from pathlib import Path
from urllib.parse import quote

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.samples import Memo
from dbcli.compute.engine.scopes import Scope, Versions
from dbcli.compute.measures.trajectory import read_steps
from dbcli.compute.methods.folder import FromFile
from dbcli.compute.methods.on_demand import OutputOf, outputs_on_demand
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.methods.variants import Variant
from dbcli.compute.registry.data.rigs import read_rigs, say_what_rigs_lack
from dbcli.compute.stages.user_trackers import streams
from dbcli.compute.trackers.layouts import TUM, EurocLayout, Layout
from dbcli.compute.trackers.sequence_files import run_image, unbroken
from dbcli.errors import UserError
from dbcli.ingest.clips import Clip, Frame, Reader
from dbcli.ingest.files import FileIndex
from dbcli.ingest.images import encode_png
from dbcli.ingest.pose_conventions import Convention
from dbcli.ingest.stored import named_as, read_clips
from dbcli.ingest.tum_text import trajectory_text
from dbcli.manifests.study import Study
from dbcli.manifests.trackers import TrackerOptions
from dbcli.messages import count, say, suggestion
from dbcli.vision.conversion import to_bytes
from dbcli.vision.geometry import to_matrices, to_rows
from dbcli.vision.tracks import pieces, placed, true_poses
from dbcli.warehouse.reader import Row, Snapshot

_NOUNS = {"dataset": "data set", "item_id": "sequence"}
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def export_trajectories(
    warehouse: Snapshot, out: Path, study: str | None, **wanted: Sequence[object]
) -> Iterator[Path]:
    """Write each scored trajectory whose columns have `wanted` values, and its ground truth.

    The study defaults to the last one computed that has any. Estimates start at the identity,
    but for those in several pieces, each of which is aligned with the ground truth. The runs of
    users' trackers keep their own world, and lie in a folder for each tracker.
    """
    streams = warehouse.rows(
        "from (select study, dataset, item_id, method, seed, detector from trajectory_scores "
        "union all by name "
        "select distinct study, dataset, item_id, method, tracker from tracker_trajectories) "
        "left join latest_runs using (study) "
        "order by last_run desc nulls last, study, dataset, item_id, "
        "tracker, method, seed, detector"
    )
    if not streams:
        raise UserError(
            "No trajectory has been computed; run `dbcli compute` on RGB-D sequences, "
            "or with --tracker."
        )
    study = study or streams[0]["study"]
    streams = _chosen(warehouse, streams, study=[study], **wanted)
    yield from _built_in_runs(warehouse, out, study, [row for row in streams if not row["tracker"]])
    methods = defaultdict(list)
    for row in (row for row in streams if row["tracker"]):
        methods[row["dataset"], row["item_id"], row["tracker"]].append(row["method"])
    for (dataset, item_id, tracker), chosen in methods.items():
        folder = out / file_name(dataset) / item_id / file_name(tracker)
        where = {"study": study, "dataset": dataset, "item_id": item_id, "tracker": tracker}
        for name, rows in _user_runs(warehouse, where, chosen):
            yield _write_new(folder / name, trajectory_text(rows[:, 0], rows[:, 1:]).encode())


def _built_in_runs(
    warehouse: Snapshot, out: Path, study: str, streams: list[Row]
) -> Iterator[Path]:
    for (dataset, item_id), alike in groupby(streams, lambda row: (row["dataset"], row["item_id"])):
        frames = warehouse.arrow(
            "select timestamp, true_pose from sequence_frames "
            "where dataset = $dataset and item_id = $item_id order by frame",
            dataset=dataset,
            item_id=item_id,
        )
        times, folder = frames["timestamp"].to_numpy(), out / file_name(dataset) / item_id
        known = frames.drop_null()
        text = trajectory_text(
            known["timestamp"].to_numpy(), np.array(known["true_pose"].to_pylist())
        )
        yield _write_new(folder / "groundtruth.txt", text.encode())
        truth = true_poses(frames["true_pose"].to_pylist())
        for method, rows in groupby(alike, lambda row: row["method"]):
            steps = read_steps(warehouse, study, dataset, item_id, method)
            for seed, detector in ((row["seed"], row["detector"]) for row in rows):
                track = steps[seed, detector]
                first, *more = pieces(track)
                at, poses = placed(track, truth) if more else first
                name = f"{detector}_{file_name(method)}{'' if seed is None else f'@{seed}'}.txt"
                yield _write_new(folder / name, trajectory_text(times[at], to_rows(poses)).encode())


def _user_runs(warehouse: Snapshot, where: Row, methods: list[str]) -> Iterator[tuple[str, Array]]:
    """Files' names and rows. They are in TUM's convention, beside the whole ground truth."""
    of_item = "dataset = $dataset and item_id = $item_id"
    item = {column: where[column] for column in ("dataset", "item_id")}
    runs = warehouse.rows(
        f"from tracker_trajectories where {of_item} and study = $study and tracker = $tracker "
        "and list_contains($methods, method) order by method, run",
        **where,
        methods=methods,
    )
    options = TrackerOptions.model_validate_json(runs[0]["options"])
    sql = "select poses, camera_in_body, camera_in_imu from ground_truths left join rigs using "
    for known in warehouse.rows(f"{sql}(dataset, item_id) where {of_item}", **item):
        truth = np.reshape(known["poses"], (-1, 8))
        yield "groundtruth.txt", truth
        on_imu = known["camera_in_imu"] if options.layout == "euroc" else None
        if mount := on_imu or known["camera_in_body"]:
            body = to_matrices(truth[:, 1:]) @ np.linalg.inv(np.reshape(mount, (4, 4)))
            yield "groundtruth_body.txt", np.column_stack([truth[:, 0], to_rows(body)])
    for run in runs:
        rows = np.reshape(run["poses"], (-1, 8))
        if len(rows):
            rows = Convention.of(options, (run["declared"] or "").split()).to_camera_rows(rows)
        yield f"{file_name(run['method'])}@{run['run']}.txt", rows


def export_frames(warehouse: Snapshot, out: Path, **wanted: Sequence[object]) -> Iterator[Path]:
    """Write the frames that methods are given, named like their outputs. Yields the folders."""
    rows = warehouse.rows(
        "select dataset, item_id, root from sequences join datasets using (dataset) order by all"
    )
    if not rows:
        raise UserError("No recording is registered; add one with `dbcli compute --data`.")
    for dataset, alike in groupby(_chosen(warehouse, rows, **wanted), lambda row: row["dataset"]):
        by_item = {row["item_id"]: row for row in alike}
        root = warehouse.root / next(iter(by_item.values()))["root"]
        folder, prefix = out / file_name(dataset), f"{named_as(warehouse, dataset)}/"
        for clip in read_clips(warehouse, dataset, root):
            if clip.group_id not in by_item:
                continue
            if clip.problem:
                raise UserError(clip.problem)
            say(f"{dataset}: writing {count(len(clip.frames), 'frame')} of {clip.group_id}.")
            for frame in clip.frames:
                image = Reader()(frame.input)
                pixels = to_bytes(image)
                if np.abs(image * 255 - pixels).max() > 1e-3:  # A recording with 16 bits.
                    pixels = np.rint(image * 65535).astype(np.uint16)
                name = frame.input_name.removeprefix(prefix)
                _write_new(folder / f"{name}.png", encode_png(pixels))
            yield folder / clip.group_id


def export_runs(
    warehouse: Snapshot,
    out: Path,
    study: str | None,
    device: str,
    layout: str,
    **wanted: Sequence[object],
) -> Iterator[Path]:
    """Write each run of each stream as `--tracker` would be given it, and give their folders.

    The study defaults to the last one computed that has a recording.
    """
    rows = warehouse.rows(
        "select study, dataset, item_id, root, config from sequences join datasets using (dataset) "
        "join study_datasets using (dataset) join studies using (study) "
        "semi join (from stages where stage = 'tracking') using (study) "
        "left join latest_runs using (study) "
        "order by last_run desc nulls last, study, dataset, item_id"
    )
    if not rows:
        raise UserError("No study with the stage tracking has a recording; add one with --data.")
    methods, study = wanted.pop("method"), study or rows[0]["study"]
    roots = {row["dataset"]: warehouse.root / row["root"] for row in rows}
    rows = _chosen(warehouse, rows, study=[study], **wanted)
    settings, shared = Study.model_validate_json(rows[0]["config"]), Memo()
    rigs, candidates = {}, []
    for dataset in {row["dataset"] for row in rows if layout == "euroc"}:
        rigs[dataset] = read_rigs(warehouse, dataset, roots[dataset], FileIndex())
        say_what_rigs_lack(dataset, rigs[dataset])
        shared(
            ("clips", dataset),
            partial(read_clips, warehouse, dataset, roots[dataset], rigs[dataset]),
        )
    for row in rows:
        scope = Scope(row["study"], "tracking", row["dataset"])
        context = Context(
            warehouse, settings, scope, Versions.installed(), device, roots, shared, lambda _: True
        )
        [clip] = [clip for clip in context.clips() if clip.group_id == row["item_id"]]
        if clip.problem:
            raise UserError(clip.problem)
        tracked, form = unbroken(clip), TUM
        if layout == "euroc":
            form = _euroc_layout(clip, rigs[row["dataset"]])
        frames = form.frames(tracked)
        for stream in streams(shared(scope, partial(all_variants, context)), tracked):
            stored = stream.label == "sharp" or isinstance(stream.on(tracked[0])[0], FromFile)
            if stored and frames[-1].group_id != clip.group_id:
                say(
                    f"{row['dataset']}: {stream.label} has no frames of the second camera to write."
                )
                continue
            candidates.append(
                row | {"method": stream.label, "variant": stream, "frames": frames, "layout": form}
            )
    chosen = _chosen(warehouse, candidates, method=methods)
    labels = [(row["dataset"], row["method"]) for row in chosen]
    with outputs_on_demand(warehouse, device, labels) as output_of:
        for row in chosen:
            dataset, item, method = row["dataset"], row["item_id"], row["method"]
            say(f"{dataset}: writing {count(len(row['frames']), 'frame')} of {item}, {method}.")
            home = out / file_name(dataset) / item / file_name(method)
            runs = {home / str(run): seed for run, seed in enumerate(settings.seeds.placebo, 1)}
            _write_runs(row["variant"], row["frames"], row["layout"], runs, output_of)
            yield from runs


def _euroc_layout(clip: Clip, rigs: Sequence[Row]) -> EurocLayout:
    if not clip.rig or not (
        files := [row["files"] for row in rigs if row["item_id"] == clip.group_id]
    ):
        raise UserError(
            f"{clip.group_id} has no frames, or they have moved; name them with --data."
        )
    return EurocLayout(clip.rig, files[0])


def _write_runs(
    variant: Variant,
    frames: Sequence[Frame],
    layout: Layout,
    runs: Mapping[Path, int],
    output_of: OutputOf,
) -> None:
    """`runs` has each folder's seed. The lists come last, so a folder that has them is whole."""
    for frame in frames:
        scene, output = output_of(frame, variant.on(frame)[0])
        pixels, others = layout.pixels(output), list(layout.frame_files(scene))
        for folder, seed in runs.items():
            image = layout.image_name(frame), run_image(pixels, seed, frame)
            for name, content in [image, *others]:
                _write_new(folder / name, content)
    for folder, (name, content) in product(runs, layout.text_files(frames)):
        _write_new(folder / name, content)


def file_name(name: str) -> str:
    """A name that a user typed, percent-encoded so that it is one file's name on any system.

    Sequences and frames are called after files, so their names need none of this.
    """
    encoded = quote(name, safe="").replace(".", "%2E")
    return f"%{ord(name[0]):02X}{name[1:]}" if _WINDOWS_DEVICE.fullmatch(name) else encoded


def _chosen(warehouse: Snapshot, rows: list[Row], **wanted: Sequence[object]) -> list[Row]:
    """The rows with one of the wanted values in each column that has any.

    A data set's name stands for all of its exposures.
    """
    named = {row["dataset"]: row["named_as"] for row in warehouse.rows("from exposures")}

    def names(row: Row, column: str) -> set[object]:
        return {row[column], named[row[column]]} if column == "dataset" else {row[column]}

    for column, values in wanted.items():
        known = {name for row in rows for name in names(row, column)}
        for value in set(values) - known:
            hint = suggestion(str(value), [str(name) for name in known - {None}])
            noun = _NOUNS.get(column, column)
            raise UserError(f"There is nothing to export for the {noun} '{value}'; {hint}")
        rows = [row for row in rows if not values or names(row, column) & {*values}]
    return rows


def _write_new(path: Path, content: bytes) -> Path:
    """No file is ever replaced. One that has this very content already is left as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return path
        raise UserError(f"{path} exists with other content; remove it or set --out.") from None
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
    return path
