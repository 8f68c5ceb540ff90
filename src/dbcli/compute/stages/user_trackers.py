"""The cells of users' trackers, which are part of the stage `tracking`.

A command's runs are the first round, and their errors the follow-up. So a command never gets the
ground truth, and another alignment runs nothing again. Runs made elsewhere are only scored.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Task
from dbcli.compute.engine.protocols import Method
from dbcli.compute.measures import setting
from dbcli.compute.measures.tracker_errors import TrackerErrors
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.methods.variants import Variant
from dbcli.compute.stages.sequences import sequence_task
from dbcli.compute.stages.tracker_layouts import by_layout, with_rig_files
from dbcli.compute.trackers.command import CommandRun, placeholders
from dbcli.compute.trackers.layouts import Layout
from dbcli.compute.trackers.sequence_files import VIEW, WRITTEN, unbroken
from dbcli.compute.usercode.code import UserCode
from dbcli.digests import digest, result_key
from dbcli.ingest.clips import Clip, Frame
from dbcli.manifests.trackers import TrackerOptions
from dbcli.warehouse.reader import Row

#: A guess at a SLAM system's time for one megapixel, with the writing of its frames.
_COST_MS = 300.0
_OF_SCOPE = "where study = $study and dataset = $dataset"
#: Runs made elsewhere stand for the exposure that their recording had when they were named.
_FILES = (
    f"(from tracker_files semi join sequences using (dataset, item_id, exposure_ms) {_OF_SCOPE})"
)
_OUTPUTS = f"(from tracker_plan join tracker_outputs using (key) {_OF_SCOPE})"


def streams(variants: Sequence[Variant], frames: Sequence[Frame]) -> list[Variant]:
    """Those that a tracker runs on. The input's own runs are the placebo."""
    has_sharp = all(frame.reference for frame in frames)
    return [v for v in variants if v.seed is None and (has_sharp or v.label != "sharp")]


def first_tasks(context: Context) -> list[Task]:
    if not (trackers := _trackers(context)):
        return []
    tasks = list(_scoring_tasks(context, trackers, _FILES))
    if commands := [row for row in trackers.values() if row["kind"] == "command"]:
        variants, truths = all_variants(context), _truths(context)
        for clip in (clip for clip in context.clips() if clip.frames and clip.group_id in truths):
            frames = unbroken(clip)
            for variant in streams(variants, frames):
                for layout, asking in by_layout(context, commands, clip, variant.label):
                    cells = partial(_run_cells, context, asking, variant, layout)
                    task = sequence_task(clip, f"runs of {variant.label}", frames, cells)
                    tasks.append(with_rig_files(context, task))
    return tasks


def further_tasks(context: Context) -> list[Task]:
    trackers = _trackers(context)
    return list(_scoring_tasks(context, trackers, _OUTPUTS)) if trackers else []


def _trackers(context: Context) -> dict[str, Row]:
    rows = context.rows("from trackers where study = $study order by tracker")
    return {row["tracker"]: row for row in rows}


def _truths(context: Context) -> dict[str, str]:
    rows = context.rows("select item_id, digest from ground_truths where dataset = $dataset")
    return {row["item_id"]: row["digest"] for row in rows}


