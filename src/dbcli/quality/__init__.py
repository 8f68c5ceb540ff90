"""Data-quality checks: the stored parts, Great Expectations suites, and the views in `sql/checks`.

To add a SQL check, add a view to that folder that returns the offending rows. A view whose name
starts with `note_` returns rows that are worth knowing and are no failure.
"""

from dbcli.quality.result import CheckResult, sound
from dbcli.quality.runner import run_checks

__all__ = ["CheckResult", "run_checks", "sound"]
