"""The results of the checks or the gate as JUnit XML, which CI systems read."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from dbcli.errors import UserError
from dbcli.quality.result import CheckResult

_TAGS = {"failed": "failure", "error": "error", "note": "system-out", "skipped": "skipped"}


def _opening(command: str) -> bytes:
    declaration = '<?xml version="1.0" encoding="utf-8"?>'
    return f"{declaration}\n<!-- Written by dbcli {command}. -->\n".encode()


def refuse_foreign(path: Path, command: str) -> None:
    """Only an earlier report of ours is replaced. An empty file has nothing to lose."""
    if not (path.exists() or path.is_symlink()):
        return
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(_opening(command))) in (_opening(command), b""):
                return
    raise UserError(
        f"{path} exists and is no report of `dbcli {command}`; give --junit another name."
    )


def write_junit(results: Sequence[CheckResult], path: Path, command: str) -> None:
    refuse_foreign(path, command)
    totals = Counter(result.status for result in results)
    counts = {"tests": len(results), "failures": totals["failed"], "errors": totals["error"]}
    root = ElementTree.Element("testsuites")
    attributes = {name: str(number) for name, number in counts.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes, name=f"dbcli {command}")
    for result in map(CheckResult.shared, results):
        case = ElementTree.SubElement(
            suite, "testcase", classname=f"dbcli.{command}", name=result.name
        )
        if tag := _TAGS.get(result.status):
            # XML cannot hold control characters, and JSON escapes those in the rows.
            detail = "".join(filter(str.isprintable, result.detail))
            element = ElementTree.SubElement(case, tag)
            rows = (json.dumps(row, default=str) for row in result.examples)
            element.text = "\n".join([detail, *rows])
            if result.status != "note":
                element.set("message", detail)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        _opening(command) + ElementTree.tostring(root, encoding="unicode").encode() + b"\n"
    )
