"""What the results were made from, and on what."""

import json
from collections.abc import Iterator

from dbcli.reports.cells import laid_out, plain_columns
from dbcli.reports.content import Block, Cell, Heading, Section, Table
from dbcli.reports.privacy import without_paths
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

#: A table's name, title, caption and query. None shows a path, since a report is passed around.
_TABLES = [
    (
        "provenance_study",
        "Study",
        "The digest is the SHA-256 of all its settings.",
        "select study as name, digest from studies where study = $study",
    ),
    (
        "provenance_data",
        "Data",
        "The digest identifies a data set's content. GoPro is by Nah, Kim and Lee (2017), RealBlur "
        "by Rim, Lee, Won and Cho (2020) and TUM RGB-D by Sturm et al. (2012), all CC BY 4.0. The "
        "demo's photographs come with scikit-image.",
        "select dataset, kind, layout, simulated, n_items, n_groups, digest,\n"
        """    translate(json_merge_patch(details, '{"path": null}'), '{}"', '')\n"""
        "        .replace(',', ', ').replace(':', ' ') as settings\n"
        "from datasets join study_datasets using (dataset) where study = $study order by dataset",
    ),
    (
        "provenance_methods",
        "Your methods",
        "The digest identifies a method's weights, code or outputs.",
        "select method, dataset, kind, architecture, precision, note, digest\n"
        "from supplied_methods where study = $study order by method, dataset",
    ),
    (
        "provenance_resources",
        "Weights of measures",
        "Files that a measure needed.",
        "select resource, digest from resources order by resource",
    ),
    (
        "provenance_stages",
        "Stages",
        "How many results of each stage are stored.",
        "select stage, dataset, planned, done, finished\n"
        "from time_left where study = $study order by stage_order, dataset",
    ),
    (
        "provenance_runs",
        "Runs, versions and devices",
        "The runs that computed this study's results, whichever study they were started for.",
        "from study_runs where study = $study order by run_id",
    ),
]


def section(source: Source) -> Section:
    blocks: list[Block] = [_settings(source)]
    for name, title, caption, sql in _TABLES:
        if (result := source.query(sql)).rows:
            header, rows = laid_out(plain_columns(result.data.column_names, {}), result.rows)
            blocks.append(Table(name, title, caption, result.sql, result.data, header, rows))
    return Section("provenance", "Settings and provenance", blocks)


def _settings(source: Source) -> Table:
    """A row for each table of a study's file, but for the stages that have not run."""
    settings = source.settings.model_dump(mode="json", exclude_none=True)
    stages = settings.pop("stages")
    tables = {"(top)": {k: v for k, v in settings.items() if not isinstance(v, dict)}}
    tables |= {name: table for name, table in settings.items() if isinstance(table, dict)}
    tables |= {f"stages.{stage}": stages[stage] for stage in source.stages_run}
    rows = [
        {"table": name, "settings": without_paths("; ".join(_assignments(table)))}
        for name, table in tables.items()
    ]
    return Table(
        "provenance_settings",
        "Settings",
        "As a study's file names them.",
        source.query("select config from studies where study = $study").sql,
        source.arrow("select unnest($rows, recursive := true)", rows=rows),
        [Heading("Table"), Heading("Settings")],
        [[Cell(row["table"]), Cell(row["settings"])] for row in rows],
    )


def _assignments(table: Row, prefix: str = "") -> Iterator[str]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _assignments(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name} = {json.dumps(value, ensure_ascii=False)}"
