"""The statistics that SQL does badly, computed from views and written back as tables.

Each module here gives one `ANALYSIS`. Its rows are dropped in the commit that makes them stale.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dbcli.compute.engine.scopes import Scope
from dbcli.discovery import modules
from dbcli.manifests.study import STAGES, Study
from dbcli.warehouse.reader import Row, Snapshot
from dbcli.warehouse.relations import table_columns


@dataclass(frozen=True)
class Analysis:
    table: str
    #: Gives whole rows for a scope. Of the scope, it may use only what `per` names.
    run: Callable[[Snapshot, Study, Scope], Iterable[Row]]
    #: The stages whose results it reads.
    stages: tuple[str, ...] = STAGES
    #: The part of a scope that one run covers: leave out `dataset` to pool or rank across them.
    per: tuple[str, ...] = Scope._fields

    def __post_init__(self) -> None:
        assert set(self.per) <= table_columns()[self.table].keys()

    def portions(self, scopes: Iterable[Scope]) -> list[tuple[dict[str, str], Scope]]:
        """Each portion of the table that these scopes bear on, with a scope that stands for it."""
        own = {tuple(getattr(s, n) for n in self.per): s for s in scopes if s.stage in self.stages}
        return [(dict(zip(self.per, key, strict=True)), own[key]) for key in sorted(own)]


def analyses() -> list[Analysis]:
    """Those of narrower portions come first, so that the wider ones can read them."""
    found = modules(__name__, "ANALYSIS").values()
    return sorted((module.ANALYSIS for module in found), key=lambda each: -len(each.per))
