"""Registering a data set, or scanning a registered one again."""

import json
import shutil
from pathlib import Path
from typing import Any

from dbcli.compute.engine.scopes import CALIBRATION
from dbcli.compute.registry.data.exposures import Family, join, register_forms
from dbcli.compute.registry.removal import drop_everything
from dbcli.compute.registry.state import DEMO_FOLDER, Registry
from dbcli.compute.usercode.code import stored_code
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.ingest.clips import RGBD, VIDEO
from dbcli.ingest.demo import DEMO_PREFIX, write_demo
from dbcli.ingest.demo_methods import METHODS
from dbcli.ingest.readers import scan_dataset
from dbcli.ingest.scan import Scan
from dbcli.manifests.data import data_options, exposure_list
from dbcli.manifests.loading import BUILT_IN
from dbcli.manifests.study import PAPER
from dbcli.messages import count, listing, say
from dbcli.warehouse.commits import COMMITS, PARTS
from dbcli.warehouse.reader import Row


def register_demo(registry: Registry) -> list[str]:
    say(
        "No data set is registered, so this is the demo: real photographs with simulated blur. "
        "Add your own with --data NAME=PATH."
    )
    folder = registry.store.workspace / DEMO_FOLDER
    sets = write_demo(folder)
    for name, options in sets.items():
        _register(registry, name, folder / name, options, simulated=True)
    return list(sets)


def retire_demo(registry: Registry) -> None:
    """Real data never shares a warehouse with the demo, or with what was tried on it."""
    if any(row["simulated"] for row in registry.datasets().values()):
        _keep_work_on_the_demo(registry)
        drop_everything(registry)
        registry.store.undo = None
        registry.demo_retired = True
        say("Real data takes the place of the demo.")


def _keep_work_on_the_demo(registry: Registry) -> None:
    """Where the user has added to the demo, it goes on as a warehouse of its own."""
    store = registry.store
    added = [
        *(
            code
            for _, code in stored_code(store)
            if not (code.label in METHODS and code.kind == "folder")
        ),
        *store.rows("from user_contrasts"),
        *set(store.column("select study from studies")) - set(BUILT_IN),
    ]
    if not (added or store.undo):
        return
    kept = store.root / f"demo-warehouse-{store.committed.number}"
    if store.workspace == store.root:  # A dry run writes nothing here.
        for folder in (PARTS, DEMO_FOLDER, COMMITS):
            shutil.copytree(store.root / folder, kept / folder, dirs_exist_ok=True)
    say(f'Your work on the demo is kept, and opens with --warehouse "{kept}".')


def register_dataset(
    registry: Registry,
    study: str,
    name: str,
    path: Path | None,
    given: dict[str, Any],
    replace: bool,
    unchanged: bool = False,
) -> None:
    """Without a path, the registered one is scanned. Options not given keep their values.

    With `unchanged`, it raises if an item that was usable has become unusable.
    """
    if name.lower().startswith(DEMO_PREFIX) or name == CALIBRATION:
        raise UserError(f"The data set name '{name}' is reserved; choose another.")
    known = registry.datasets()
    old = known.get(name)
    if path is None and old is None:
        raise UserError(f"An option names the unknown data set '{name}'; add --data {name}=PATH.")
    if old and (source := old["derived_from"]):
        raise UserError(
            f"{name} is an exposure of {source}; give the path and the options for {source}, or "
            "choose another name."
        )
    family, before = Family(registry, name), json.loads(old["options"]) if old else {}
    if len(family.exposures) > 1:
        before["exposure_ms"] = family.exposures
    merged = {key: value for key, value in (before | given).items() if value != ""}
    exposures = exposure_list(name, merged.pop("exposure_ms", None))
    options = data_options(name, merged).model_dump(exclude_none=True)
    listed = {"exposure_ms": exposures if len(exposures) > 1 else exposures[0]} if exposures else {}
    if options | listed != before and (others := family.studies - {study}) and not replace:
        raise UserError(
            f"The study {listing(others)} uses {name} with other options; register this form "
            "under another name, or add --replace to change it for every study."
        )
    folder = (path or Path(json.loads(known[name]["details"])["path"])).expanduser().absolute()

    def register(stored: str, exposure_ms: float | None, rendering: str | None) -> None:
        form_options = options | ({} if exposure_ms is None else {"exposure_ms": exposure_ms})
        _register(
            registry, stored, folder, form_options, False, unchanged, rendering or PAPER, name
        )

    register_forms(registry, study, family, exposures, options.get("rendering"), register)


