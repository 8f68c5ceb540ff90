"""Every view in `sql/supplement` that has rows, under its own column names."""

from dbcli.messages import count
from dbcli.reports.cells import laid_out, plain_columns
from dbcli.reports.content import Block, Fold, Section, Table
from dbcli.reports.conventions import defined
from dbcli.reports.source import Source
from dbcli.warehouse.relations import Relation, relations

_MOST_ROWS = 24


def section(source: Source) -> Section:
    blocks: list[Block] = []
    for view in relations().values():
        if view.folder == "supplement" and (table := _table(source, view)).rows:
            blocks.append(Fold(f"{view.name} ({count(len(table.data), 'row')})", [table]))
    return Section("supplement", "Supplement", blocks)


def _table(source: Source, view: Relation) -> Table:
    # A problem's message names a file by its path, and a report is passed on.
    has_problem = "problem" in view.sql and "problem" in source.column(f"describe from {view.name}")
    private = " exclude (problem)" if has_problem else ""
    result = source.query(f"select *{private} from {view.name} where study = $study order by all")
    names, total = result.data.column_names, len(result.data)
    columns = plain_columns(names, {name: view.describe(name) for name in names})
    header, rows = laid_out(columns, result.data.slice(0, _MOST_ROWS).to_pylist())
    cut = [f"The first {_MOST_ROWS} of {total:,} rows. The CSV file has them all."]
    # A column named after PSNR or SSIM holds the paper's, which is of grey intensities.
    pixel = {kind for kind in ("psnr", "ssim") for name in names if kind in name.split("_")}
    pixel.update(result.distinct("metric") if "metric" in names else ())
    caption = f"{view.comment.replace('`', '')} {defined(source, pixel, by_name=True)}".strip()
    footnotes = cut if total > _MOST_ROWS else []
    return Table(view.name, view.name, caption, result.sql, result.data, header, rows, footnotes)