def _run_cells(
    context: Context,
    commands: list[Row],
    variant: Variant,
    layout: Layout,
    clip: Clip,
    frames: Sequence[Frame],
) -> Iterator[Cell]:
    frames = layout.frames(frames)
    methods, own = zip(*map(variant.on, frames), strict=True)
    outputs = tuple(zip(frames, methods, strict=True))
    # A run's noise is drawn from each frame's name.
    shown = [(variant.keyed(frame).digest_with(WRITTEN), frame.name) for frame in frames]
    stream = context.digest(variant.settings, shown, own, *layout.identity)
    seeds, megapixels = context.study.seeds.placebo, sum(f.pixels for f in frames) / 1e6
    cost_ms = (_COST_MS + 3 * (variant.settings or Method).cost_ms / len(seeds)) * megapixels
    for tracker in commands:
        command = UserCode.stored("tracker", tracker)
        limit_s = TrackerOptions.model_validate_json(tracker["options"]).limit_s(len(frames))
        for run, seed in enumerate(seeds, 1):
            known = {"dataset": context.scope.dataset, "name": clip.group_id}
            known |= {"method": variant.label, "run": str(run)}
            told = {name: known[name] for name in placeholders(command.arguments) & known.keys()}
            key = result_key(stream, digest(tracker["digest"], seed, told))
            labels = variant.label, None, setting(tracker=command.label), "tracker_run", run
            scorer = CommandRun(command, stream, seed, told, limit_s, layout)
            yield Cell(key, *labels, cost_ms, VIEW, scorer, outputs)


def _scoring_tasks(context: Context, trackers: dict[str, Row], runs: str) -> Iterator[Task]:
    """`runs` is a query for the trajectories."""
    clips, truths = {clip.group_id: clip for clip in context.clips()}, _truths(context)
    columns = "item_id, tracker, method, run, fault, digest, declared"
    rows = context.rows(f"select {columns} from {runs} order by all")
    for item, own in groupby(rows, lambda row: row["item_id"]):
        if item not in truths or clips[item].problem:
            continue
        frames = clips[item].frames if runs == _FILES else unbroken(clips[item])
        times = np.array([frame.time_s for frame in frames])
        recording, cells = digest(truths[item], times.tolist()), []
        for row in own:
            options = TrackerOptions.model_validate_json(trackers[row["tracker"]]["options"])
            how = options.model_dump(exclude={"time_limit_s"}, exclude_defaults=True)
            how |= {"declared": declared} if (declared := (row["declared"] or "").split()) else {}
            imu = (
                rig.camera_in_imu
                if options.layout == "euroc" and (rig := clips[item].rig)
                else None
            )
            how |= {"camera_in_imu": imu} if imu else {}
            key = result_key(recording, context.digest("errors", row["digest"], row["fault"], how))
            labels = row["method"], None, setting(tracker=row["tracker"]), "tracker_errors"
            scorer = TrackerErrors(options, row["fault"], row["digest"], times, declared=declared)
            scorer = replace(scorer, camera_in_body=np.reshape(imu, (4, 4))) if imu else scorer
            cells.append(Cell(key, *labels, row["run"], 5.0, VIEW, scorer, ()))
        prepare = partial(_with_poses, context, runs, item)
        yield Task(f"{item}/errors of runs", item, item, 0, cells.copy, prepare=prepare)


def _with_poses(context: Context, runs: str, item: str, cells: list[Cell]) -> list[Cell]:
    recording = {"dataset": context.scope.dataset, "item": item}
    sql = "from ground_truths where dataset = $dataset and item_id = $item"
    [known] = context.warehouse.rows(sql, **recording)
    truth = np.reshape(known["poses"], (-1, 8))
    body = np.reshape(known["camera_in_body"], (4, 4)) if known["camera_in_body"] else None
    sql = f"select digest, poses from {runs} where item_id = $item and digest is not null"
    stored = context.warehouse.arrow(sql, study=context.scope.study, **recording)
    poses = dict(zip(stored["digest"].to_pylist(), stored["poses"], strict=True))

    def filled(cell: Cell) -> Cell:
        scorer = cell.scorer
        assert isinstance(scorer, TrackerErrors)
        own = poses[scorer.digest].values.to_numpy() if scorer.digest else np.empty(0)
        if not len(scorer.frame_times):  # A ground truth without images.
            scorer = replace(scorer, frame_times=truth[:, 0])
        mount = body if scorer.camera_in_body is None else scorer.camera_in_body
        scorer = replace(scorer, poses=own.reshape(-1, 8), truth=truth, camera_in_body=mount)
        return cell._replace(scorer=scorer)

    return list(map(filled, cells))
