"""Cutting a sequence into tasks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Task
from dbcli.ingest.clips import Clip, Frame

#: A task has this many steps, or fewer where its restored frames would take much memory.
TASK_STEPS, _LEAST_STEPS, _TASK_PIXELS = 20, 4, 20 * 640 * 480

#: Gives a task's cells from its frames. Where there are none, the clip has a problem.
CellsOf = Callable[[Clip, Sequence[Frame]], Iterable[Cell]]


def holds_sequences(context: Context) -> bool:
    return bool(context.rows("from datasets where dataset = $dataset and kind != 'pairs'"))


def sequence_tasks(clip: Clip, cells: CellsOf) -> Iterator[Task]:
    """A task's last frame is the next one's first, and is the only one that is read twice."""
    pixels = clip.frames[0].pixels if clip.frames else 1
    steps = min(max(_TASK_PIXELS // pixels, _LEAST_STEPS), TASK_STEPS)
    for first in range(0, max(len(clip.frames) - 1, 1), steps):
        yield sequence_task(clip, f"{first:06d}", clip.frames[first : first + steps + 1], cells)


def sequence_task(clip: Clip, name: str, frames: Sequence[Frame], cells: CellsOf) -> Task:
    item, pixels = clip.group_id, frames[0].pixels if frames else 0
    return Task(f"{item}/{name}", item, item, pixels, partial(cells, clip, frames), clip.problem)


def scored_frames(clip: Clip, frames: Sequence[Frame], every: int) -> list[Frame]:
    """Picks a task's frames to score singly. A frame in two tasks is scored by the later one."""
    unshared = frames if not frames or frames[-1] is clip.frames[-1] else frames[:-1]
    return [frame for frame in unshared if frame.place % every == 0]
