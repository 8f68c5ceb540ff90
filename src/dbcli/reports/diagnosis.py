"""Whether blur is a recording's problem, and where, in sentences. It needs no method."""

from collections.abc import Iterator

from dbcli.reports.cells import number
from dbcli.reports.content import visible
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_OF_SET = "where study = $study and dataset = $dataset"
DIAGNOSES = f"from blur_diagnosis {_OF_SET} order by n_stretches desc, item_id"
WORST = f"from worst_stretches {_OF_SET} order by place"
#: A data set's longest recordings stand for it. The views have them all.
MOST_RECORDINGS = 6

_FINDINGS = {
    "falls": "matches fall where blur rises",
    "rises": "matches do not fall where blur rises, but rise with it",
    "unclear": "matches do not clearly fall where blur rises",
}


def diagnosed(source: Source) -> list[str]:
    """The data sets of recordings. Of several exposures, the longest stands for all."""
    sets = source.datasets.items()
    return list({row["named_as"]: name for name, row in sets if row["kind"] != "pairs"}.values())


def sentences(source: Source, dataset: str) -> Iterator[str]:
    rows = source.query(DIAGNOSES, dataset=dataset).rows
    conclusive = [row for row in rows if row["finding"] != "too_few"][:MOST_RECORDINGS]
    for row in conclusive:
        sharp, blurred = (number(row[k], ",.0f") for k in ("sharp_matches", "blurred_matches"))
        rho = "" if row["rho"] is None else f" (rank correlation {number(row['rho'], '+.2f')})"
        yield (
            f"On {place(source, row)}, {_FINDINGS[row['finding']]}{rho}. The sharpest third of "
            f"{row['n_stretches']:,} moving stretches has {sharp} matches at a blur of "
            f"{row['least_blur']:.2f}, and the most blurred has {blurred} at "
            f"{row['most_blur']:.2f}."
        )
    # A set of many short recordings is there to judge methods, and needs no such remark.
    wanted = len(rows) == 1 or not any(row["own"] for row in source.methods.values())
    if rows and wanted and not conclusive:
        yield (
            "To tell whether matches fall where blur rises, a recording needs six stretches in "
            f"which the view moves, and {place(source, rows[0])} has {rows[0]['n_stretches']}."
        )
    worst = [row for row in source.query(WORST, dataset=dataset).rows if row["choice"] == "worst"]
    if worst and (conclusive or wanted):
        named = (f"{span(source, row)} ({matches(row)})" for row in worst)
        yield f"The input's worst stretches on {source.dataset_label(dataset)}: {', '.join(named)}."


def place(source: Source, row: Row) -> str:
    label = source.dataset_label(row["dataset"])
    several = source.datasets[row["dataset"]]["n_items"] > 1
    return f"{visible(row['item_id'])} of {label}" if several else label


def span(source: Source, row: Row) -> str:
    """A stretch's times, from the start of its recording."""
    several = source.datasets[row["dataset"]]["n_items"] > 1
    recording = f" of {visible(row['item_id'])}" if several else ""
    return f"{row['start_s']:.1f} to {row['end_s']:.1f} s{recording}"


def matches(row: Row) -> str:
    return f"{number(row['net_matches'], ',.0f')} matches"
