"""What a stage's planner knows: the study, the data set and the warehouse so far."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dbcli.compute.scene import Memo, View
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.manifests.study import Stage, Study
from dbcli.warehouse.reader import Row, Snapshot

#: Raise this when a change to our code changes results. Stored results are then computed again.
ALGORITHM_VERSION = 1

#: The calibration's conditions belong to no data set, and are filed under this name.
CALIBRATION = "calibration"


class Scope(NamedTuple):
    study: str
    stage: str
    dataset: str


@dataclass(frozen=True)
class Context:
    warehouse: Snapshot
    study: Study
    scope: Scope
    opencv_version: str
    #: The user's choice for learned models, or `auto`.
    device: str
    #: The folder of each registered data set.
    roots: dict[str, Path]
    #: For what all stages of a run read alike.
    shared: Memo

    @property
    def stage(self) -> Stage:
        return self.study.stage(self.scope.stage)

    @property
    def root(self) -> Path:
        return self.roots[self.scope.dataset]

    @cached_property
    def view(self) -> View:
        crop_px = self.study.pixels.crop_px if self.stage.view == "crop" else None
        return View(colour=self.stage.view == "rgb", crop_px=crop_px)

    def rows(self, sql: str) -> list[Row]:
        """A query in which `$study`, `$stage` and `$dataset` stand for this scope's."""
        used = {name: value for name, value in self.scope._asdict().items() if f"${name}" in sql}
        return self.warehouse.rows(sql, **used)

    def recipe_digest(self, *settings: object) -> str:
        return digest(ALGORITHM_VERSION, self.opencv_version, *settings)

    def needs_grey(self, what: str) -> None:
        if self.view.colour:
            raise UserError(
                f"In the study {self.scope.study}, {what} needs a grey view; set "
                f'stages.{self.scope.stage}.view to "crop" or "frame".'
            )
