"""The odometry stage (section 3.15): steps in stretches first, then whole trajectories."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from dbcli.compute.planning.context import Context
from dbcli.compute.planning.pairs import all_streams
from dbcli.compute.planning.plan import Plan, Planned, Planner, Work
from dbcli.compute.planning.recipes import Recipes, Stream, recipes, stage_measures
from dbcli.compute.probes import PRIMARY
from dbcli.compute.restorers import Restorer
from dbcli.compute.sequences import RgbdSequence, read_sequences
from dbcli.compute.tracking import Scored, Stretch, StretchTask, Track, Tracker
from dbcli.compute.trajectories import Trajectory, TrajectoryTask, read_steps
from dbcli.digests import digest, work_key
from dbcli.errors import UserError
from dbcli.messages import count
from dbcli.warehouse.reader import Row

#: A stretch has this many steps, or fewer where its restored frames would take much memory.
#: Its last frame is the next one's first, and is the only one that is worked on twice.
STRETCH_STEPS, _LEAST_STEPS, _STRETCH_PIXELS = 20, 4, 20 * 640 * 480
_COST_MS = {"orb": 60.0, "sift": 220.0}
_PROTOCOL_SECTIONS = {"deconvolution", "tensor", "radon", "seeds", "odometry", "statistics"}


class OdometryStage(Planner):
    kind = "rgbd"

    def first_round(self, context: Context) -> Plan:
        if context.stage.view != "frame":
            raise UserError(
                f"In the study {context.scope.study}, odometry needs whole grey frames; set "
                'stages.odometry.view to "frame".'
            )
        sequences = _sequences(context)
        exposed = any(sequence.exposed for sequence in sequences)
        streams = [stream for stream in all_streams(context) if exposed or stream.method != "sharp"]
        scored = [stream for stream in streams if exposed and stream.method != "sharp"]
        own = [stream for stream in streams if stream.settings is None]
        cells = _Cells(
            [
                (stream, tracker, context.recipe_digest(stream.settings, tracker))
                for stream in streams
                for tracker in _trackers(context)
            ],
            recipes(context, scored, stage_measures(context)),
            context.study.odometry.score_every,
            _keys_with_fallbacks(context) if own else frozenset(),
        )
        works = [work for sequence in sequences for work in cells.works(sequence)]
        return Plan(works, {"odometry_protocols": [_protocol(context)]})

    def follow_up(self, context: Context) -> Plan:
        sequences = {sequence.item_id: sequence for sequence in _sequences(context)}
        complete = context.rows(
            "from complete_streams where study = $study and dataset = $dataset "
            "order by item_id, method, seed, detector"
        )
        works = []
        for (item_id, method), rows in groupby(complete, lambda r: (r["item_id"], r["method"])):
            sequence = sequences[item_id]
            planned = [_trajectory(context, row) for row in rows]
            task = partial(_trajectory_task, context, sequence, method)
            works.append(Work(f"{item_id}/{method}", item_id, item_id, 0, planned.copy, task))
        return Plan(works)


@dataclass(frozen=True)
class _Cells:
    """What is asked of every stretch."""

    #: Each stream with each tracker, and the digest of both.
    tracks: list[tuple[Stream, Tracker, str]]
    scored: list[Recipes]
    score_every: int
    fell_back: frozenset[str]

    def works(self, sequence: RgbdSequence) -> Iterator[Work]:
        item_id, last = sequence.item_id, max(len(sequence.frames) - 1, 1)
        steps = min(max(_STRETCH_PIXELS // (sequence.pixels or 1), _LEAST_STEPS), STRETCH_STEPS)
        for first in range(0, last, steps):
            frames = sequence.frames[first : first + steps + 1]
            shared = (0,) * (first > 0) + (steps,) * (first + steps < last)
            stretch = Stretch(frames, shared, sequence.problem)
            planned = partial(self._planned, stretch, first, sequence.pixels)
            task = partial(StretchTask, stretch)
            yield Work(f"{item_id}/{first:06d}", item_id, item_id, sequence.pixels, planned, task)

    def _planned(self, stretch: Stretch, first: int, pixels: int) -> Iterator[Planned]:
        frames = stretch.frames
        inputs = digest(
            [(f.digest, f.depth.digest, f.camera, f.depth_scale) for f in frames], stretch.problem
        )
        for stream, tracker, recipe in self.tracks:
            each = [stream.on(frame.input_name, frame) for frame in frames]
            key = work_key(":".join([inputs, *(more for _, more in each)]), recipe)
            # A user's method may have failed by chance, so its fallback is never the last word.
            while stream.settings is None and key in self.fell_back:
                key = work_key(key, "again")
            cost_ms = _COST_MS[tracker.detector] + (stream.settings or Restorer).cost_ms / 2
            yield Planned(
                key,
                stream.method,
                stream.seed,
                PRIMARY,
                f"{tracker.detector}_steps",
                first,
                cost_ms * len(frames) * pixels / 1e6,
                Track(key, tracker, [restorer for restorer, _ in each]),
            )
        for place, frame in enumerate(frames):
            number = first + place
            if number % self.score_every == 0 and not (place and place in stretch.shared):
                for own in self.scored:
                    for planned in own.on(frame.input_name, frame, frame.digest, pixels, number):
                        yield planned._replace(cell=Scored(place, planned.cell))


def _sequences(context: Context) -> list[RgbdSequence]:
    dataset = context.scope.dataset
    read = partial(read_sequences, context.warehouse, dataset, context.root)
    return context.shared(("sequences", dataset), read)


def _trackers(context: Context) -> list[Tracker]:
    features = context.study.features
    own = context.study.odometry.model_dump(exclude={"score_every"})
    return [Tracker(name, features.cap, features.ratio, **own) for name in features.detectors]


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
        "stage": context.stage.model_dump(mode="json"),
        "recording": {k: v for k, v in json.loads(details["details"]).items() if k != "path"},
        "sequences": {row["item_id"]: row["digest"] for row in items},
    }
    return {"protocol": json.dumps(protocol, sort_keys=True)}


def _trajectory(context: Context, row: Row) -> Planned:
    method, detector = row["method"], row["detector"]
    key = work_key(f"{row['steps_digest']}:{row['item_digest']}", context.recipe_digest(detector))
    refusal = None
    if row["user_method"] and row["fallbacks"]:
        refusal = (
            f"{method} fails the integrity gate on {row['item_id']}, with a fallback on "
            f"{count(row['fallbacks'], 'frame')}, so that trajectory is not scored; mend the "
            "cause and run the same command again."
        )
    cell = Trajectory(key, row["seed"], detector, refusal)
    return Planned(key, method, row["seed"], PRIMARY, f"{detector}_trajectory", None, 2.0, cell)


def _trajectory_task(
    context: Context, sequence: RgbdSequence, method: str, cells: Sequence[Trajectory]
) -> TrajectoryTask:
    study, _, dataset = context.scope
    steps = read_steps(context.warehouse, study, dataset, sequence.item_id, method)
    return TrajectoryTask(np.array([frame.poses[0] for frame in sequence.frames]), steps, cells)
