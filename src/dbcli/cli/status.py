"""`dbcli status`."""

import os
from pathlib import Path

import click

from dbcli.cli.options import warehouse_option
from dbcli.cli.terminal import print_progress, print_table

_SECTIONS = {
    "Studies": "select study, left(digest, 12) as digest from studies order by all",
    "Data sets": "select dataset, n_items as items, n_groups as groups, "
    "if(simulated, 'simulated blur', layout) as layout, "
    "coalesce(printf('%g ms, %s', exposure_ms, rendering), '') as exposure, "
    "coalesce(if(kind != 'pairs', details ->> 'path', null), root) as root "
    "from datasets join exposures using (dataset) order by named_as, exposure_ms, dataset",
    "Methods": "select study, method, dataset, "
    "coalesce(if(frozen, 'frozen ', '') || kind, 'absent') as kind, "
    "coalesce(source, if(frozen, 'imported', '')) as source "
    "from study_methods join study_datasets using (study) "
    "left join methods using (method, dataset) order by all",
    "Trackers": "select study, tracker, kind, source, options from trackers order by all",
    "Lost runs": "select study, tracker, dataset, item_id as sequence, method, "
    "n_lost || ' of ' || n_runs as lost, why from note_lost_runs order by all limit 20",
    "Failures": "select dataset, unit, message from failures order by all limit 20",
}


@click.command()
@warehouse_option
def status(warehouse: Path) -> None:
    """Show the registered studies, data sets and methods, and what is pending."""
    from dbcli.warehouse.reader import Snapshot
    from dbcli.warehouse.stale import stale

    snapshot = Snapshot.of(warehouse)
    click.echo(f"Warehouse: {snapshot.root}")
    for title, sql in _SECTIONS.items():
        if rows := snapshot.rows(sql):
            click.echo(f"\n{title}")
            print_table(list(rows[0]), (list(row.values()) for row in rows))
    if rows := snapshot.rows("from time_left order by study, stage_order, dataset"):
        click.echo("\nResults")
        print_progress(rows, os.cpu_count() or 1)
    unasked = snapshot.rows(
        "select study, stage from stages anti join enrolments using (study, stage) "
        "order by study, stage_order"
    )
    for study in dict.fromkeys(row["study"] for row in unasked):
        stages = ", ".join(row["stage"] for row in unasked if row["study"] == study)
        click.echo(f"Not run in the study {study}: {stages}.")
    for notice in stale(snapshot):
        click.echo(f"\n{notice}")
