"""Binding users' methods to data sets. A label means the same method in every study."""

import json
import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from dbcli.compute.methods.by_address import same_address_and_files
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.methods.records import identity, model_source, registered
from dbcli.compute.registry.data.exposures import forms_named
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.user_code.folders import bind_folder, follow_datasets
from dbcli.compute.registry.user_code.freezing import freeze_predecessors
from dbcli.compute.registry.user_code.functions import identify_function
from dbcli.compute.registry.user_code.own_nafnet import as_trained
from dbcli.compute.registry.user_code.specs import Binding
from dbcli.messages import listing, say, telling_names
from dbcli.warehouse.reader import Row
from dbcli.warehouse.stale import changed_model_files

Bound = dict[tuple[str, str], Row]


def register_methods(
    registry: Registry,
    study: str,
    bindings: Sequence[Binding],
    named: Sequence[str],
    models: Models | None,
) -> set[str]:
    """Bind the methods, and give the data sets of the study that they reach.

    `named` are the data sets that the run names, or all of the study's. A dry run has no `models`.
    """
    store, reached, before = registry.store, set(), _bound(registry)
    forms = {b.dataset: forms_named(registry, study, b.dataset) for b in bindings}
    # `ours@tum` overrides `ours`, and `ours@tum_40ms`, with its longer name, overrides both.
    for binding in sorted(bindings, key=lambda binding: len(binding.dataset or "")):
        pinned = {b.dataset for b in bindings if b.label == binding.label}
        later = [name for name in pinned if len(name or "") > len(binding.dataset or "")]
        pinned_now = {form for name in later for form in forms[name]}
        if binding.kind == "folder":
            reached |= bind_folder(registry, study, binding, named, pinned_now)
            if not binding.dataset:
                _retire_model(registry, binding.label)
        else:
            reached |= _bind_model(registry, study, binding, named, pinned_now, models)
        if store.replace("study_methods", [{}], study=study, method=binding.label):
            registry.changed_studies.add(study)
    labels = {binding.label for binding in bindings}
    registry.named_methods |= labels
    freeze_predecessors(registry, labels)
    extend_models(registry, study)
    follow_datasets(registry, study, named, labels)
    _report_changes(registry, before)
    return reached & set(registry.datasets_of(study))


def extend_models(registry: Registry, study: str) -> None:
    """Run each model that was named without `@` on the data sets that joined the study later.

    One that was named for a data set runs on that set's further exposures.
    """
    roots, store, datasets = registry.roots(), registry.store, registry.datasets()
    rows = store.rows(
        "from methods semi join (from study_methods where study = $study) using (method)",
        study=study,
    )
    bound = {(row["method"], row["dataset"]) for row in rows}
    rows = list(filter(_can_be_loaded, rows))
    general = {row["method"]: row for row in rows if not row["pinned"]}
    for dataset in registry.datasets_of(study):
        of_source = {
            row["method"]: row
            for row in rows
            if row["dataset"] == datasets[dataset]["derived_from"]
        }
        for label, row in (general | of_source).items():
            if (label, dataset) not in bound and roots[dataset].is_dir():
                store.append("methods", [row | {"dataset": dataset}])
                registry.changed_datasets.add(dataset)


def renew_functions(registry: Registry, datasets: Collection[str], models: Models) -> None:
    """Gives a new identity to functions whose probe frames are gone, as they may have changed."""
    before, roots = _bound(registry), registry.roots()
    for (label, dataset), row in before.items():
        wanted = row["probes"] == "[]" or (row["probes"] and dataset in registry.changed_datasets)
        if not (wanted and dataset in datasets and _can_be_loaded(row)):
            continue
        model = registered(row, registry.store, registry.clips, roots)
        if model.probes or model.identity in models.named or changed_model_files(row):
            continue
        if rows := identify_function(registry, models, model.source, row, [], [dataset]):
            registry.store.replace("methods", [rows[dataset]], method=label, dataset=dataset)
            models.named.add(identity(rows[dataset]))
    _report_changes(registry, before)


