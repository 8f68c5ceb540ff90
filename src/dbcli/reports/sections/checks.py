"""What the checks found, and whether the study's results are complete."""

from collections.abc import Iterator, Sequence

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
    caveats: dict[str, set[str]] = {}
    for dataset, text in [*_simulated(source), *_unofficial_sizes(source), *_audit_notes(source)]:
        named_as = source.datasets.get(dataset, {}).get("named_as", dataset)
        caveats.setdefault(text, set()).update([dataset, named_as])
    unfinished = source.query(
        "from progress where study = $study and not finished order by stage, dataset"
    ).rows
    if sound(results) and not unfinished:
        headline = "Every check passed, and every stage that was asked for is complete."
        return Standing(True, headline, list(caveats), caveats)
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
    return Standing(False, headline, [*details, *caveats], {headline: set(), **caveats})


def section(source: Source, results: Sequence[CheckResult]) -> Section:
    results = [result.shared() for result in results]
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


def _simulated(source: Source) -> list[tuple[str, str]]:
    return [(name, _SIMULATED) for name, row in source.datasets.items() if row["simulated"]]


def _unofficial_sizes(source: Source) -> Iterator[tuple[str, str]]:
    """A table that is headed GoPro would otherwise pass for the whole test set's."""
    sql = "from note_official_counts join study_datasets using (dataset) where study = $study"
    for row in source.query(f"{sql} order by dataset").rows:
        label, size = source.dataset_label(row["dataset"]), source.size(row["dataset"])
        groups = f" in {row['official_groups']}" if row["official_groups"] else ""
        official = f"{row['official_items']:,}{groups}"
        yield (
            row["dataset"],
            f"{label} is not the official test set: it has {size}, not {official}.",
        )


def _audit_notes(source: Source) -> Iterator[tuple[str, str]]:
    confirmed, lossy = (
        source.query(f"from {view} where study = $study order by all").rows
        for view in ("note_confirmed_findings", "note_lossy_outputs")
    )

    def subject(row: Row) -> str:
        method = f"{source.label(row['method'])} on " if row["method"] else ""
        return method + source.dataset_label(row["dataset"])

    for row in confirmed:
        yield row["dataset"], f"Confirmed as meant: in {subject(row)}, {row['cause']}."
    for row in lossy:
        yield row["dataset"], f"The outputs of {subject(row)} are lossy files, which lowers scores."


def _left(row: Row) -> str:
    if row["done"] < row["planned"]:
        return f"{row['done']:,} of {row['planned']:,} results"
    return "later rounds or statistics to come"


def _example(row: Row) -> str:
    return "; ".join(f"{name} = {number(value)}" for name, value in row.items())
