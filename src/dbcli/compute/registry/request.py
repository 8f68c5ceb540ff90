"""From what a run names to the scopes that it computes.

Data sets and methods that the run does not name keep their results.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbcli.compute.engine.scopes import CALIBRATION, Scope
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.registry.datasets import (
    join_dataset,
    register_dataset,
    register_demo,
    retire_demo,
)
from dbcli.compute.registry.demo_methods import register_demo_methods
from dbcli.compute.registry.exposures import user_names
from dbcli.compute.registry.ground_truths import TRACKED_IN, store_truths
from dbcli.compute.registry.matchers import MatcherSpec, register_matcher
from dbcli.compute.registry.methods import extend_models, register_methods
from dbcli.compute.registry.specs import Spec, parse_binding, with_options
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import register_contrast, register_study, with_the_papers_parts
from dbcli.compute.registry.trackers import Named, register_trackers, retry_lost
from dbcli.errors import UserError
from dbcli.manifests.data import DataOptions, anchor_paths
from dbcli.manifests.loading import BUILT_IN, Preamble, StudyFile, load_study
from dbcli.manifests.study import STAGES, Study
from dbcli.messages import listing, say, suggestion


@dataclass(frozen=True)
class Request:
    study: str | Path | None = None
    data: Mapping[str, str | Path] = field(default_factory=dict)
    data_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    methods: Mapping[str, Spec] = field(default_factory=dict)
    contrasts: Sequence[tuple[str, str]] = ()
    stages: Sequence[str] = ()
    replace: bool = False
    matchers: Mapping[str, MatcherSpec] = field(default_factory=dict)
    method_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    confirm: Sequence[str] = ()
    trackers: Named = field(default_factory=Named)
    retry_lost: bool = False


def register(registry: Registry, request: Request, models: Models | None) -> tuple[str, set[Scope]]:
    """The study that the run is about, and the scopes to compute."""
    for stage in set(request.stages) - set(STAGES):
        raise UserError(f"There is no stage '{stage}'; {suggestion(stage, STAGES)}")
    names_something = request.study or request.data or request.data_options or request.methods
    adds = request.matchers or request.method_options or request.trackers.mentioned
    if names_something or adds or not registry.scopes:
        study, asked = _named(registry, request, models)
    else:
        study, asked = _resumed(registry, request)
    for method, baseline in request.contrasts:
        register_contrast(registry, study, method, baseline)
    if not asked:
        raise UserError(
            f"No data set of the study {study.name} fits the stage "
            f"{listing(request.stages or study.stages)}; add one with --data, or choose another."
        )
    asked = _with_files(registry, {s for a in asked for s in registry.interdependent(a)})
    if request.retry_lost:
        retry_lost(registry, asked)
    return study.name, asked


def _resumed(registry: Registry, request: Request) -> tuple[Study, set[Scope]]:
    names = sorted({scope.study for scope in registry.scopes})
    latest = registry.store.column("select study from runs order by run_id desc")
    study = registry.study(next(name for name in [*latest, *names] if name in names))
    for name in names:
        extend_models(registry, name)
    store_truths(registry)
    if not request.stages:
        return study, set(registry.scopes)
    asked = set()
    for name in names:
        stages = [stage for stage in request.stages if stage in registry.study(name).stages]
        asked |= registry.add_scopes(name, registry.datasets_of(name), stages)
    return study, asked


def _named(registry: Registry, request: Request, models: Models | None) -> tuple[Study, set[Scope]]:
    if (request.methods or request.trackers.labels) and not request.study:
        say(
            f"Without --study, {'methods' if request.methods else 'trackers'} join the paper's "
            "full study, which takes long. To learn whether a method helps, use --study screen."
        )
    file = _study_file(registry, request.study or "paper", request.stages)
    study = file.study
    if file.preamble.extends == "screen":
        contrasted = [label for contrast in request.contrasts for label in contrast]
        study = with_the_papers_parts(registry, file, contrasted, request.replace)
    for stage in set(request.stages) - set(study.stages):
        raise UserError(
            f"The study {study.name} has no stage '{stage}'; choose from {listing(study.stages)}."
        )
    data = _data(request, file)
    matchers: dict[str, tuple[MatcherSpec, Path]] = {
        **{name: (spec, file.folder) for name, spec in file.preamble.matchers.items()},
        **{name: (spec, Path.cwd()) for name, spec in request.matchers.items()},
    }
    stated = file.preamble
    trackers = Named(stated.trackers, stated.trajectories, stated.tracker_options, file.folder)
    labels = (*stated.methods, *request.methods, *matchers, *trackers.labels)
    for name in (study.name, *data, *labels, *request.trackers.labels):
        if not name.strip() or len(name) > 100 or not name.isprintable():
            raise UserError(f"The name {name!r} must be 1 to 100 printable characters.")
    if any(path for path, _ in data.values()):
        retire_demo(registry)
    register_study(registry, study, request.replace)
    for name, (matcher, folder) in matchers.items():
        register_matcher(registry, study, name, matcher, folder)
    for name, (path, options) in data.items():
        register_dataset(registry, study.name, name, path, options, request.replace)
    if demo := not registry.datasets():
        register_demo(registry)
    named = [] if data else registry.datasets_of(study.name)
    if not named:
        for name in data or user_names(registry, registry.datasets()):
            named += join_dataset(registry, study.name, name)

    datasets = registry.datasets_of(study.name)
    specs = {name: (spec, file.folder) for name, spec in file.preamble.methods.items()}
    given = {name: (spec, Path.cwd()) for name, spec in request.methods.items()}
    bindings = [
        parse_binding(name, spec, folder, {*datasets, *user_names(registry, datasets)})
        for name, (spec, folder) in (specs | given).items()
    ]
    bindings = with_options(bindings, _method_options(request, file))
    if demo:
        register_demo_methods(registry, study, [each.label for each in bindings], models)
    reached = register_methods(registry, study.name, bindings, named, models)
    store_truths(registry, data)
    if register_trackers(registry, study, trackers, request.trackers, request.replace):
        named = list({*named, *registry.store.column(TRACKED_IN, study=study.name)})

    stages = list(request.stages or study.stages)
    asked = registry.add_scopes(study.name, named, stages)
    own = {s for s in registry.scopes if s.study == study.name and s.stage in stages}
    return study, asked | {scope for scope in own if scope.dataset in reached}


def _method_options(request: Request, file: StudyFile) -> dict[str, dict[str, Any]]:
    """The command line wins. A method that it names takes none of the file's options."""
    stated = {k: v for k, v in file.preamble.method_options.items() if k not in request.methods}
    return {
        name: {**stated.get(name, {}), **request.method_options.get(name, {})}
        for name in (*stated, *request.method_options)
    }


