"""`dbcli check`."""

from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from dbcli.cli.options import junit_option, warehouse_option
from dbcli.cli.terminal import print_table
from dbcli.messages import count


@click.command()
@junit_option
@warehouse_option
def check(junit: Path | None, warehouse: Path) -> None:
    """Check that the results are valid, complete and current.

    Exits with 0 where they are, 1 where they are not, and 3 where a check could not run.
    """
    from dbcli.quality import run_checks
    from dbcli.quality.junit import refuse_foreign, write_junit
    from dbcli.warehouse.commits import warehouse_path
    from dbcli.warehouse.reader import Snapshot, latest_parts

    if junit:
        refuse_foreign(junit, "check")
    root = warehouse_path(warehouse)
    # `Snapshot.of` refuses a damaged part, which here is a finding.
    with closing(Snapshot(root, latest_parts(root, allow_damage=True))) as snapshot:
        results = run_checks(snapshot)
    if junit:
        write_junit(results, junit, "check")
    print_table(("check", "status"), ((result.name, result.status) for result in results))
    for result in results:
        if result.status != "passed":
            click.echo(f"\n{result.status.upper()} {result.name}: {result.detail}")
        if rows := result.examples:
            print_table(list(rows[0]), (list(row.values()) for row in rows))
    totals = Counter(result.status for result in results)
    click.echo(
        f"\n{totals['passed']} passed, {totals['failed']} failed, "
        f"{totals['error']} could not run, {count(totals['note'], 'note')}."
    )
    if totals["failed"] or totals["error"]:
        raise SystemExit(1 if totals["failed"] else 3)
