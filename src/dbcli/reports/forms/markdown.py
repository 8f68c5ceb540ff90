"""A table in GitHub's Markdown."""

import re

from dbcli.reports.content import Cell, Table, visible

#: An underscore inside a word, and a bracket that opens no link, are text already.
_MARKUP = re.compile(r"[\\`*<>|&$~^@]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|:(?=\S)|(?<=www)\.")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def markdown_table(table: Table, caveat: str) -> str:
    lines = [
        [escape(str(heading)) for heading in table.header],
        ["---:" if heading.numeric else ":---" for heading in table.header],
        *([_cell(cell) for cell in row] for row in table.rows),
    ]
    paragraphs = [
        f"**{escape(table.title)}.** {escape(f'{table.caption} {caveat}'.strip())}",
        "\n".join(f"| {' | '.join(line)} |" for line in lines),
        *map(escape, table.footnotes),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _cell(cell: Cell) -> str:
    text = escape(str(cell))
    return f"**{text}**" if cell.tone == "best" else text
