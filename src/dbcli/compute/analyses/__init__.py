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
        """Lists the portions of the table that these scopes affect, with one scope for each."""
        by_key = {
            tuple(getattr(s, n) for n in self.per): s for s in scopes if s.stage in self.stages
        }
        return [(dict(zip(self.per, key, strict=True)), by_key[key]) for key in sorted(by_key)]


def analyses() -> list[Analysis]:
    """Lists all analyses. Narrower ones come first, so that wider ones can read their rows."""
    sources = modules(__name__, "ANALYSIS").values()
    return sorted((module.ANALYSIS for module in sources), key=lambda analysis: -len(analysis.per))