def join_dataset(registry: Registry, study: str, name: str) -> list[str]:
    """Put a registered data set into the study, and give its stored forms there."""
    if Family(registry, name).lacks_forms_for(study):
        register_dataset(registry, study, name, None, {}, replace=False)
    return join(registry, study, name)


def _register(
    registry: Registry,
    name: str,
    path: Path,
    options: dict[str, Any],
    simulated: bool,
    unchanged: bool = False,
    rendering: str = PAPER,
    named_as: str | None = None,
) -> None:
    store, named_as = registry.store, named_as or name
    interrupted = store.rows("from interrupted_sequences where dataset = $name", name=name)
    # The frames in the gaps would be new, and users' methods may have no outputs for those.
    restored = store.rows("select method from methods where dataset = $name", name=name)
    split = restored and any(not row["exposure_ms"] for row in interrupted)
    given = data_options(name, ({"gaps": "split"} if split else {}) | options)
    scan = scan_dataset(named_as, path, given, registry.files, rendering)
    if len(scan.problems) == len(scan.items):
        raise UserError(scan.problems[0])
    if unchanged and (new := set(scan.problems) - _known_problems(registry, name)):
        raise UserError(min(new))
    row = {
        "kind": scan.kind,
        "root": scan.root.relative_to(store.workspace).as_posix() if simulated else str(scan.root),
        "layout": scan.layout,
        "options": json.dumps(options, sort_keys=True),
        "details": json.dumps(scan.details | ({} if simulated else {"path": str(path)})),
        "simulated": simulated,
        "n_items": len(scan.items),
        "n_groups": len({group for group, _ in scan.items.values()}),
        "digest": digest(scan.items),
        "derived_from": None if named_as == name else named_as,
    }
    old = registry.datasets().get(name)
    if old:
        row |= {option: old[option] for option in ("all_placebo_seeds", "aligned_in_screen")}
    # Recordings may gain depth or poses. To lose them would take whole stages' results away.
    if old and old["kind"] != scan.kind and (old["kind"], scan.kind) != (VIDEO, RGBD):
        raise UserError(
            f"{name} holds {old['kind']} data, and {path} is now read as {scan.kind} data; first "
            f"run `dbcli forget --data {name}`."
        )
    say(_summary(name, row, scan, old, _stored_items(registry, name)))
    for problem in scan.problems:
        say(f"Left out: {problem}")
    store.replace("datasets", [row], dataset=name)
    if old and old["options"] != row["options"]:
        registry.changed_datasets.add(name)
    items = [{"item_id": i, "group_id": g, "digest": d} for i, (g, d) in scan.items.items()]
    for table, rows in (scan.tables | {"items": items}).items():
        if store.replace(table, rows, dataset=name):
            registry.changed_datasets.add(name)


def _known_problems(registry: Registry, name: str) -> set[str]:
    return set(registry.store.column("select problem from sequences where dataset = $n", n=name))


def _stored_items(registry: Registry, name: str) -> dict[str, tuple[str, str]]:
    rows = registry.store.rows("from items where dataset = $name", name=name)
    return {row["item_id"]: (row["group_id"], row["digest"]) for row in rows}


def _summary(
    name: str, row: Row, scan: Scan, old: Row | None, before: dict[str, tuple[str, str]]
) -> str:
    noun = "pair" if scan.kind == "pairs" else "sequence"
    text = f"{name}: {count(row['n_items'], noun)}"
    if scan.kind == "pairs":
        text += f" in {count(row['n_groups'], 'group')}"
    text += f" ({'simulated blur' if row['simulated'] else scan.layout})."
    if old is None or before == scan.items:
        return text
    added, removed = scan.items.keys() - before.keys(), before.keys() - scan.items.keys()
    edited = [i for i in scan.items.keys() & before.keys() if scan.items[i] != before[i]]
    return (
        f"{text} This replaces the {count(old['n_items'], noun)} from {old['root']}: "
        f"{len(added)} new, {len(edited)} changed, {len(removed)} removed."
    )
