"""`dbcli gate`."""

from contextlib import closing
from pathlib import Path

import click

from dbcli.cli.options import assignments, junit_option, warehouse_option

_WORDS = {"passed": "PASS", "skipped": "SKIP", "failed": "FAIL", "error": "BLIND"}


@click.command()
@click.option("--method", required=True, metavar="LABEL", help="The method that is to be let in.")
@click.option(
    "--baseline",
    default="blur",
    metavar="LABEL",
    help="Another method of yours. Default: blur, the input.",
)
@click.option(
    "--tolerance",
    multiple=True,
    metavar="QUESTION=VALUE",
    help="Excuse a loss up to this, in the unit of the question's metric. Repeatable.",
)
@click.option(
    "--max-ms",
    type=float,
    metavar="MS",
    help="Fail where the method needs longer for a frame, at the 95th percentile.",
)
@click.option("--data", multiple=True, metavar="NAME", help="Only this data set. Default: all.")
@click.option("--study", metavar="NAME", help="A registered study. Default: the last computed.")
@junit_option
@warehouse_option
def gate(
    method: str,
    baseline: str,
    tolerance: tuple[str, ...],
    max_ms: float | None,
    data: tuple[str, ...],
    study: str | None,
    junit: Path | None,
    warehouse: Path,
) -> None:
    """Fail where a method is worse than its baseline, for CI.

    Exits with 0 for no regression, 1 for a regression or no way to tell, and 2 for a mistake.
    """
    from dbcli.quality.gate import run_gate
    from dbcli.quality.junit import refuse_foreign, write_junit
    from dbcli.quality.result import sound
    from dbcli.reports.content import visible
    from dbcli.reports.source import Source

    tolerances = assignments("--tolerance", "QUESTION=VALUE", tolerance)
    if junit:
        refuse_foreign(junit, "gate")
    with closing(Source.open(warehouse, study)) as source:
        results = run_gate(source, source.study, method, baseline, tolerances, data, max_ms)
    if junit:
        write_junit(results, junit, "gate")
    for result in results:
        click.echo(visible(f"{_WORDS[result.status]:5} {result.name}: {result.detail}"))
    if not sound(results):
        raise SystemExit(1)
