"""The pages' links lead somewhere, and their commands use options that exist."""

import re
import shlex
from pathlib import Path

import click
import pytest

from dbcli.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
CODE = re.compile(r"(?ms)^```.*?^```")

every_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)", CODE.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def dead_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", CODE.sub("", page.read_text("utf-8"))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def unknown_words(page):
    """In the commands of code blocks, and in those within a sentence."""
    text = page.read_text("utf-8")
    lines = re.findall(r"(?m)^dbcli (.+)", "\n".join(CODE.findall(text)))
    for line in lines + re.findall(r"`dbcli ([^`]+)`", CODE.sub("", text)):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words and words[0] in command.commands:
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for each in command.params for name in each.opts)}
        for word in words:
            must_be_known = word.startswith("--") or isinstance(command, click.Group)
            if must_be_known and word.partition("=")[0] not in known:
                yield word


@every_page
def test_links_resolve(page):
    assert list(dead_links(page)) == []


@every_page
def test_commands_and_options_exist(page):
    assert list(unknown_words(page)) == []


def test_planted_faults_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A method's `time`\n[a](#a-methods-time) [b](page.md#time) [c](gone.md) `dbcli plot`\n"
        "```sh\n# time\ndbcli export frames --runs --seed 1  # --not-this\n```\n",
        "utf-8",
    )
    assert list(dead_links(page)) == ["page.md#time", "gone.md"]
    assert list(unknown_words(page)) == ["--seed", "plot"]
