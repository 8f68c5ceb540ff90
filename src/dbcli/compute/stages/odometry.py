"""The odometry stage (section 3.15): steps first, then the errors of whole trajectories."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Plan, Planner, Task
from dbcli.compute.engine.protocols import Method
from dbcli.compute.measures import PRIMARY
from dbcli.compute.measures.steps import Steps
from dbcli.compute.measures.trajectory import TrajectoryErrors, read_steps
from dbcli.compute.methods.registered import all_variants
from dbcli.compute.stages.cells import Cells, stage_measures
from dbcli.compute.stages.sequences import scored_frames, sequence_task, sequence_tasks
from dbcli.compute.trackers import study_trackers
from dbcli.digests import digest, result_key
from dbcli.errors import UserError
from dbcli.ingest.clips import RGBD, Clip, Frame
from dbcli.ingest.depth import DepthFile
from dbcli.messages import count
from dbcli.vision.tracks import true_poses
from dbcli.warehouse.reader import Row

_PROTOCOL_SECTIONS = {"deconvolution", "tensor", "radon", "seeds", "odometry", "statistics"}


class OdometryStage(Planner):
    kinds = (RGBD,)
    follows_up_in_parts = True

    def first_round(self, context: Context) -> Plan:
        if context.stage.view != "frame":
            raise UserError(
                f"In the study {context.scope.study}, odometry needs whole grey frames; set "
                'stages.odometry.view to "frame".'
            )
        if any(frame.trimmed for clip in context.clips() for frame in clip.frames[:1]):
            raise UserError(
                f"The stage odometry follows whole sequences, and {context.scope.dataset} has the "
                "option trim; use --study screen."
            )
        cells, tasks = _OdometryCells(context), list[Task]()
        for clip in context.clips():
            tasks += sequence_tasks(clip, cells.of_some_frames)
            if not all(tracker.stepwise for tracker in cells.trackers):
                tasks += [
                    sequence_task(clip, f"whole{number or ''}", piece, cells.of_all_frames)
                    for number, piece in enumerate(clip.pieces or [[]])
                    if len(piece) != 1
                ]
        return Plan(tasks, {"odometry_protocols": [_protocol(context)]})

    def follow_up(self, context: Context) -> Plan:
        clips = {clip.group_id: clip for clip in context.clips()}
        complete = context.rows(
            "from complete_streams where study = $study and dataset = $dataset "
            "order by item_id, method, seed, detector"
        )
        tasks = []
        for (item, method), rows in groupby(complete, lambda r: (r["item_id"], r["method"])):
            cells = [_trajectory(context, row) for row in rows]
            prepare = partial(_with_steps, context, clips[item], method)
            tasks.append(Task(f"{item}/{method}", item, item, 0, cells.copy, prepare=prepare))
        return Plan(tasks)


class _OdometryCells:
    def __init__(self, context: Context):
        self._context, self.trackers = context, study_trackers(context)
        variants = all_variants(context)
        # Frames without a reference are only tracked.
        referenced = any(f.reference for clip in context.clips() for f in clip.frames[:1])
        scored = [variant for variant in variants if referenced and variant.label != "sharp"]
        self._scored = Cells(context, scored, stage_measures(context))
        self._tracked = [
            (variant, tracker, context.digest(variant.settings, tracker))
            for variant in variants
            for tracker in self.trackers
        ]
        from_user = any(variant.settings is None for variant in variants)
        self._fell_back = _keys_with_fallbacks(context) if from_user else frozenset()

    def of_some_frames(self, clip: Clip, frames: Sequence[Frame]) -> Iterator[Cell]:
        yield from self._steps(clip, frames, stepwise=True)
        for frame in scored_frames(clip, frames, self._context.study.odometry.score_every):
            for cell in self._scored.on(frame, frame.place):
                # The input is never scored as the output of a user's method.
                yield cell._replace(may_fall_back=not cell.outputs[0][1].from_user)

    def of_all_frames(self, clip: Clip, frames: Sequence[Frame]) -> Iterator[Cell]:
        return self._steps(clip, frames, stepwise=False)

    def _steps(self, clip: Clip, frames: Sequence[Frame], stepwise: bool) -> Iterator[Cell]:
        of_input, of_sharp = (
            digest([_what_is_tracked(frame) for frame in version], clip.problem)
            for version in (frames, map(Frame.unexposed, frames))
        )
        first, megapixels = frames[0].place if frames else 0, sum(f.pixels for f in frames) / 1e6
        for variant, tracker, computation in self._tracked:
            if tracker.stepwise != stepwise:
                continue
            methods = [variant.on(frame) for frame in frames]
            inputs = of_sharp if variant.label == "sharp" else of_input
            key = result_key(":".join([inputs, *(output for _, output in methods)]), computation)
            # A user's method may have failed by chance, so frames that fell back are tried again.
            while variant.settings is None and key in self._fell_back:
                key = result_key(key, "again")
            labels = variant.label, variant.seed, PRIMARY, f"{tracker.name}_steps", first
            cost_ms = (tracker.cost_ms + (variant.settings or Method).cost_ms / 2) * megapixels
            outputs = [(frame, method) for frame, (method, _) in zip(frames, methods, strict=True)]
            yield Cell(key, *labels, cost_ms, self._context.view, Steps(tracker), outputs, True)


def _what_is_tracked(frame: Frame) -> tuple[object, ...]:
    assert isinstance(frame.depth, DepthFile)
    lens = [frame.lens] if frame.lens else []
    return frame.digest, frame.depth.digest, frame.camera, frame.depth.units_per_metre, *lens


def _keys_with_fallbacks(context: Context) -> frozenset[str]:
    keys = context.warehouse.column(
        "select distinct key::varchar from odometry_steps where earlier_fallback or later_fallback"
    )
    return frozenset(key.replace("-", "") for key in keys)


def _protocol(context: Context) -> Row:
    """All that is fixed before any outcome: the settings, and each sequence's content."""
    items = context.rows("select item_id, digest from items where dataset = $dataset")
    [details] = context.rows("select details from datasets where dataset = $dataset")
    features = {"detectors", "cap", "model", "ratio", "threshold_px"}
    protocol = context.study.model_dump(mode="json", include=_PROTOCOL_SECTIONS) | {
        "features": context.study.features.model_dump(mode="json", include=features),
        "stage": context.stage.model_dump(mode="json", exclude={"repeat"}),
        "recording": {k: v for k, v in json.loads(details["details"]).items() if k != "path"},
        "sequences": {row["item_id"]: row["digest"] for row in items},
    }
    return {"protocol": json.dumps(protocol, sort_keys=True)}


