"""How long each of the user's models takes for a frame, against what a recording allows."""

from dbcli.reports.cells import Column, laid_out, number
from dbcli.reports.content import Cell, Section, Table
from dbcli.reports.source import Source
from dbcli.warehouse.reader import Row

# The exposures of one recording share a time.
_SQL = """select named_as as dataset, t.* exclude (dataset, stage, timed_alone)
from method_times as t join exposures using (dataset)
where study = $study and timed_alone
qualify row_number() over (partition by named_as, method order by n_frames desc, t.dataset) = 1
order by named_as, method"""

_NOT_TIMED = Cell("not timed", tone="missing")
_COLUMNS = (
    Column("Method", ["{label}"]),
    Column("Data set", ["{named}"]),
    Column("Device", ["{device}"]),
    Column("Frames timed", ["{n_frames:d}"]),
    Column("Median", ["{median:s} ms"], otherwise=_NOT_TIMED),
    Column("95th percentile", ["{p95:s} ms"], otherwise=_NOT_TIMED),
)
_AGAINST_THE_INTERVAL = (
    Column("Frame interval", ["{interval:s} ms"], "The median time from one frame to the next."),
    Column(
        "Keeps up",
        ["{keeps_up}", "{share:.2f} × the interval"],
        "Whether the 95th percentile is within the frame interval.",
    ),
)


def section(source: Source) -> Section:
    result = source.query(_SQL)
    rows = [row | _printed(source, row) for row in result.rows]
    has_interval = any(row["frame_interval_ms"] for row in rows)
    columns = _COLUMNS + _AGAINST_THE_INTERVAL if has_interval else _COLUMNS
    caption = (
        "One whole colour frame, after a warm-up and while nothing else of the run was at work. "
        "Reading and decoding the frame are left out."
    )
    all_timed = all(row["n_frames"] for row in rows)
    notes = [] if all_timed else ["To time a method, name it again with --method."]
    laid = laid_out(columns, rows)
    table = Table("times", "Time for a frame", caption, result.sql, result.data, *laid, notes)
    return Section("times", "Is it fast enough?", [table] if rows else [])


def _printed(source: Source, row: Row) -> Row:
    p95, interval = row["restore_p95_ms"], row["frame_interval_ms"]
    times = {"median": row["restore_ms"], "p95": p95, "interval": interval}
    return {name: _milliseconds(ms) for name, ms in times.items()} | {
        "label": source.label(row["method"]),
        "named": source.dataset_name(row["dataset"]),
        "share": p95 / interval if p95 is not None and interval else None,
    }


def _milliseconds(ms: float | None) -> str | None:
    return None if ms is None else number(ms, ",.0f" if ms >= 100 else ".1f")
