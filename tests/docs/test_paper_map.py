import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

from dbcli.manifests.study import STAGES
from dbcli.warehouse.relations import relations

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "paper-map.md"


@pytest.fixture(scope="module")
def entries():
    """Everything that stands under each column heading of the page's tables."""
    found = defaultdict(set)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", PAGE.read_text(encoding="utf-8")):
        headings, _, *rows = (line.split("|")[1:-1] for line in table.splitlines())
        for row in rows:
            for heading, cell in zip(headings, row, strict=True):
                found[heading.strip()] |= {part.strip(" `") for part in cell.split(",")} - {""}
    return found


def test_it_covers_every_section_equation_table_and_stage(entries):
    sections = [f"3.{n}" for n in range(1, 17)] + [f"4.{n}" for n in range(1, 12)]
    assert entries["Section"] == set(sections)
    assert entries["Equation"] == {str(n) for n in range(1, 22)}
    assert entries["Table"] == {str(n) for n in range(1, 17)}
    assert entries["Stage"] == set(STAGES)


def test_its_views_exist(entries):
    assert entries["Views and tables"]
    assert entries["Views and tables"] - relations().keys() == set()


def test_its_code_exists(entries):
    assert entries["Code"]
    for entry in entries["Code"]:
        file, names = entry.split(":")
        # Parsed and not imported, since some of these files need PyTorch.
        node = ast.parse((ROOT / "src" / "dbcli" / file).read_text(encoding="utf-8"))
        for name in names.split("."):
            node = next((each for each in node.body if getattr(each, "name", "") == name), None)
            assert node, entry
