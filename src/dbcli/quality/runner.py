"""Runs every check on one state of a warehouse."""

from collections.abc import Callable, Collection
from functools import partial

from dbcli.errors import is_interrupt
from dbcli.messages import count
from dbcli.quality.result import MOST_EXAMPLES, CheckResult, Status
from dbcli.quality.suites import SUITES
from dbcli.warehouse.commits import damaged_parts, latest_commit
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import Relation, relations
from dbcli.warehouse.stale import stale

FILES_UNCHANGED = "files_unchanged"


def run_checks(
    snapshot: Snapshot,
    study: str | None = None,
    only: Collection[str] | None = None,
    *,
    quickly: bool = False,
) -> list[CheckResult]:
    """The check of the parts, then all others or `only` those named.

    With a `study`, the rows of other studies are passed over.
    """
    parts = _parts_whole(snapshot)
    if parts.status != "passed":
        return [parts]
    checks = {suite.name: partial(suite.run, snapshot, quickly) for suite in SUITES}
    checks[FILES_UNCHANGED] = partial(_files_unchanged, snapshot, study)
    for view in relations().values():
        if view.folder == "checks":
            checks[view.name] = partial(_view_is_empty, snapshot, view, study)
    return [parts, *(_attempt(name, checks[name]) for name in only or checks)]


def _attempt(name: str, check: Callable[[], CheckResult]) -> CheckResult:
    try:
        return check()
    except Exception as error:
        if is_interrupt(error):
            raise
        reason = " ".join(str(error).split())[:300]
        return CheckResult(name, "error", f"The check could not run: {reason}")


def _parts_whole(snapshot: Snapshot) -> CheckResult:
    damaged = damaged_parts(snapshot.root, latest_commit(snapshot.root))
    if not damaged:
        return CheckResult("parts_whole", "passed", "Every stored part matches its checksum.")
    detail = (
        f"{count(len(damaged), 'stored part')} cannot be trusted, so no other check was run. "
        "Restore from a copy, or run dbcli compute to compute again what is lost."
    )
    examples = [{"part": str(part), "fault": fault} for part, fault in damaged.items()]
    return CheckResult("parts_whole", "failed", detail, examples[:MOST_EXAMPLES])


def _files_unchanged(snapshot: Snapshot, study: str | None) -> CheckResult:
    if snapshot.received:
        detail = "A file that was passed on names no files, so none was looked at."
        return CheckResult(FILES_UNCHANGED, "note", detail)
    if not (changed := stale(snapshot, study)):
        return CheckResult(FILES_UNCHANGED, "passed", "No registered file has changed.")
    return CheckResult(FILES_UNCHANGED, "failed", " ".join(s.without_folders for s in changed))


def _view_is_empty(snapshot: Snapshot, view: Relation, study: str | None) -> CheckResult:
    where, parameters = "", {}
    if study and "study" in snapshot.column(f"describe from {view.name}"):
        where, parameters = "where study = $study", {"study": study}
    examples = snapshot.rows(
        f"select *, count(*) over () as n_found from {view.name} {where} "
        f"order by all limit {MOST_EXAMPLES}",
        **parameters,
    )
    subject = view.comment.removeprefix("One row per ")
    if not examples:
        return CheckResult(view.name, "passed", f"No {subject.partition('. ')[0].rstrip('.')}.")
    [n_rows] = {row.pop("n_found") for row in examples}
    status: Status = "note" if view.name.startswith("note_") else "failed"
    return CheckResult(view.name, status, f"{count(n_rows, 'row')}, one per {subject}", examples)
