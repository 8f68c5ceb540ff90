"""Checks that data and outputs are consistent, to catch a mistake before it becomes a number.

Each check is a module, whose name is that of its finding. It gives `check_data(data)` or
`check_outputs(outputs)`, which returns a `Finding` or None. A check corrects nothing.
"""

from dbcli.discovery import modules
from dbcli.ingest.audit.evidence import Data, Finding, Outputs


def audit_data(data: Data) -> dict[str, Finding]:
    checks = modules(__name__, "check_data")
    return {name: fault for name, test in checks.items() if (fault := test.check_data(data))}


def audit_outputs(outputs: Outputs) -> dict[str, Finding]:
    checks = modules(__name__, "check_outputs")
    return {name: fault for name, test in checks.items() if (fault := test.check_outputs(outputs))}


def finding_names() -> list[str]:
    return [*modules(__name__, "check_data"), *modules(__name__, "check_outputs")]
