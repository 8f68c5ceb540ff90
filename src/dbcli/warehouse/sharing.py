"""What leaves the user's machine: only that which `sharing.toml` declares fit to pass on."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from dbcli.digests import weights_identity
from dbcli.warehouse.catalog import literal, table_query
from dbcli.warehouse.relations import table_columns

_TYPES_WITHOUT_TEXT = {"BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "TIMESTAMP", "UUID"}
_UNUSABLE = "if(problem is null, null, 'It could not be used.')"
_POSE_OPTIONS = ("pose_direction", "quaternion_order", "pose_axes", "position_scale", "layout")
#: Views need to know whether these columns are filled, so they get words of ours.
_STAND_INS = {
    ("audits", "cause"): "'the audit found ' || replace(finding, '_', ' ')",
    ("method_files", "problem"): _UNUSABLE,
    ("pairs", "problem"): _UNUSABLE,
    ("sequences", "problem"): _UNUSABLE,
    # The stored poses cannot be read without these, and none of them is free text.
    ("trackers", "options"): "json_object({})".format(
        ", ".join(f"'{key}', options -> '{key}'" for key in _POSE_OPTIONS)
    ),
}
#: These tables' `details` are cut down, and gain what views work out from withheld columns.
WITH_DETAILS = ("datasets", "methods")
_DATASETS = (
    "from datasets left join public_sets using (dataset) left join official_copies using (dataset)"
)
_METHODS = "select * exclude (probes) from methods left join timed_models using (method, dataset)"
#: An absolute path on any system, whose folders' names may hold spaces.
_PATH = re.compile(
    r"(?<![\w.~/\\)\]%])(?<!http:)(?<!https:)"
    r"""(?:[A-Za-z]:|~\w*)?[\\/]+(?!\s)(?:[^\\/"\n]+[\\/]+)+[^\\/\s",;]*"""
)


@cache
def _declared() -> dict[str, Any]:
    return tomllib.loads((files("dbcli.warehouse") / "sharing.toml").read_text(encoding="utf-8"))


def shared_columns(table: str) -> dict[str, str]:
    """The SQL for each column that is passed on. There is none for a table that stays behind."""
    if (named := _declared()["tables"].get(table)) is None:
        return {}
    columns = {}
    for name, kind in table_columns()[table].items():
        if kind in _TYPES_WITHOUT_TEXT or name in named.split():
            columns[name] = f'"{name}"'
        elif (table, name) in _STAND_INS:
            columns[name] = _STAND_INS[table, name]
    return columns


def shared_queries(
    parts: Mapping[str, Sequence[Path]], rows_of: Callable[[str], list[dict[str, Any]]]
) -> dict[str, str]:
    """A query for each table with rows to pass on: all its columns, null in those withheld."""
    details = {
        "datasets": _details_column(rows_of(_DATASETS), ["dataset"], _of_dataset),
        "methods": _details_column(rows_of(_METHODS), ["method", "dataset"], _of_method),
    }
    queries = {}
    for table, kinds in table_columns().items():
        if not (parts.get(table) and (shared := shared_columns(table))):
            continue
        rows = table_query(table, parts[table])
        shared["details"] = details.get(table, "null")
        columns = (f'({shared.get(n, "null")})::{kind} as "{n}"' for n, kind in kinds.items())
        queries[table] = f"select {', '.join(columns)} from ({rows})"
    return queries


def method_details(details: Mapping[str, Any]) -> dict[str, Any]:
    """The details that are passed on. None says where code is, or how it is called."""
    kept = _entries(details, "method_details")
    drops = kept.pop("drops", None)  # A video method's two counts, which decide its keys.
    texts = {key: value for key, value in kept.items() if isinstance(value, str)}
    is_counts = isinstance(drops, list) and list(map(type, drops)) == [int, int]
    return texts | {"drops": drops} if is_counts else texts


def shared_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row that a check has found, without the text that is not declared fit to pass on."""
    named = " ".join([*_declared()["tables"].values(), _declared()["check_columns"]]).split()
    return {
        name: value
        for name, value in row.items()
        if name in named or not isinstance(value, str | bytes | list | dict)
    }


def without_paths(text: str) -> str:
    return _PATH.sub("[path]", text)


def _entries(details: Mapping[str, Any], declaration: str) -> dict[str, Any]:
    return {key: details[key] for key in _declared()[declaration].split() if key in details}


def _details_column(rows: list[dict[str, Any]], key: list[str], details_of: Callable) -> str:
    cases = []
    for row in rows:
        is_this_row = " and ".join(f"{name} = {literal(row[name])}" for name in key)
        details = details_of(row, json.loads(row["details"] or "{}"))
        cases.append(f"when {is_this_row} then {literal(json.dumps(details))}")
    return f"case {' '.join(cases)} end" if cases else "null"


def _of_dataset(row: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, Any]:
    numbers = {key: value for key, value in details.items() if isinstance(value, int | float)}
    derived = {key: row[key] for key in ("public_set", "is_official") if row[key] is not None}
    return numbers | _entries(details, "dataset_details") | derived


def _of_method(row: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, Any]:
    """`identity` stands for the method in keys. That of a model's file covers its options."""
    options = details.get("options", {})
    derived = {"identity": row["digest"], "timed_model": row["model"]}
    if row["kind"] in ("onnx", "checkpoint"):
        derived["identity"] = weights_identity(row["digest"], options)
    if row["kind"] == "checkpoint":
        derived["precision"] = options.get("precision", "float32")
    return method_details({**derived, **details})
