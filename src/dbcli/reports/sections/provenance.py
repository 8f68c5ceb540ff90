"""What the results were made from, and on what."""

from dbcli.reports.cells import laid_out, plain_columns
from dbcli.reports.content import Block, Section, Table
from dbcli.reports.source import Source

#: A table's name, title, caption and query. None shows a path, since a report is passed around.
_TABLES = [
    (
        "provenance_study",
        "Study",
        "The digest is the SHA-256 of the resolved settings, which the table studies holds.",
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
    blocks: list[Block] = []
    for name, title, caption, sql in _TABLES:
        if (result := source.query(sql)).rows:
            header, rows = laid_out(plain_columns(result.data.column_names, {}), result.rows)
            blocks.append(Table(name, title, caption, result.sql, result.data, header, rows))
    return Section("provenance", "Provenance", blocks)
