"""From what a run names to the scopes that it computes.

Data sets and methods that the run does not name keep their results.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbcli.compute.engine.scopes import CALIBRATION, Scope
from dbcli.compute.methods.models.pool import Models
from dbcli.compute.registry.data.datasets import (
    join_dataset,
    register_dataset,
    register_demo,
    retire_demo,
)
from dbcli.compute.registry.data.exposures import user_names
from dbcli.compute.registry.data.found_cameras import find_cameras
from dbcli.compute.registry.data.ground_truths import TRACKED_IN, store_truths
from dbcli.compute.registry.data.rigs import store_rigs
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import register_contrast, register_study, with_the_papers_parts
from dbcli.compute.registry.user_code.demo_methods import register_demo_methods
from dbcli.compute.registry.user_code.fingerprints import FunctionSpec
from dbcli.compute.registry.user_code.matchers import MatcherSpec, register_matcher
from dbcli.compute.registry.user_code.methods import extend_models, register_methods
from dbcli.compute.registry.user_code.specs import (
    Spec,
    label_and_dataset,
    parse_binding,
    with_options,
)
from dbcli.compute.registry.user_code.trackers import (
    Named,
    check_trackers,
    register_trackers,
    retry_lost,
)
from dbcli.compute.registry.user_code.user_measures import check_measures, register_measures
from dbcli.compute.usercode.code import TABLES
from dbcli.errors import UserError
from dbcli.manifests.data import DataOptions, anchor_paths
from dbcli.manifests.labels import is_built_in, is_valid_name
from dbcli.manifests.loading import BUILT_IN, Preamble, StudyFile, load_study
from dbcli.manifests.study import STAGES, Study
from dbcli.messages import listing, say, suggestion

#: By a label or a data set's name.
Options = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Request:
    study: str | Path | None = None
    data: Mapping[str, str | Path] = field(default_factory=dict)
    data_options: Options = field(default_factory=dict)
    methods: Mapping[str, Spec] = field(default_factory=dict)
    contrasts: Sequence[tuple[str, str]] = ()
    stages: Sequence[str] = ()
    replace: bool = False
    matchers: Mapping[str, MatcherSpec] = field(default_factory=dict)
    method_options: Options = field(default_factory=dict)
    confirm: Sequence[str] = ()
    trackers: Named = field(default_factory=Named)
    retry_lost: bool = False
    measures: Mapping[str, FunctionSpec] = field(default_factory=dict)
    measure_options: Options = field(default_factory=dict)


def register(registry: Registry, request: Request, models: Models | None) -> tuple[str, set[Scope]]:
    """The study that the run is about, and the scopes to compute."""
    for stage in set(request.stages) - set(STAGES):
        raise UserError(f"There is no stage '{stage}'; {suggestion(stage, STAGES)}")
    names_something = request.study or request.data or request.data_options or request.methods
    adds = request.matchers or request.method_options or request.trackers.mentioned
    adds = adds or request.measures or request.measure_options
    if names_something or adds or not registry.scopes:
        before = _code(registry)
        study, asked = _named(registry, request, models)
        adding = not request.data and _code(registry) != before
    else:
        (study, asked), adding = _resumed(registry, request, models), False
    for method, baseline in request.contrasts:
        register_contrast(registry, study, method, baseline)
    if not asked:
        raise UserError(
            f"No data set of the study {study.name} fits the stage "
            f"{listing(request.stages or study.stages)}; add one with --data, or choose another."
        )
    asked = {scope for named in asked for scope in registry.interdependent(named)}
    asked = _with_files(registry, asked, adding)
    store_rigs(registry, study.name, request.data)
    if request.retry_lost:
        retry_lost(registry, asked)
    return study.name, asked


def _code(registry: Registry) -> set[tuple]:
    """The methods, matchers, measures and trackers, each as it is and where it is registered."""
    return {
        (table, row.get("study"), row.get("dataset"), row[column], row.get("digest"))
        for table, column in [*TABLES.values(), ("study_methods", "method")]
        for row in registry.store.rows(f"from {table}")
    }


def _resumed(
    registry: Registry, request: Request, models: Models | None
) -> tuple[Study, set[Scope]]:
    names = sorted({scope.study for scope in registry.scopes})
    latest = registry.store.column("select study from runs order by run_id desc")
    study = registry.study(next(name for name in [*latest, *names] if name in names))
    for name in names:
        extend_models(registry, name)
    store_truths(registry)
    find_cameras(registry, dry_run=models is None)
    for name in {scope.study for scope in registry.scopes if scope.stage == "tracking"}:
        if registry.store.rows("from trackers where study = $study", study=name):
            registry.add_scopes(name, registry.store.column(TRACKED_IN, study=name), ["tracking"])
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
    measures: dict[str, tuple[FunctionSpec, Path]] = {
        **{name: (spec, file.folder) for name, spec in stated.measures.items()},
        **{name: (spec, Path.cwd()) for name, spec in request.measures.items()},
    }
    measure_options = _options(stated.measure_options, request.measure_options, request.measures)
    labels = (*stated.methods, *request.methods, *matchers, *measures, *trackers.labels)
    for name in (study.name, *data, *labels, *request.trackers.labels):
        if not is_valid_name(name):
            raise UserError(f"The name {name!r} must be 1 to 100 printable characters.")
    for label, _ in map(label_and_dataset, (*stated.methods, *request.methods)):
        if is_built_in(label):
            raise UserError(f"'{label}' is the label of a built-in method; give yours another.")
    check_trackers(trackers)
    check_trackers(request.trackers)
    check_measures(registry, study.name, list(measures), measure_options)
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
    bindings = with_options(
        bindings, _options(stated.method_options, request.method_options, request.methods)
    )
    if demo:
        register_demo_methods(registry, study, [binding.label for binding in bindings], models)
    register_measures(registry, study, measures, measure_options)
    reached = register_methods(registry, study.name, bindings, named, models)
    store_truths(registry, data)
    dry_run = models is None
    if register_trackers(registry, study, trackers, request.trackers, request.replace, dry_run):
        named = list({*named, *registry.store.column(TRACKED_IN, study=study.name)})

    stages = list(request.stages or study.stages)
    asked = registry.add_scopes(study.name, named, stages)
    of_study = {s for s in registry.scopes if s.study == study.name and s.stage in stages}
    return study, asked | {scope for scope in of_study if scope.dataset in reached}


def _options(stated: Options, given: Options, named: Collection[str]) -> dict[str, dict[str, Any]]:
    """The command line wins. A label that it has `named` takes none of the file's options."""
    kept = {label: options for label, options in stated.items() if label not in named}
    return {label: {**kept.get(label, {}), **given.get(label, {})} for label in (*kept, *given)}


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


def _with_files(registry: Registry, asked: set[Scope], adding: bool) -> set[Scope]:
    """Data that has gone is passed over, unless the run is `adding` something to score on it."""
    roots = registry.roots()
    for name, row in registry.datasets().items():
        if row["kind"] != "pairs":  # It may be one file, whose folder is still there.
            roots[name] = Path(json.loads(row["details"]).get("path", roots[name]))
    gone = {s.dataset for s in asked if s.dataset != CALIBRATION and not roots[s.dataset].exists()}
    for dataset in sorted(gone):
        if adding:
            raise UserError(
                f"{dataset} is no longer at {roots[dataset]}, so nothing can be added to it; "
                f"say where it is with --data {dataset}=PATH, or name other data sets."
            )
        say(
            f"{dataset} is no longer at {roots[dataset]}, so nothing is computed for it. "
            f"If it has moved, add --data {dataset}=PATH."
        )
    return {scope for scope in asked if scope.dataset not in gone}