def _trajectory(context: Context, row: Row) -> Cell:
    method, detector = row["method"], row["detector"]
    key = result_key(f"{row['steps_digest']}:{row['item_digest']}", context.digest(detector))
    refusal = None
    if row["user_method"] and row["fallbacks"]:
        refusal = (
            f"{method} fails the integrity gate on {row['item_id']}, with a fallback on "
            f"{count(row['fallbacks'], 'frame')}, so that trajectory is not scored; mend the "
            "cause and run the same command again."
        )
    labels = method, row["seed"], PRIMARY, f"{detector}_trajectory", None
    return Cell(key, *labels, 2.0, context.view, TrajectoryErrors(detector, refusal), ())


def _with_steps(context: Context, clip: Clip, method: str, cells: list[Cell]) -> list[Cell]:
    study, _, dataset = context.scope
    steps = cache(partial(read_steps, context.warehouse, study, dataset, clip.group_id, method))
    truth = true_poses(frame.pose for frame in clip.frames)

    def filled(cell: Cell) -> Cell:
        scorer = cell.scorer
        assert isinstance(scorer, TrajectoryErrors)
        of_run = steps()[cell.seed, scorer.detector]
        return cell._replace(scorer=replace(scorer, steps=of_run, truth=truth))

    return list(map(filled, cells))


PLANNER = OdometryStage()
