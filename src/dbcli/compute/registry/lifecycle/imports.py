"""Taking the methods of someone else's `warehouse.duckdb` into this warehouse.

Keys come from content, so with the same data and settings our plan asks for the very keys that the
file holds. An imported method is frozen, and has no source.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from dbcli.compute.methods.records import identity
from dbcli.compute.registry.removal import drop_results, result_tables
from dbcli.compute.registry.state import Registry
from dbcli.compute.registry.studies import mark_changed
from dbcli.errors import UserError
from dbcli.manifests.labels import is_built_in, is_valid_name
from dbcli.manifests.study import Study
from dbcli.messages import count, listing, say
from dbcli.quality import run_checks, sound
from dbcli.quality.suites import SUITES
from dbcli.warehouse.catalog import literal, table_query
from dbcli.warehouse.reader import Row, Snapshot
from dbcli.warehouse.sharing import method_details

_CHECKS = ["check_keys_unique", "check_values_complete", *(suite.name for suite in SUITES)]
_METHODS = (
    "from methods join study_methods using (method) join study_datasets using (study, dataset) "
    "order by method, dataset, study"
)
#: These say what a stage runs, and change no result.
_STAGE_LISTS = {"methods", "measures", "contrasts", "repeat", "user_methods"}


class Arrival(NamedTuple):
    """A method of the file, with the names that it, its study and its data set have here."""

    theirs: Row
    study: str
    dataset: str
    method: str


class _DiffersError(Exception):
    """Says why a method cannot be imported."""


def arrivals(registry: Registry, theirs: Snapshot, prefix: str) -> list[Arrival]:
    """The methods that fit. It names what differs for the others, and refuses if none fits."""
    results = run_checks(theirs, only=_CHECKS, quickly=True)
    if failed := [result.name for result in results if not sound([result])]:
        raise UserError(f"{theirs.root} is damaged, as {listing(failed)} shows; ask for it again.")
    if not (offered := theirs.rows(_METHODS)):
        raise UserError(f"{theirs.root} holds no user's method, so there is nothing to import.")
    fitting, refused = [], dict[tuple[str, str], set[str]]()
    for row in offered:
        try:
            fitting += _places(registry, theirs, row, prefix + row["method"])
        except _DiffersError as error:
            refused.setdefault((row["dataset"], str(error)), set()).add(row["method"])
    lines = [
        f"Not imported: {listing(methods)} on {dataset}, since {reason}."
        for (dataset, reason), methods in refused.items()
    ]
    if lines and not fitting:
        raise UserError("\n".join([f"No method of {theirs.root} can be imported.", *lines]))
    for line in lines:
        say(line)
    return fitting


def add(registry: Registry, theirs: Snapshot, arrived: Sequence[Arrival]) -> None:
    """Register them with their results. The caller plans again, and then calls `finish`."""
    store = registry.store
    [last_run] = store.column("select last_run_id from warehouse_counts")
    for row, study, dataset, method in arrived:
        here = {"method": method, "dataset": dataset}
        details = json.dumps(method_details(json.loads(row["details"])))
        bare = {"kind": row["kind"], "digest": row["digest"], "files": "{}", "probes": "[]"}
        bare |= {"details": details, "pinned": True, "frozen": True}
        store.replace("methods", [bare], **here)
        joined = {"answers_only": row["answers_only"]}
        store.replace("study_methods", [joined], study=study, method=method)
        its = f"method = {literal(row['method'])} and dataset = {literal(row['dataset'])}"
        in_study = f"{its} and study = {literal(row['study'])}"
        for table, condition, scope in (
            ("method_files", its, here),
            ("audits", its, here),
            ("sampled_methods", in_study, here | {"study": study}),
        ):
            rows = theirs.rows(f"from {table} where {condition}")
            store.replace(table, [copied | scope for copied in rows], **scope)
        keys = f"select key from {_of(theirs, 'plan')} where {in_study} and measure != 'pictures'"
        _copy_results(registry, theirs, keys, study, last_run)
        store.insert(
            "timings",
            f"from {_of(theirs, 'timings')} anti join timings using (model, pixels) "
            f"where model = {literal(json.loads(details).get('timed_model'))}",
        )
        mark_changed(registry, study)


def finish(registry: Registry, theirs: Snapshot, arrived: Sequence[Arrival]) -> None:
    """Refuses a method that lacks planned results, and drops the results that no plan has."""
    store = registry.store
    for _, study, dataset, method in arrived:
        where = "where study = $study and dataset = $dataset and method = $method"
        names = {"study": study, "dataset": dataset, "method": method}
        missing = store.column(f"select distinct stage from pending {where}", **names)
        if missing or not store.rows(f"from plan {where} limit 1", **names):
            raise UserError(
                f"Nothing is imported, since {method} on {dataset} lacks results that "
                f"{listing(missing) or study} asks for here; give the data the same options, such "
                "as share, in both warehouses."
            )
        left_out = store.rows(f"select distinct stage, measure from left_out {where}", **names)
        for stage in sorted({row["stage"] for row in left_out}):
            measures = listing(row["measure"] for row in left_out if row["stage"] == stage)
            say(
                f"Left out of {stage} on {dataset}, since the file lacks them: "
                f"{measures} of {method}."
            )
    before = store.committed.parts(store.root)
    results, runs = (table_query(table, before.get(table, ())) for table in ("results", "runs"))
    drop_results(
        registry, f"select key from {_of(theirs, 'results')} anti join ({results}) using (key)"
    )
    store.delete_where(
        "runs", f"run_id not in (select run_id from results union select run_id from ({runs}))"
    )


def _copy_results(
    registry: Registry, theirs: Snapshot, keys: str, study: str, last_run: int
) -> None:
    """Also copies their runs, numbered after ours, so that the report can name their machine."""
    store, new = registry.store, f"key in ({keys} except select key from results)"
    for table in set(result_tables()) & theirs.parts.keys() - {"results"}:
        store.insert(table, f"from {_of(theirs, table)} where {new}")
    renumbered = f"run_id + {last_run} as run_id"
    store.insert(
        "results", f"select * replace ({renumbered}) from {_of(theirs, 'results')} where {new}"
    )
    runs = f"select * replace ({renumbered}, {literal(study)} as study) from {_of(theirs, 'runs')}"
    store.insert("runs", f"from ({runs}) anti join runs using (run_id)")


def _of(theirs: Snapshot, table: str) -> str:
    """One of their tables, for a query of ours."""
    return f"({table_query(table, theirs.parts[table])})"


def _places(registry: Registry, theirs: Snapshot, row: Row, label: str) -> list[Arrival]:
    """An arrival for each matching study and data set here, unless the method is ours already."""
    datasets = _same_data(registry, theirs, row["dataset"])
    places, differences = [], []
    # The study of the same name comes first, since it is the one to tell differences from.
    sql = "from study_datasets order by study != $study, study, dataset"
    for place in registry.store.rows(sql, study=row["study"]):
        if place["dataset"] in datasets:
            arrival = Arrival(row, place["study"], place["dataset"], label)
            try:
                _compare_studies(registry, theirs, arrival)
                places.append(arrival)
            except _DiffersError as error:
                differences.append(error)
    if not places:
        raise differences[0] if differences else _DiffersError("no study here has that data")
    return [place for place in places if _is_new(registry, theirs, place)]


def _same_data(registry: Registry, theirs: Snapshot, name: str) -> list[str]:
    ours = registry.datasets()
    [dataset] = theirs.rows("from datasets where dataset = $name", name=name)
    if same := [other for other, row in ours.items() if row["digest"] == dataset["digest"]]:
        return same
    if name not in ours:
        raise _DiffersError("no data set here has the same content")
    sql = "select item_id, digest from items where dataset = $name"
    there, here = (
        {row["item_id"]: row["digest"] for row in other.rows(sql, name=name)}
        for other in (theirs, registry.store)
    )
    items = {
        "other content in": [item for item in there if here.get(item, there[item]) != there[item]],
        "only the file has": there.keys() - here.keys(),
        "only this warehouse has": here.keys() - there.keys(),
    }
    said = [
        f"{words} {count(len(names), 'item')}: {listing(names, 3)}"
        for words, names in items.items()
        if names
    ]
    read = [json.loads(row["details"]) for row in (dataset, ours[name])]
    both = read[0].keys() & read[1].keys()
    for key in sorted(both):
        said += _differences(read[0][key], read[1][key], key)
    raise _DiffersError(f"the data differs ({'; '.join(said) or 'its groups are other ones'})")


def _compare_studies(registry: Registry, theirs: Snapshot, arrival: Arrival) -> None:
    row = arrival.theirs
    there = _versions(theirs, row["study"], row["dataset"])
    here = _versions(registry.store, arrival.study, arrival.dataset)
    if not (stages := there.keys() & here.keys()):
        raise _DiffersError(f"none of its stages ({listing(there)}) has run in {arrival.study}")
    [config] = theirs.column("select config from studies where study = $name", name=row["study"])
    try:
        studies = Study.model_validate_json(config), registry.study(arrival.study)
    except ValidationError:
        raise _DiffersError("its study has settings that this release does not know") from None
    settings = [
        study.model_dump(mode="json", exclude={"name", "rendering", "stages"})
        | {"stages": {name: study.stage(name).model_dump(exclude=_STAGE_LISTS) for name in stages}}
        for study in studies
    ]
    said = [*_differences(settings[0], settings[1])]
    said += sorted(
        {difference for stage in stages for difference in _differences(there[stage], here[stage])}
    )
    if said:
        raise _DiffersError(f"the study {arrival.study} differs ({'; '.join(said)})")
    sql = (
        "select distinct stage from pending where study = $study and dataset = $dataset "
        "and method = $method and measure != 'pictures'"
    )
    pending = theirs.column(sql, **{name: row[name] for name in ("study", "dataset", "method")})
    if unfinished := stages & set(pending):
        raise _DiffersError(f"the file lacks some of its results in {listing(unfinished)}")


def _versions(warehouse: Snapshot, study: str, dataset: str) -> dict[str, Row]:
    """The software in each stage's keys."""
    rows = warehouse.rows(
        'select stage, opencv_version as "OpenCV", algorithm_version as '
        '"the version of dbcli\'s algorithms" from enrolments '
        "where study = $study and dataset = $dataset",
        study=study,
        dataset=dataset,
    )
    return {row.pop("stage"): row for row in rows}


def _differences(there: Any, here: Any, key: str = "") -> Iterator[str]:
    if isinstance(there, dict) or isinstance(here, dict):
        there, here = there or {}, here or {}
        for name in there | here:
            yield from _differences(there.get(name), here.get(name), f"{key}.{name}".lstrip("."))
    elif there != here:
        there, here = ("the default" if value is None else value for value in (there, here))
        yield f"{key} is {there} in the file and {here} here"


def _is_new(registry: Registry, theirs: Snapshot, arrival: Arrival) -> bool:
    """False if the user has registered this very method. Raises if another has its label."""
    label, sql = arrival.method, "from methods where method = $label"
    if is_built_in(label) or not is_valid_name(label):
        raise _DiffersError(f"{label!r} is not allowed as a label; give another --prefix")
    ours = registry.store.rows(sql, label=label)
    for row in ours:
        if (row["dataset"], identity(row)) == (arrival.dataset, identity(arrival.theirs)):
            return row["source"] is None
    known = {identity(row) for row in theirs.rows(sql, label=arrival.theirs["method"])}
    if any(identity(row) not in known or row["dataset"] == arrival.dataset for row in ours):
        raise _DiffersError("another method has that label here; add a --prefix, such as their_")
    return True
