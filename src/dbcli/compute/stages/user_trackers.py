"""The cells of users' trackers, which are part of the stage `tracking`.

A command's runs are the first round, and their errors the follow-up. So a command never gets the
ground truth, and another alignment runs nothing again. Runs made elsewhere are only scored.
"""

from collections.abc import Iterable, Iterator, Sequence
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
from dbcli.compute.stages.flow_agreement import flow_tasks
from dbcli.compute.stages.sequences import sequence_task
from dbcli.compute.stages.tracked import (
    FILES,
    OUTPUTS,
    Tracked,
    stored_poses,
    stored_runs,
    study_trackers,
    tracked_recordings,
)
from dbcli.compute.stages.tracker_layouts import layout_of, with_rig_files
from dbcli.compute.trackers.colmap import command_of, options_of
from dbcli.compute.trackers.command import CommandRun, placeholders
from dbcli.compute.trackers.layouts import Layout
from dbcli.compute.trackers.sequence_files import VIEW, WRITTEN, unbroken
from dbcli.digests import digest, result_key
from dbcli.ingest.clips import Clip, Frame
from dbcli.warehouse.reader import Row

#: A guess at a SLAM system's time for one megapixel, with the writing of its frames.
_COST_MS = 300.0


def streams(variants: Sequence[Variant], frames: Sequence[Frame]) -> list[Variant]:
    """The methods that a tracker runs on. The input's repeated runs stand in for the placebo."""
    has_sharp = all(frame.reference for frame in frames)
    return [v for v in variants if v.seed is None and (has_sharp or v.label != "sharp")]


def first_tasks(context: Context) -> list[Task]:
    if not (trackers := study_trackers(context)):
        return []
    recordings = tracked_recordings(context)
    tasks = list(_scoring_tasks(context, trackers, recordings, FILES))
    if commands := [row for row in trackers.values() if row["kind"] == "command"]:
        variants = all_variants(context)
        for recording in (r for r in recordings.values() if r.clip.frames):
            for variant in streams(variants, unbroken(recording.clip)):
                for tracker in commands:
                    tasks += _run_tasks(context, recording, variant, tracker)
    return tasks


def further_tasks(context: Context) -> list[Task]:
    if not (trackers := study_trackers(context)):
        return []
    recordings = tracked_recordings(context)
    return [
        *_scoring_tasks(context, trackers, recordings, OUTPUTS),
        *flow_tasks(context, trackers, recordings),
    ]


def _run_tasks(
    context: Context, recording: Tracked, variant: Variant, tracker: Row
) -> Iterator[Task]:
    """All trackers' tasks on a stream have one name, so the method restores its frames once."""
    clip = recording.clip
    if layout := layout_of(context, tracker, clip, variant.label):
        cells = partial(_run_cells, context, tracker, variant, layout)
        task = sequence_task(clip, f"runs of {variant.label}", recording.frames(tracker), cells)
        yield with_rig_files(context, task)


def _run_cells(
    context: Context,
    tracker: Row,
    variant: Variant,
    layout: Layout,
    clip: Clip,
    frames: Sequence[Frame],
) -> Iterator[Cell]:
    frames = layout.frames(frames)
    methods, identities = zip(*map(variant.on, frames), strict=True)
    outputs = tuple(zip(frames, methods, strict=True))
    # A run's noise is drawn from each frame's name.
    shown = [(variant.keyed(frame).digest_with(WRITTEN), frame.name) for frame in frames]
    stream = context.digest(variant.settings, shown, identities, *layout.identity)
    seeds, megapixels = context.study.seeds.placebo, sum(f.pixels for f in frames) / 1e6
    cost_ms = (_COST_MS + 3 * (variant.settings or Method).cost_ms / len(seeds)) * megapixels
    command, limit_s = command_of(tracker), options_of(tracker).limit_s(len(frames))
    for run, seed in enumerate(seeds, 1):
        known = {"dataset": context.scope.dataset, "name": clip.group_id}
        known |= {"method": variant.label, "run": str(run)}
        told = {name: known[name] for name in placeholders(command.arguments) & known.keys()}
        key = result_key(stream, digest(tracker["digest"], seed, told))
        labels = variant.label, None, setting(tracker=command.label), "tracker_run", run
        scorer = CommandRun(command, stream, seed, told, limit_s, layout)
        yield Cell(key, *labels, cost_ms, VIEW, scorer, outputs)


def _scoring_tasks(
    context: Context, trackers: dict[str, Row], recordings: dict[str, Tracked], runs: str
) -> Iterator[Task]:
    """`runs` is a query for the trajectories."""
    for item, rows in groupby(stored_runs(context, runs), lambda row: row["item_id"]):
        if recording := recordings.get(item):
            cells = [
                cell
                for label, tracker_rows in groupby(rows, lambda row: row["tracker"])
                for cell in _scoring_cells(context, recording, trackers[label], tracker_rows)
            ]
            prepare = partial(_with_poses, context, runs, recording)
            yield Task(f"{item}/errors of runs", item, item, 0, cells.copy, prepare=prepare)


def _scoring_cells(
    context: Context, recording: Tracked, tracker: Row, runs: Iterable[Row]
) -> Iterator[Cell]:
    times = np.array([frame.time_s for frame in recording.frames(tracker)])
    shown, options = digest(recording.truth, times.tolist()), options_of(tracker)
    mount = recording.mount(tracker)
    for row in runs:
        how = options.for_scoring()
        if options.layout == "euroc" and mount is not None:
            how["mount"] = mount.tolist()
        how |= {"declared": declared} if (declared := (row["declared"] or "").split()) else {}
        key = result_key(shown, context.digest("errors", row["digest"], row["fault"], how))
        labels = row["method"], None, setting(tracker=row["tracker"]), "tracker_errors"
        scorer = TrackerErrors(
            options, row["fault"], row["digest"], times, camera_in_body=mount, declared=declared
        )
        yield Cell(key, *labels, row["run"], 5.0, VIEW, scorer, ())


def _with_poses(context: Context, runs: str, recording: Tracked, cells: list[Cell]) -> list[Cell]:
    item, truth = recording.clip.group_id, None
    sql = "select poses from ground_truths where dataset = $dataset and item_id = $item"
    for true_poses in context.warehouse.column(sql, dataset=context.scope.dataset, item=item):
        truth = np.reshape(true_poses, (-1, 8))
    poses = stored_poses(context, runs, item)

    def filled(cell: Cell) -> Cell:
        scorer = cell.scorer
        assert isinstance(scorer, TrackerErrors)
        if truth is not None and not len(scorer.frame_times):  # A ground truth without images.
            scorer = replace(scorer, frame_times=truth[:, 0])
        run = poses[scorer.digest] if scorer.digest else np.empty((0, 8))
        scorer = replace(scorer, poses=run, truth=truth)
        return cell._replace(scorer=scorer)

    return list(map(filled, cells))
