"""The page: one file with its styles, figures and smaller downloads inside, and no script."""

import base64
from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

import jinja2

from dbcli.reports.content import Report, visible
from dbcli.reports.forms.bands import WRAP_AT, page_bands
from dbcli.reports.marks import COLOURS
from dbcli.warehouse.relations import relations, used_by

#: So that it stays small enough to mail, the page only names a larger file, unless that is a PDF.
_MOST_BYTES = 64_000
_KINDS = {"csv": "CSV", "md": "Markdown", "tex": "LaTeX", "pdf": "PDF", "svg": "SVG"}


class DownloadLink(NamedTuple):
    kind: str
    path: PurePosixPath
    #: Its content as an address, or None where it is too large.
    address: str | None


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dbcli.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "bands": page_bands,
        "base64": _base64,
        "kind": lambda block: type(block).__name__,
        "px": lambda length: f"{length:.1f}",
        "views": lambda sql: [relations()[name] for name in used_by(sql)][:1],
        "visible": visible,
    }
    variables = {name: f"var(--{name})" for name in COLOURS}
    environment.globals.update(colours=COLOURS, variables=variables, wrap_at=WRAP_AT)
    return environment


def page(report: Report, files: Mapping[str, bytes]) -> str:
    """`files` are the report's others, by their paths from its folder."""

    def downloads(stem: str) -> list[DownloadLink]:
        return [
            DownloadLink(kind, PurePosixPath(name), _address(files[name], suffix))
            for suffix, kind in _KINDS.items()
            if (name := f"{stem}.{suffix}") in files
        ]

    return templates().get_template("page.html").render(report=report, downloads=downloads)


def _address(content: bytes, suffix: str) -> str | None:
    if len(content) > _MOST_BYTES and suffix != "pdf":
        return None
    return f"data:application/octet-stream;base64,{_base64(content)}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
