"""A study's name stands for one resolved configuration."""

import json
from typing import Any

from dbcli.compute.probes import measure_names
from dbcli.compute.registry.removal import drop_scopes
from dbcli.compute.registry.state import Registry
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.manifests.labels import is_built_in
from dbcli.manifests.study import Study
from dbcli.messages import listing, say, suggestion


def register_study(registry: Registry, study: Study, replace: bool) -> None:
    store, name = registry.store, study.name
    for stage_name, stage in study.stages.items():
        for measure in set(stage.measures) - set(measure_names()):
            raise UserError(
                f"In the study {name}, stages.{stage_name} has the unknown measure '{measure}'; "
                + suggestion(measure, measure_names())
            )
    for stored in store.rows("from studies where study = $name", name=name):
        if stored["digest"] == digest(study):
            return
        keys = listing(_differences(json.loads(stored["config"]), study.model_dump(mode="json")), 5)
        if not replace:
            raise UserError(
                f"The study {name} is registered with other settings ({keys}); give the new "
                "ones a new name, or add --replace."
            )
        say(f"Replacing the settings of the study {name} ({keys}).")
    dropped = [s for s in registry.enrolments if s.study == name and s.stage not in study.stages]
    drop_scopes(registry, dropped)
    row = {"digest": digest(study), "config": study.model_dump_json()}
    store.replace("studies", [row], study=name)
    contrasts = [
        {"stage": stage_name, "method": method, "baseline": baseline}
        for stage_name, stage in study.stages.items()
        for method, baseline in dict.fromkeys(stage.contrasts)
    ]
    store.replace("stage_contrasts", contrasts, study=name)
    mark_changed(registry, name)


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
    for scope, enrolment in registry.enrolments.items():
        if scope.study == study:
            enrolment.analysed_digest = None


def _differences(old: Any, new: Any, key: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [key.lstrip(".")]
    return [d for k in old | new for d in _differences(old.get(k), new.get(k), f"{key}.{k}")]
