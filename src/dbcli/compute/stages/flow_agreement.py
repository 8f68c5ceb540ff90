"""The follow-up that gives each run of a user's tracker its flow agreement.

It takes two rounds. The input's corners are followed first, once for all runs on the same frames.
Each run is then held against those stored corners.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Task
from dbcli.compute.engine.samples import View
from dbcli.compute.measures import setting
from dbcli.compute.measures.tracker_corners import CornerTriples
from dbcli.compute.measures.tracker_flow import TrackerFlow, Triple
from dbcli.compute.methods.controls import Unchanged
from dbcli.compute.stages.cells import stored_keys
from dbcli.compute.stages.tracked import FILES, OUTPUTS, Tracked, stored_poses, stored_runs
from dbcli.compute.trackers.colmap import options_of
from dbcli.digests import digest, result_key
from dbcli.ingest.clips import Frame
from dbcli.vision.stamped_poses import nearest
from dbcli.warehouse.reader import Row

#: A longer recording starts a triple at fewer of its frames, but leaves out none of its motion.
_ENOUGH_TRIPLES = 300
#: About so many frames are one worker's task.
_TASK_FRAMES = 120
#: Of a run with keyframes only, one counts in each slot of this length.
_SLOT_S = 0.5
#: The time for the flow of one megapixel, and for one run's score on one triple.
_FLOW_MS, _TRIPLE_MS = 250.0, 2.0
_GAPS = "select distinct item_id, gap from stretches where study = $study and dataset = $dataset"


def flow_tasks(
    context: Context, trackers: dict[str, Row], recordings: dict[str, Tracked]
) -> Iterator[Task]:
    gaps = {row["item_id"]: row["gap"] for row in context.rows(_GAPS)}
    for source in (FILES, OUTPUTS):
        runs = (run for run in stored_runs(context, source) if run["digest"])
        for (item, label), tracker_runs in groupby(
            runs, lambda run: (run["item_id"], run["tracker"])
        ):
            if item in recordings and item in gaps:
                planner = _Planner(context, source, recordings[item], trackers[label], gaps[item])
                yield from planner.tasks(list(tracker_runs))


class _Planner:
    """Plans the flow agreement of one tracker's runs on one recording."""

    def __init__(self, context: Context, source: str, recording: Tracked, tracker: Row, gap: int):
        self.context, self.recording, self.gap = context, recording, gap
        self.item, self.label = recording.clip.group_id, tracker["tracker"]
        self.options, (self.camera, self.lens) = options_of(tracker), recording.optics(tracker)
        self.mount = recording.mount(tracker)
        self.frames = [frame for frame in recording.frames(tracker) if not frame.trimmed]
        self.times = np.array([frame.time_s for frame in self.frames])
        self.poses = partial(stored_poses, context, source, self.item)

    def tasks(self, runs: Sequence[Row]) -> Iterator[Task]:
        if not self.camera or not self.frames:
            return
        if self.options.keyframes:
            poses = self.poses()
            corners = [self._of_keyframes(poses[run["digest"]][:, 0]) for run in runs]
        else:
            corners = [list(self._of_all_frames())] * len(runs)
        distinct = {cell.key: cell for cells in corners for cell in cells}
        stored = stored_keys(self.context, list(distinct))
        # With ground truth, flow agreement is optional, and is skipped if the input is gone.
        wanted = not self.recording.truth or self.context.can_restore("blur")
        for part, (key, cell) in enumerate(distinct.items()):
            if wanted or key in stored:
                numbered = cell._replace(part=part)
                yield self._task(f"corners {key}", [numbered], self.frames[0].pixels)
        scores = [
            self._score(run, [cell.key for cell in cells])
            for run, cells in zip(runs, corners, strict=True)
            if all(cell.key in stored for cell in cells)
        ]
        for method, cells in groupby(scores, lambda cell: cell.method):
            task = self._task(f"flow of {self.label} on {method}", list(cells), 0)
            yield replace(task, prepare=self._with_stored)

    def _of_all_frames(self) -> Iterator[Cell]:
        """The recording's gap, counted in the tracker's frames. No triple spans a cut."""
        spacing = np.median(np.diff([f.place for f in self.frames])) if self.frames[1:] else 1
        gap = max(round(self.gap / spacing), 1)
        every = min(math.ceil(len(self.frames) / _ENOUGH_TRIPLES), 2 * gap)
        per_task = every * math.ceil(_TASK_FRAMES / every)
        for _, grouped in groupby(self.frames, lambda frame: frame.piece):
            piece = list(grouped)
            for first in range(0, len(piece) - 2 * gap, per_task):
                frames = piece[first : first + per_task - every + 2 * gap + 1]
                yield self._corners(frames, CornerTriples(gap, every))

    def _of_keyframes(self, pose_times: Array) -> list[Cell]:
        """Only the first keyframe of each slot counts, so that further ones are no gain."""
        posed, _ = nearest(self.times, pose_times, self.options.max_gap_s)
        _, firsts = np.unique((self.times[posed] - self.times[0]) // _SLOT_S, return_index=True)
        frames = [self.frames[place] for place in posed[firsts]]
        if len(frames) < 3:
            return []
        return [self._corners(frames, CornerTriples(1, 1))]

    def _corners(self, frames: Sequence[Frame], scorer: CornerTriples) -> Cell:
        shown = digest([(frame.input.digest, frame.time_s) for frame in frames])
        key = result_key(shown, self.context.digest(scorer))
        labels = "blur", None, setting(tracker=self.label), "tracker_corners", None
        cost_ms = _FLOW_MS * sum(frame.pixels for frame in frames) / 1e6
        return Cell(key, *labels, cost_ms, View(), scorer, [(f, Unchanged()) for f in frames])

    def _score(self, run: Row, keys: list[str]) -> Cell:
        assert self.camera
        mount, declared = self.mount, (run["declared"] or "").split()
        optics = self.camera, self.lens, None if mount is None else mount.tolist()
        how = "flow", run["digest"], declared, self.options.for_scoring()
        key = result_key(digest(keys, optics), self.context.digest(how))
        labels = run["method"], None, setting(tracker=self.label), "tracker_flow", run["run"]
        scorer = TrackerFlow(
            self.options, run["digest"], declared, self.times, self.camera, self.lens, mount, keys
        )
        return Cell(key, *labels, _TRIPLE_MS * len(self.frames), View(), scorer, ())

    def _task(self, name: str, cells: list[Cell], pixels: int) -> Task:
        return Task(f"{self.item}/{name}", self.item, self.item, pixels, cells.copy)

    def _with_stored(self, cells: list[Cell]) -> list[Cell]:
        poses, triples = self.poses(), cache(self._triples)

        def filled(cell: Cell) -> Cell:
            scorer = cell.scorer
            assert isinstance(scorer, TrackerFlow)
            scorer = replace(
                scorer, poses=poses[scorer.digest], triples=triples(tuple(scorer.keys))
            )
            return cell._replace(scorer=scorer)

        return list(map(filled, cells))

    def _triples(self, keys: tuple[str, ...]) -> list[Triple]:
        sql = "from corner_triples where key in (select unnest($keys::uuid[])) order by time_s"
        table = self.context.warehouse.arrow(sql, keys=list(keys))
        return [
            Triple(times.values.to_numpy(), pixels.values.to_numpy())
            for times, pixels in zip(table["time_s"], table["pixels"], strict=True)
        ]
