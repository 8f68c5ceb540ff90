"""What the checks found, and whether the study's results are complete."""

from collections.abc import Sequence

from dbcli.messages import count, listing
from dbcli.quality import CheckResult, sound
from dbcli.quality.runner import FILES_UNCHANGED
from dbcli.reports.cells import number
from dbcli.reports.content import Block, Cell, Fold, Heading, Remarks, Section, Standing, Table
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

_SIMULATED = "Demo data: the blur is simulated."
_TONES = {"failed": "hurts", "error": "hurts"}


def standing(source: Source, results: Sequence[CheckResult]) -> Standing:
    simulated = [_SIMULATED] * any(row["simulated"] for row in source.datasets.values())
    data = [*simulated, *_unofficial_sizes(source), *_audit_notes(source)]
    unfinished = source.query(
        "from progress where study = $study and not finished order by stage, dataset"
    ).rows
    if sound(results) and not unfinished:
        headline = "Every check passed, and every stage that was asked for is complete."
        return Standing(True, headline, data, " ".join(data))
    bad = [result.name for result in results if not sound([result])]
    failed = f"{count(len(bad), 'check')} did not pass"
    details = [f"{failed}: {listing(bad, 8)}. Run dbcli check to see why."] if bad else []
    if unfinished:
        stages = (f"{row['stage']} on {row['dataset']} ({_left(row)})" for row in unfinished)
        details.insert(0, f"Unfinished: {listing(stages, 6)}. Run dbcli compute to go on.")
    state = "are incomplete" if unfinished else "did not pass the checks"
    for stale in (r for r in results if (r.name, r.status) == (FILES_UNCHANGED, "failed")):
        state, details = "are stale", [stale.detail, *details]
    headline = f"These results {state}. Do not rely on them yet."
    return Standing(False, headline, [*details, *data], " ".join([headline, *data]))


def section(source: Source, results: Sequence[CheckResult]) -> Section:
    results = [each.shared() for each in results]
    rows = [{"check": r.name, "status": r.status, "detail": r.detail} for r in results]
    table = Table(
        "checks",
        "Checks",
        "What dbcli check finds in this study. A note is no failure.",
        "-- Run: dbcli check",
        # PyArrow would import pandas to convert the rows.
        source.arrow("select unnest($rows, recursive := true)", rows=rows),
        [Heading("Check"), Heading("Status"), Heading("Detail")],
        [
            [Cell(r.name), Cell(r.status, tone=_TONES.get(r.status, "")), Cell(r.detail)]
            for r in results
        ],
    )
    findings: list[Block] = [
        Remarks([result.detail, *map(_example, result.examples)], f"{result.name}: {result.status}")
        for result in results
        if not sound([result])
    ]
    return Section("checks", "Checks", [*findings, Fold(f"All {len(results)} checks", [table])])


def _unofficial_sizes(source: Source) -> list[str]:
    """A table that is headed GoPro would otherwise pass for the whole test set's."""
    sql = "from note_official_counts join study_datasets using (dataset) where study = $study"
    return [
        f"{source.dataset_label(row['dataset'])} is not the official test set: it has "
        f"{source.size(row['dataset'])}, not {row['official_items']:,}"
        + (f" in {row['official_groups']}." if row["official_groups"] else ".")
        for row in source.query(f"{sql} order by dataset").rows
    ]


def _audit_notes(source: Source) -> list[str]:
    confirmed, lossy = (
        source.query(f"from {view} where study = $study order by all").rows
        for view in ("note_confirmed_findings", "note_lossy_outputs")
    )

    def subject(row: Row) -> str:
        method = f"{source.label(row['method'])} on " if row["method"] else ""
        return method + source.dataset_label(row["dataset"])

    return [
        *(f"Confirmed as meant: in {subject(row)}, {row['cause']}." for row in confirmed),
        *(f"The outputs of {subject(row)} are lossy files, which lowers scores." for row in lossy),
    ]


def _left(row: Row) -> str:
    if row["done"] < row["planned"]:
        return f"{row['done']:,} of {row['planned']:,} results"
    return "later rounds or statistics to come"


def _example(row: Row) -> str:
    return "; ".join(f"{name} = {number(value)}" for name, value in row.items())
