"""Which layout each user's command gets, and what that layout adds to its runs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dbcli.compute.engine.context import Context
from dbcli.compute.engine.plan import Cell, Task
from dbcli.compute.trackers.command import CommandRun
from dbcli.compute.trackers.layouts import TUM, EurocLayout, Layout
from dbcli.ingest.clips import Clip
from dbcli.manifests.trackers import TrackerOptions
from dbcli.warehouse.reader import Row


def by_layout(
    context: Context, commands: list[Row], clip: Clip, method: str
) -> Iterator[tuple[Layout, list[Row]]]:
    """Each layout in which this stream is run, with the rows of `trackers` that ask for it."""
    euroc = [row for row in commands if _layout(row) == "euroc"]
    if others := [row for row in commands if row not in euroc]:
        yield TUM, others
    sql = (
        "select item_id, method from one_camera_streams where study = $study and dataset = $dataset"
    )
    if euroc and clip.rig:
        left_out = context.shared((sql, context.scope), partial(context.rows, sql))
        if {"item_id": clip.group_id, "method": method} not in left_out:
            yield EurocLayout(clip.rig), euroc


def with_rig_files(context: Context, task: Task) -> Task:
    """The IMU's readings are fetched only once a run that needs them is to be made."""

    def prepare(cells: list[Cell]) -> list[Cell]:
        sql = "select files from rigs where dataset = $dataset and item_id = $item"
        scorers = (cell.scorer for cell in cells if isinstance(cell.scorer, CommandRun))
        for layout in {each.layout for each in scorers}:
            if isinstance(layout, EurocLayout):
                [layout.files] = context.warehouse.column(
                    sql, dataset=context.scope.dataset, item=task.item_id
                )
        return cells

    return replace(task, prepare=prepare)


def _layout(tracker: Row) -> str:
    return TrackerOptions.model_validate_json(tracker["options"]).layout
