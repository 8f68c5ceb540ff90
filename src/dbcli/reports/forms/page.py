"""The page: one file with its styles and figures inside, and no script."""

import base64
from functools import cache
from itertools import groupby

import jinja2

from dbcli.reports.content import Report, Table, visible
from dbcli.warehouse.relations import relations, used_by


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
        "base64": lambda content: base64.b64encode(content).decode(),
        "kind": lambda block: type(block).__name__,
        "spans": _spans,
        "views": lambda sql: [relations()[name] for name in used_by(sql)][:1],
        "visible": visible,
    }
    return environment


def page(report: Report) -> str:
    return templates().get_template("page.html").render(report=report)


def _spans(table: Table) -> list[tuple[str, int]]:
    spans = [(over, len(list(own))) for over, own in groupby(h.over for h in table.header)]
    return spans if any(over for over, _ in spans) else []