def _bind_model(
    registry: Registry,
    study: str,
    binding: Binding,
    named: Sequence[str],
    pinned_elsewhere: Collection[str | None],
    models: Models | None,
) -> set[str]:
    """Without `@`, new code or weights replace the label's old ones on every data set."""
    rows = registry.store.rows("from methods where method = $m order by dataset", m=binding.label)
    old = {row["dataset"]: row for row in rows}
    kept = {dataset for dataset, row in old.items() if row["pinned"]} - set(named)
    everywhere = {*registry.datasets_of(study), *old} - kept - set(pinned_elsewhere)
    pinned = {*forms_named(registry, study, binding.dataset)} - set(pinned_elsewhere)
    targets = sorted(pinned if binding.dataset else everywhere)
    replaced = [old[dataset] for dataset in targets if dataset in old]
    binding = as_trained(binding, registry.study(study), replaced)
    new = _identify(registry, binding, replaced, targets, models)
    if new and (changed := as_trained(binding, registry.study(study), new.values())) is not binding:
        new = _identify(registry, changed, replaced, targets, models)
    if new is None:
        return set()
    roots = registry.roots()
    for dataset, row in new.items():
        # A set whose files are gone cannot run the new model, and must not show the old one.
        same = dataset in old and identity(old[dataset]) == identity(row)
        where = {"method": binding.label, "dataset": dataset}
        runnable = same or roots[dataset].is_dir()
        row = row | where | {"pinned": binding.dataset is not None, "frozen": None}
        registry.store.replace("methods", [row] if runnable else [], **where)
        registry.store.delete("method_files", where)
        if models:
            models.named.add(identity(row))
    return set(targets)


def _identify(
    registry: Registry,
    binding: Binding,
    old: Sequence[Row],
    datasets: Sequence[str],
    models: Models | None,
) -> dict[str, Row] | None:
    row = binding.model_row()
    if binding.kind != "function":
        same = [
            json.loads(stored["details"]) for stored in old if identity(stored) == identity(row)
        ]
        if models and not same:
            if (seen := models.examine(model_source(row), [])) is None:
                return None
            same = [seen.details]
        details = json.loads(row["details"])
        for examined in same[:1]:
            details |= {k: v for k, v in examined.items() if k not in ("companions", "options")}
        return dict.fromkeys(datasets, row | {"details": json.dumps(details, sort_keys=True)})
    if models is None:
        return _guess(row, old, datasets)
    if binding.live is not None:
        models.hold(model_source(row), binding.live, binding.options)
    named = replace(model_source(row), allowed=True)
    return identify_function(registry, models, named, row, old, datasets)


def _guess(row: Row, old: Sequence[Row], datasets: Sequence[str]) -> dict[str, Row]:
    """A dry run calls no function, so it assumes that one with unchanged files is unchanged."""
    details = json.loads(row["details"]) | {"identity": uuid.uuid4().hex}
    rows = dict.fromkeys(datasets, row | {"details": json.dumps(details), "files": "{}"})
    return rows | {
        stored["dataset"]: stored
        for stored in old
        if _can_be_loaded(stored) and same_address_and_files(stored, row)
    }


def _can_be_loaded(row: Row) -> bool:
    return row["kind"] != "folder" and not row["frozen"] and model_source(row).path is not None


def _retire_model(registry: Registry, label: str) -> None:
    """When a label passes from a model to a folder, tie the model to the sets that it is on."""
    rows = registry.store.rows("from methods where method = $label", label=label)
    pinned = [row | {"pinned": row["pinned"] or row["kind"] != "folder"} for row in rows]
    registry.store.replace("methods", pinned, method=label)


def _bound(registry: Registry) -> Bound:
    return {(row["method"], row["dataset"]): row for row in registry.store.rows("from methods")}


def _described(row: Row) -> str:
    return f"{row['kind']} {row['source'] or 'that was imported'}"


def _report_changes(registry: Registry, before: Bound) -> None:
    after = _bound(registry)
    for label, dataset in sorted(before.keys() | after.keys()):
        old, new = before.get((label, dataset)), after.get((label, dataset))
        if old and new and identity(old) == identity(new):
            continue
        registry.changed_datasets.add(dataset)
        replaced = f" This replaces the earlier {_described(old)}." if old else ""
        now = f"{new['kind']} {new['source']}" if new else "absent"
        if new and (others := json.loads(new["files"] or "{}").keys() - {new["source"]}):
            now += f", with {listing(telling_names([*map(Path, others)]), 6)}"
        say(f"{label} on {dataset}: {now}.{replaced}")
