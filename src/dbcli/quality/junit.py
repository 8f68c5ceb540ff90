"""The checks' results as JUnit XML, which CI systems read."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from dbcli.errors import UserError
from dbcli.quality.result import CheckResult

_OPENING = b'<?xml version="1.0" encoding="utf-8"?>\n<!-- Written by dbcli check. -->\n'
_TAGS = {"failed": "failure", "error": "error", "note": "system-out"}


def refuse_foreign(path: Path) -> None:
    """Only an earlier report of ours is replaced. An empty file has nothing to lose."""
    if not (path.exists() or path.is_symlink()):
        return
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_OPENING)) in (_OPENING, b""):
                return
    raise UserError(f"{path} exists and is no report of `dbcli check`; give --junit another name.")


def write_junit(results: Sequence[CheckResult], path: Path) -> None:
    refuse_foreign(path)
    totals = Counter(result.status for result in results)
    counts = {"tests": len(results), "failures": totals["failed"], "errors": totals["error"]}
    root = ElementTree.Element("testsuites")
    attributes = {name: str(number) for name, number in counts.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes, name="dbcli check")
    for result in results:
        case = ElementTree.SubElement(suite, "testcase", classname="dbcli.check", name=result.name)
        if tag := _TAGS.get(result.status):
            # XML cannot hold control characters, and JSON escapes those in the rows.
            detail = "".join(filter(str.isprintable, result.detail))
            found = ElementTree.SubElement(case, tag)
            rows = (json.dumps(row, default=str) for row in result.examples)
            found.text = "\n".join([detail, *rows])
            if result.status != "note":
                found.set("message", detail)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_OPENING + ElementTree.tostring(root, encoding="unicode").encode() + b"\n")
