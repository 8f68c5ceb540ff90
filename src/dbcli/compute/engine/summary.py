"""What `dbcli.run` returns."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dbcli.errors import UserError
from dbcli.warehouse.reader import Row, Snapshot

if TYPE_CHECKING:
    import polars


@dataclass(frozen=True)
class Summary:
    warehouse: Path
    study: str
    #: How many results this run computed.
    computed: int = 0
    #: The rows of `failures` that this run added. Their results are missing.
    failures: list[Row] = field(default_factory=list)
    #: The rows of `progress` for what the run was asked to do.
    progress: list[Row] = field(default_factory=list)
    workers: int = 1
    #: A sentence for each data set or method whose registered files have changed.
    stale: list[str] = field(default_factory=list)
    #: The labels of the methods that the run named.
    methods: Collection[str] = ()
    #: The warehouse as the run left it, so that a later run under the same label changes nothing.
    parts: dict[str, list[Path]] = field(default_factory=dict, repr=False)

    @cached_property
    def answers(self) -> "polars.DataFrame":
        """The rows of the view `answers` for the methods that the run named."""
        order = "dataset, exposure_ms, method, baseline != 'blur', baseline"
        return self._read("answers", f"{order}, question_order(question), tracker nulls first")

    @cached_property
    def scores(self) -> "polars.DataFrame":
        """The rows of the view `scores` for the methods that the run named."""
        return self._read("scores", "all")

    def _read(self, view: str, order: str) -> "polars.DataFrame":
        import polars

        if not all(part.is_file() for parts in self.parts.values() for part in parts):
            raise UserError(
                f"The state of {self.warehouse} after this run is kept for only a day; read "
                f"Summary.{view} sooner, or query the view {view} with dbcli.connect."
            )
        sql = f"from {view} where study = $study and list_contains($methods::varchar[], method)"
        with closing(Snapshot(self.warehouse, self.parts)) as snapshot:
            rows = snapshot.arrow(
                f"{sql} order by {order}", study=self.study, methods=sorted(self.methods)
            )
        return polars.DataFrame(rows)
