"""What a report holds, before it takes any form. All text here is plain text."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from dbcli.digests import digest
from dbcli.reports.marks import Strip


@dataclass(frozen=True)
class Cell:
    text: str = ""
    #: What follows the text in smaller type, such as an interval.
    notes: tuple[str, ...] = ()
    #: A verdict, `best` or `missing`. It only styles what the text already says.
    tone: str = ""
    #: The user's own LaTeX, which that form pastes in place of the text.
    latex: str = ""

    def __str__(self) -> str:
        return " ".join([self.text, *self.notes])


@dataclass(frozen=True)
class Heading:
    text: str
    numeric: bool = False
    #: What this column and its neighbours have in common, set above them.
    over: str = ""
    meaning: str = ""

    def __str__(self) -> str:
        return f"{self.over}: {self.text}" if self.over else self.text


@dataclass(frozen=True)
class Table:
    #: The stem of its files.
    name: str
    title: str
    caption: str
    sql: str
    #: The query's whole result, unrounded, for the CSV file.
    data: pa.Table
    header: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    footnotes: Sequence[str] = ()
    #: Whether each note of a cell needs a line of its own, as in a verdict grid.
    stacked: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    sql: str
    #: Its sheets, each as wide as a paper's column. The PDF file has a page for each.
    svgs: Sequence[bytes]
    pdf: bytes
    #: What the page shows.
    strips: Sequence[Strip]

    @property
    def stems(self) -> list[str]:
        """The name of each sheet's SVG file."""
        return [self.name, *(f"{self.name}-{n}" for n in range(2, len(self.svgs) + 1))]


@dataclass(frozen=True)
class Remarks:
    lines: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Fold:
    """Blocks that the page shows only when asked."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Beside:
    """Blocks that stand side by side where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class MethodSentence:
    """A sentence that starts with a method's label."""

    method: str
    rest: str

    @property
    def section(self) -> str:
        return file_stem("method", self.method)

    def __str__(self) -> str:
        return self.method + self.rest


@dataclass(frozen=True)
class MethodSentences:
    findings: Sequence[MethodSentence]


Block = Table | Figure | Remarks | Fold | Beside | MethodSentences


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]
    intro: str = ""


@dataclass(frozen=True)
class Standing:
    """How far the results can be trusted."""

    sound: bool
    headline: str
    details: Sequence[str] = ()
    #: Warnings that every table and figure repeats, since each may be pasted alone. Each maps
    #: to the data sets that it is about, or to none if it is about all.
    caveats: Mapping[str, Collection[str]] = field(default_factory=dict)

    def caveat(self, data: pa.Table) -> str:
        """The warnings that apply to these rows. Without a column `dataset`, all of them do."""
        shown = set(data["dataset"].to_pylist()) if "dataset" in data.column_names else None
        return " ".join(
            text
            for text, datasets in self.caveats.items()
            if shown is None or not datasets or shown.intersection(datasets)
        )


@dataclass(frozen=True)
class TerminalBlock:
    """A table for the terminal."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    study: str
    scope: str
    standing: Standing
    sections: Sequence[Section]
    summary: Sequence[TerminalBlock]
    #: What `--full` adds to the terminal.
    details: Sequence[TerminalBlock] = ()


def unfolded(blocks: Sequence[Block]) -> list[Block]:
    return [
        inner
        for block in blocks
        for inner in (unfolded(block.blocks) if isinstance(block, Fold | Beside) else [block])
    ]


def visible(text: str) -> str:
    """Line breaks and other control characters, spelt out."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def file_stem(prefix: str, *names: str) -> str:
    """A file name for any system. A name that had to change gains a digest, to stay unique."""
    plain = [re.sub(r"[^a-z0-9_]+", "_", name.lower()).strip("_")[:32] for name in names]
    mark = [] if plain == list(names) else [digest(*names)[:8]]
    return "-".join([prefix, *plain, *mark])
