"""Binding users' methods to data sets. A label means the same method in every study."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from dbcli.compute.methods.model import model_source
from dbcli.compute.methods.models import ModelSource
from dbcli.compute.registry.folders import bind_folder, follow_datasets
from dbcli.compute.registry.specs import Binding
from dbcli.compute.registry.state import Registry
from dbcli.messages import listing, say
from dbcli.warehouse.reader import Row

Describe = Callable[[ModelSource], dict[str, Any]]

_ADDRESS = ("function", "module", "companions")


def register_methods(
    registry: Registry,
    study: str,
    bindings: Sequence[Binding],
    named: Sequence[str],
    describe: Describe,
) -> set[str]:
    """Bind the methods, and give the data sets of the study that they reach.

    `named` are the data sets that the run names, or all of the study's.
    """
    store, reached = registry.store, set()
    before = {(row["method"], row["dataset"]): row for row in store.rows("from methods")}
    for binding in sorted(bindings, key=lambda binding: binding.dataset is not None):
        pinned_now = {b.dataset for b in bindings if b.label == binding.label} - {binding.dataset}
        if binding.kind == "folder":
            reached |= bind_folder(registry, study, binding, named, pinned_now)
            if not binding.dataset:
                _retire_model(registry, binding.label)
        else:
            reached |= _bind_model(registry, study, binding, named, describe)
        if store.replace("study_methods", [{}], study=study, method=binding.label):
            registry.changed_studies.add(study)
    extend_models(registry, study)
    follow_datasets(registry, study, named, {binding.label for binding in bindings})
    _report_changes(registry, before)
    return reached & set(registry.datasets_of(study))


def _bind_model(
    registry: Registry, study: str, binding: Binding, named: Sequence[str], describe: Describe
) -> set[str]:
    """Without `@`, new code or weights replace the label's old ones on every data set."""
    row = binding.model_row()
    old = registry.store.rows("from methods where method = $label", label=binding.label)
    same = [each["details"] for each in old if _identity(each) == _identity(row)]
    described = json.loads(same[0]) if same else describe(model_source(row))
    described = {key: value for key, value in described.items() if key not in _ADDRESS}
    row["details"] = json.dumps(described | json.loads(row["details"]), sort_keys=True)
    kept = {each["dataset"] for each in old if each["pinned"]} - set(named)
    everywhere = {*registry.datasets_of(study), *(each["dataset"] for each in old)} - kept
    roots = registry.roots()
    targets = {binding.dataset} if binding.dataset else everywhere
    for dataset in targets:
        # A set whose files are gone cannot run the new model, and must not show the old one.
        runnable = roots[dataset].is_dir() or any(
            each["dataset"] == dataset and _identity(each) == _identity(row) for each in old
        )
        where = {"method": binding.label, "dataset": dataset}
        registry.store.replace("methods", [row] if runnable else [], **where)
        registry.store.delete("method_files", where)
    return targets


def _retire_model(registry: Registry, label: str) -> None:
    """When a label passes from a model to a folder, tie the model to the sets that it is on."""
    rows = registry.store.rows("from methods where method = $label", label=label)
    pinned = [row | {"pinned": row["pinned"] or row["kind"] != "folder"} for row in rows]
    registry.store.replace("methods", pinned, method=label)


def extend_models(registry: Registry, study: str) -> None:
    """Run each model that was named without `@` on the data sets that joined the study later."""
    roots, store = registry.roots(), registry.store
    rows = store.rows(
        "from methods semi join (from study_methods where study = $study) using (method)",
        study=study,
    )
    bound = {(row["method"], row["dataset"]) for row in rows}
    general = {row["method"]: row for row in rows if row["kind"] != "folder" and not row["pinned"]}
    for label, row in general.items():
        for dataset in registry.datasets_of(study):
            if (label, dataset) not in bound and roots[dataset].is_dir():
                store.append("methods", [row | {"dataset": dataset}])
                registry.changed_datasets.add(dataset)


def _identity(row: Row) -> tuple[str, str]:
    return row["kind"], model_source(row).identity


def _report_changes(registry: Registry, before: dict[tuple[str, str], Row]) -> None:
    after = {(row["method"], row["dataset"]): row for row in registry.store.rows("from methods")}
    for label, dataset in sorted(before.keys() | after.keys()):
        old, new = before.get((label, dataset)), after.get((label, dataset))
        if old and new and _identity(old) == _identity(new):
            continue
        registry.changed_datasets.add(dataset)
        replaced = f" This replaces the earlier {old['kind']} {old['source']}." if old else ""
        now = f"{new['kind']} {new['source']}" if new else "absent"
        if new and (others := model_source(new).companions):
            now += f", with {listing((file.name for file in others), 6)}"
        say(f"{label} on {dataset}: {now}.{replaced}")
