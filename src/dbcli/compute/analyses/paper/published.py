"""Each of the paper's figures beside ours, looked up in the views of the paper's tables.

The lookup is stored, since a view over all those tables would slow every connection.
"""

from collections.abc import Iterator
from functools import cache

from dbcli.compute.analyses import Analysis
from dbcli.compute.engine.scopes import Scope
from dbcli.manifests.paper.published import Figure, has_paper_settings, published_figures
from dbcli.manifests.study import Study
from dbcli.warehouse.reader import Row, Snapshot

_ENDS = ("", "_low", "_high")
#: The paper's rendering of `tum`, where another study registered that set first.
_PAPERS_TUM = "tum_paper_20ms"


def published(warehouse: Snapshot, study: Study, scope: Scope) -> Iterator[Row]:
    @cache
    def rows_of(view: str) -> list[Row]:
        return warehouse.rows(f"from {view} where study = $study", study=scope.study)

    enrolled = {(row["stage"], row["dataset"]) for row in rows_of("enrolments")}
    official = warehouse.column("select dataset from official_sets")
    unchanged: set[str] = {stage for stage in study.stages if has_paper_settings(study, stage)}
    for order, figure in enumerate(published_figures(), 1):
        dataset = figure.where.get("dataset")
        if dataset == "tum" and (figure.stage, _PAPERS_TUM) in enrolled:
            dataset = _PAPERS_TUM
        sources = [dataset] if dataset else official
        ran = any(
            stage == figure.stage and (name in sources or stage == "calibration")
            for stage, name in enrolled
        )
        ours = _our_row(figure, dataset, rows_of(figure.view)) if ran else {}
        measured = map(ours.get, figure.columns)
        yield {
            "study": scope.study,
            "row_order": order,
            "paper_table": figure.source,
            "stage": figure.stage,
            "dataset": dataset,
            "method": ours.get("method"),
            "row_label": figure.row_label,
            "column_label": figure.column_label,
            "paper_settings": figure.stage in unchanged,
            **{
                f"published{end}": x
                for end, x in zip(_ENDS, (*figure.numbers, None, None), strict=False)
            },
            **{
                f"measured{end}": None if x is None else x * figure.scale
                for end, x in zip(_ENDS, measured, strict=True)
            },
        }


def _our_row(figure: Figure, dataset: object, rows: list[Row]) -> Row:
    """A user may write a control's label in any case, as in `NAFNet`."""
    wanted = figure.where | ({"dataset": dataset} if dataset else {})
    for row in rows:
        lowered = row | {"method": row.get("method", "").lower()}
        if all(lowered[column] == value for column, value in wanted.items()):
            return row
    return {}


ANALYSIS = Analysis("published_figures", published, per=("study",))
