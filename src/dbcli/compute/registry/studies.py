"""A study's name stands for one configuration, which can gain stages, methods and measures."""

from collections.abc import Sequence
from typing import Any

from dbcli.compute.matchers import matcher_labels
from dbcli.compute.measures import measure_modules
from dbcli.compute.registry.removal import drop_scopes
from dbcli.compute.registry.state import Registry
from dbcli.compute.trackers import tracker_kinds
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.manifests.labels import is_built_in, is_papers_method
from dbcli.manifests.loading import StudyFile, load_study
from dbcli.manifests.study import Study
from dbcli.messages import listing, say, suggestion


def register_study(registry: Registry, study: Study, replace: bool) -> None:
    store, name = registry.store, study.name
    _refuse_unknown_parts(study)
    if store.rows("from studies where study = $name", name=name):
        if (stored := registry.study(name)) == study:
            return
        if not (changed := _changed_settings(stored, study)):
            say(f"The study {name} gains stages, methods or measures, and keeps its results.")
        elif replace:
            say(f"Replacing the settings of the study {name} ({listing(changed, 5)}).")
        else:
            raise UserError(
                f"The study {name} is registered with other settings ({listing(changed, 5)}); give "
                "the new ones a new name, or add --replace."
            )
    dropped = [s for s in registry.scopes if s.study == name and s.stage not in study.stages]
    drop_scopes(registry, dropped)
    row = {"digest": digest(study.model_dump(mode="json")), "config": study.model_dump_json()}
    store.replace("studies", [row], study=name)
    store.replace("stage_contrasts", contrast_rows(study), study=name)
    mark_changed(registry, name)


def with_the_papers_parts(
    registry: Registry, file: StudyFile, named: Sequence[str], replace: bool
) -> Study:
    """`screen` with the built-in methods among `named`, and with all that it has here already.

    Only `replace` takes a stage or a method away from it. A list of the user's own is left alone.
    """
    study, usual = file.study, load_study("screen").study.stages
    known = registry.store.rows("from studies where study = $name", name=study.name)
    earlier = registry.study(study.name).stages if known and not replace else {}
    stages = ({} if file.preamble.only_stages else earlier) | study.stages
    for name in [n for n in usual if n in stages and stages[n].methods == usual[n].methods]:
        kept = earlier[name].methods if name in earlier else ()
        added = [
            label for label in named if is_papers_method(label, study.deconvolution.support_px)
        ]
        methods = tuple(dict.fromkeys([*stages[name].methods, *kept, *added]))
        stages[name] = stages[name].model_copy(update={"methods": methods})
    return study.model_copy(update={"stages": stages})


def contrast_rows(study: Study) -> list[dict[str, str]]:
    return [
        {"stage": stage_name, "method": method, "baseline": baseline}
        for stage_name, stage in study.stages.items()
        for method, baseline in dict.fromkeys(stage.contrasts)
    ]


def register_contrast(registry: Registry, study: Study, method: str, baseline: str) -> None:
    known = {label for stage in study.stages.values() for label in stage.methods}
    known |= set(
        registry.store.column("select method from study_methods where study = $s", s=study.name)
    )
    for label in (method, baseline):
        if label not in known:
            kind = "is not run by" if is_built_in(label) else "is no method of"
            raise UserError(f"'{label}' {kind} the study {study.name}; {suggestion(label, known)}")
    if method == baseline:
        raise UserError(f"--contrast names {method} twice; give two methods.")
    pair = {"study": study.name, "method": method, "baseline": baseline}
    if registry.store.replace("user_contrasts", [{}], **pair):
        mark_changed(registry, study.name)


def mark_changed(registry: Registry, study: str) -> None:
    """Have the study planned and analysed again."""
    registry.changed_studies.add(study)
    for scope, state in registry.scopes.items():
        if scope.study == study:
            state.analysed_digest = None


def _refuse_unknown_parts(study: Study) -> None:
    named = [
        ("features.detectors", "detector", study.features.detectors, list(matcher_labels())),
        ("two_view.matchers", "matcher", study.two_view.matchers, list(matcher_labels())),
        ("odometry.trackers", "tracker", study.odometry.trackers, tracker_kinds()),
        *(
            (f"stages.{name}", "measure", stage.measures, list(measure_modules()))
            for name, stage in study.stages.items()
        ),
    ]
    for where, noun, names, known in named:
        for name in set(names) - set(known):
            raise UserError(
                f"In the study {study.name}, {where} has the unknown {noun} '{name}'; "
                + suggestion(name, known)
            )


def _changed_settings(stored: Study, study: Study) -> list[str]:
    """The keys that differ. Further stages, methods and measures change no result."""
    old, new = (settings.model_dump(mode="json") for settings in (stored, study))
    for settings in (old, new):  # Data sets that are registered keep their rendering.
        settings.pop("rendering", None)
    for name, stage in new["stages"].items():
        earlier = old["stages"].setdefault(name, stage)
        for part in ("methods", "measures"):
            if set(earlier[part]) <= set(stage[part]):
                earlier[part] = stage[part]
        if stage.get("repeat"):
            earlier["repeat"] = True
    return _differences(old, new)


def _differences(old: Any, new: Any, key: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [key.lstrip(".")]
    return [d for k in old | new for d in _differences(old.get(k), new.get(k), f"{key}.{k}")]
