"""What `--measure LABEL=SPEC` and its options mean."""

import json
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from dbcli.arrays import Image
from dbcli.compute.measures.function import (
    IMAGES,
    PARAMETERS,
    PREFIX,
    takes_partner,
    trial,
    values,
)
from dbcli.compute.registry.declarations import declarations
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import mark_changed
from dbcli.compute.registry.user_code.fingerprints import FunctionSpec, function_row, named_function
from dbcli.compute.registry.user_code.functions import probe_frames
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.functions import FunctionError, Served, calls_in
from dbcli.compute.usercode.hosts import LOADING, Host
from dbcli.errors import UserError
from dbcli.ingest.clips import Reader
from dbcli.manifests.study import Study
from dbcli.messages import listing, say, suggestion
from dbcli.warehouse.reader import Row

_DIRECTIONS = ("higher", "lower")


def check_measures(
    registry: Registry, study: str, labels: list[str], options: Mapping[str, Mapping[str, Any]]
) -> None:
    """Refuse labels and options that cannot be meant. `labels` are those that the run names."""
    known = registry.store.rows("from user_measures")
    every = {*labels, *(row["user_measure"] for row in known)}
    others = registry.store.column(
        "select metric from metrics where not starts_with(measure, $prefix)", prefix=PREFIX
    )
    for label in labels:
        if label in {*others, *(row["metric"] for row in declarations())}:
            raise UserError(f"'{label}' is the name of a metric already; give yours another label.")
        for other in every:
            if other.startswith(f"{label}_") or label.startswith(f"{other}_"):
                raise UserError(
                    f"The metrics of the measures {label} and {other} could have the same names; "
                    "give one another label."
                )
    of_study = {*labels, *(row["user_measure"] for row in known if row["study"] == study)}
    for label, given in options.items():
        if label not in of_study:
            raise UserError(
                f"An option is for the measure '{label}'; {suggestion(label, of_study)}"
            )
        if label not in labels and given.keys() - {"better"}:
            raise UserError(f"An option of the measure {label} needs --measure {label}=SPEC too.")
        if given.get("better") not in (None, "", *_DIRECTIONS):
            raise UserError(f"{label}.better must be higher or lower, not '{given['better']}'.")


def register_measures(
    registry: Registry,
    study: Study,
    specs: Mapping[str, tuple[FunctionSpec, Path]],
    options: Mapping[str, Mapping[str, Any]],
) -> None:
    """Each spec comes with the folder that its path starts from.

    A label's better direction is the same in every study, and stays until it is given again.
    """
    store = registry.store
    for label in dict.fromkeys([*specs, *options]):
        given = dict(options.get(label, {}))
        sql = "from user_measures where user_measure = $label"
        rows = {row["study"]: row for row in store.rows(sql, label=label)}
        better = given.pop("better", next((row["better"] for row in rows.values()), None)) or None
        if label in specs:
            old = rows.get(study.name, {})
            rows[study.name] = _row(registry, study, label, *specs[label], given, old)
            if old and old["digest"] != rows[study.name]["digest"]:
                say(f"The measure {label} has changed, so its results are computed again.")
        for name, row in rows.items():
            where = {"study": name, "user_measure": label}
            if store.replace("user_measures", [row | {"better": better}], **where):
                mark_changed(registry, name)


def _row(
    registry: Registry,
    study: Study,
    label: str,
    spec: FunctionSpec,
    folder: Path,
    options: Mapping[str, Any],
    old: Row,
) -> Row:
    code = named_function("measure", label, spec, folder, options)
    with closing(Host(code, Served)) as host:
        parameters = _parameters(code, host.call(LOADING, "parameters"))
        stage = "two_view" if takes_partner(parameters) else "pixels"
        if stage not in study.stages:
            raise UserError(
                f"The study {study.name} has no stage {stage}, which the {code} is for."
            )
        on_photograph = partial(trial, parameters=parameters)
        if not on_photograph(code, calls_in(host)):
            _try_on_frames(registry, study, code, host, parameters)
        return function_row(code, host, on_photograph, spec, old, parameters=parameters)


def _parameters(code: UserCode, required: Mapping[str, bool]) -> list[str]:
    """The function's image parameters. `required` says which parameters have no default."""
    options = json.loads(code.options)
    for name in (name for name in required if required[name]):
        if name not in (*PARAMETERS, *options):
            raise UserError(
                f"The {code} has the parameter '{name}'; call it "
                f"{listing(PARAMETERS, as_given=True)}, or give it a value with --measure-option "
                f"{code.label}.{name}=VALUE."
            )
    if not {"output", "next_output"} & required.keys():
        raise UserError(f"The {code} needs a parameter 'output', or all methods would score alike.")
    return [name for name in PARAMETERS if name in required and name not in options]


def _try_on_frames(
    registry: Registry, study: Study, code: UserCode, host: Host, parameters: list[str]
) -> None:
    """Raises its first error if it fails on every one of a few real frames."""
    errors, excerpts = [], probe_frames(registry, registry.datasets_of(study.name)).values()
    for _, excerpt in excerpts:
        images: dict[str, Image] = {}
        where = f"on {excerpt.frame.input_name}"
        for prefix, shown in {"": excerpt, "next_": excerpt.neighbour() or excerpt}.items():
            frame, read = shown.frame, Reader()
            sources = frame.input, frame.input, frame.reference or frame.input
            images |= {prefix + name: read(s) for name, s in zip(IMAGES, sources, strict=True)}
        try:
            values(
                code, where, calls_in(host)(where, **{name: images[name] for name in parameters})
            )
            return
        except FunctionError as error:
            errors.append(error)
    for first in errors[:1]:
        raise first
