"""What a stage's planner knows: the study, the data set and the warehouse so far."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dbcli.compute.engine.samples import Memo, View
from dbcli.compute.engine.scopes import Scope, Versions
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.clips import Clip
from dbcli.ingest.stored import read_clips
from dbcli.manifests.study import Stage, Study
from dbcli.warehouse.reader import Row, Snapshot


def stage_view(study: Study, stage: str) -> View:
    view = study.stage(stage).view
    return View(colour=view == "rgb", crop_px=study.pixels.crop_px if view == "crop" else None)


@dataclass(frozen=True)
class Context:
    warehouse: Snapshot
    study: Study
    scope: Scope
    versions: Versions
    #: The user's choice for learned models, or `auto`.
    device: str
    #: The folder of each registered data set.
    roots: dict[str, Path]
    #: For what all stages of a run read alike.
    shared: Memo
    #: Whether this run computes the scope, and has at hand what a user's method needs for it.
    can_restore: Callable[[str], bool]
    #: With this, the run's workers reach the networks that they share.
    secret: bytes = field(default=b"", repr=False)

    @property
    def stage(self) -> Stage:
        return self.study.stage(self.scope.stage)

    @cached_property
    def view(self) -> View:
        return stage_view(self.study, self.scope.stage)

    def clips(self, dataset: str | None = None) -> list[Clip]:
        """Those of the scope's data set, or of another."""
        name = dataset or self.scope.dataset
        return self.shared(
            ("clips", name), lambda: read_clips(self.warehouse, name, self.roots[name])
        )

    def rows(self, sql: str) -> list[Row]:
        """A query in which `$study`, `$stage` and `$dataset` stand for this scope's."""
        used = {name: value for name, value in self.scope._asdict().items() if f"${name}" in sql}
        return self.warehouse.rows(sql, **used)

    def digest(self, *settings: object) -> str:
        """Identifies a computation with these settings, in the scope's versions."""
        return digest(*self.versions, *settings)

    def needs_grey(self, what: str) -> None:
        if self.view.colour:
            raise UserError(
                f"In the study {self.scope.study}, {what} needs a grey view; set "
                f'stages.{self.scope.stage}.view to "crop" or "frame".'
            )

    def needs_colour(self, what: str) -> None:
        if not self.view.colour:
            raise UserError(
                f"In the study {self.scope.study}, {what} needs colour; set "
                f'stages.{self.scope.stage}.view to "rgb".'
            )

    def needs_whole_frames(self, what: str) -> None:
        """A crop would no longer fit the camera."""
        if self.view.crop_px:
            raise UserError(
                f"In the study {self.scope.study}, {what} needs whole frames; set "
                f'stages.{self.scope.stage}.view to "frame".'
            )