def _study_file(registry: Registry, name: str | Path, stages: Sequence[str]) -> StudyFile:
    """A registered study can be named without its file."""
    registered = registry.store.column("select study from studies")
    if name in registered and name not in BUILT_IN and not Path(name).is_file():
        return StudyFile(registry.study(str(name)), Preamble(), Path.cwd())
    return load_study(name, stages)


def _data(request: Request, file: StudyFile) -> dict[str, tuple[Path | None, dict[str, Any]]]:
    """Each named set's folder and options. The command line wins over the study file."""
    data: dict[str, tuple[Path | None, dict[str, Any]]] = {}
    for name, entry in file.preamble.data.items():
        options = {"path": entry} if isinstance(entry, str) else dict(entry)
        path = options.pop("path", None)
        if path:  # The file then states all of the options, and those of earlier runs are reset.
            options = dict.fromkeys(DataOptions.model_fields, "") | options
        data[name] = (file.folder / str(path) if path else None, anchor_paths(options, file.folder))
    for name in (*request.data, *request.data_options):
        path, options = data.get(name, (None, {}))
        options |= anchor_paths(dict(request.data_options.get(name, {})), Path.cwd())
        data[name] = (Path(request.data[name]) if name in request.data else path, options)
    return data


def _with_files(registry: Registry, asked: set[Scope]) -> set[Scope]:
    roots = registry.roots()
    for name, row in registry.datasets().items():
        if row["kind"] != "pairs":  # It may be one file, whose folder is still there.
            roots[name] = Path(json.loads(row["details"]).get("path", roots[name]))
    gone = {s.dataset for s in asked if s.dataset != CALIBRATION and not roots[s.dataset].exists()}
    for dataset in sorted(gone):
        say(
            f"{dataset} is no longer at {roots[dataset]}, so nothing is computed for it. "
            f"If it has moved, add --data {dataset}=PATH."
        )
    return {scope for scope in asked if scope.dataset not in gone}
