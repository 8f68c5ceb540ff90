"""Stores the second camera and the IMU of the recordings that a tracker gets in EuRoC's layout.

They are read only for such a tracker, so no other run pays for them or stumbles over them.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from dbcli.compute.registry.state import Registry
from dbcli.errors import UserError
from dbcli.ingest.files import FileIndex
from dbcli.ingest.readers import scan_rigs
from dbcli.ingest.recordings.footage import Query
from dbcli.ingest.stored import named_as, read_options
from dbcli.messages import count, listing, say
from dbcli.warehouse.reader import Row, Snapshot

RIGGED = "select dataset from tracker_rigs"
_UNPAIRED = "from one_camera_frames where dataset = $dataset order by item_id"


def store_rigs(registry: Registry, study: str, named: Collection[str]) -> None:
    """Stores missing rigs, renews the `named` sets', and says what the study's rigs lack."""
    store = registry.store
    wanted, stored = set(store.column(RIGGED)), set(store.column("select dataset from rigs"))
    for name in stored - wanted:
        store.delete("rigs", {"dataset": name})
    for name in sorted(wanted):
        row, root = registry.datasets()[name], registry.roots()[name]
        rescanned = {name, row["derived_from"]} & {*named, *registry.changed_datasets}
        due = row["kind"] != "pairs" and (rescanned or name not in stored)
        rows = read_rigs(store, name, root, registry.files) if due else []
        if rows and store.replace("rigs", rows, dataset=name):
            registry.changed_datasets.add(name)
        if rows and any(clip.frames and not clip.rig for clip in registry.clips(name)):
            raise UserError(
                f"{root} has changed since it was registered; name it again with --data."
            )
    if wanted:
        _say_what_is_missing(store, study)


def read_rigs(warehouse: Snapshot, dataset: str, root: Path, index: FileIndex) -> list[Row]:
    """The rows of `rigs`, from the data set's files. There are none where those are gone."""
    [details] = warehouse.column("select details from datasets where dataset = $d", d=dataset)
    path = Path(json.loads(details).get("path", root))
    sql = "select item_id from sequences where dataset = $d and problem is null and n_frames > 0"
    query = Query(named_as(warehouse, dataset), read_options(warehouse, dataset), index)
    return scan_rigs(path, warehouse.column(sql, d=dataset), query) if path.exists() else []


def say_what_rigs_lack(dataset: str, rigs: Collection[Row]) -> None:
    items = defaultdict(list)
    for rig in (rig for rig in rigs if rig["lacks"]):
        items[" and no ".join(rig["lacks"])].append(rig["item_id"])
    for lacks, names in items.items():
        say(f"{dataset}: in EuRoC's layout, {listing(names, 5)} will have no {lacks}.")


def _say_what_is_missing(store: Snapshot, study: str) -> None:
    sql = "select distinct dataset from tracker_rigs where study = $study and kind = 'command'"
    for dataset in sorted(store.column(sql, study=study)):
        rigs = store.rows("select item_id, lacks from rigs where dataset = $d", d=dataset)
        say_what_rigs_lack(dataset, rigs)
        for row in store.rows(_UNPAIRED, dataset=dataset):
            frames = count(row["n_frames"], "frame")
            say(f"{dataset}: {row['item_id']} is tracked without {frames} that one camera lacks.")
    sql = "select distinct dataset, tracker, method from one_camera_streams where study = $study"
    for row in store.rows(f"{sql} order by all", study=study):
        name = named_as(store, row["dataset"])
        say(
            f"{row['dataset']}: {row['tracker']} is not run on {row['method']}, which has no "
            "frames of the second camera. A function or a model restores both; for a tracker that "
            f"needs only one, add --data-option {name}.second_camera=none."
        )
