"""Which layout each user's command gets, and what that layout adds to its runs."""

from dataclasses import replace
from functools import partial

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Task
from dbcli.compute.trackers.colmap import options_of
from dbcli.compute.trackers.command import CommandRun
from dbcli.compute.trackers.layouts import TUM, EurocLayout, Layout
from dbcli.ingest.clips import Clip
from dbcli.warehouse.reader import Row


def layout_of(context: Context, tracker: Row, clip: Clip, method: str) -> Layout | None:
    """None where the stream cannot be run, as when it lacks the second camera's frames."""
    if options_of(tracker).layout == "tum":
        return TUM
    sql = (
        "select item_id, method from one_camera_streams where study = $study and dataset = $dataset"
    )
    left_out = context.shared((sql, context.scope), partial(context.rows, sql))
    if clip.rig and {"item_id": clip.group_id, "method": method} not in left_out:
        return EurocLayout(clip.rig)
    return None


def with_rig_files(context: Context, task: Task) -> Task:
    """The IMU's readings are fetched only once a run that needs them is to be made."""

    def prepare(cells: list[Cell]) -> list[Cell]:
        sql = "select files from rigs where dataset = $dataset and item_id = $item"
        scorers = (cell.scorer for cell in cells if isinstance(cell.scorer, CommandRun))
        for layout in {scorer.layout for scorer in scorers}:
            if isinstance(layout, EurocLayout):
                [layout.files] = context.warehouse.column(
                    sql, dataset=context.scope.dataset, item=task.item_id
                )
        return cells

    return replace(task, prepare=prepare)
