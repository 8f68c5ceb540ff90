"""From a study's name or TOML file to its resolved settings."""

import json
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import BaseModel, Field, ValidationError

from dbcli.errors import UserError
from dbcli.manifests.explain import explain
from dbcli.manifests.study import Member, StageName, Study
from dbcli.messages import suggestion
from dbcli.textfiles import read_csv, read_text

BUILT_IN = ("paper", "screen")


class Preamble(BaseModel):
    """The keys of a study file that are no settings: they do what the command line can do."""

    extends: Literal["paper", "screen"] = "paper"
    only_stages: Annotated[tuple[StageName, ...], Field(min_length=1)] | None = None
    data: dict[str, str | dict[str, Any]] = {}
    methods: dict[str, str] = {}
    method_options: dict[str, dict[str, Any]] = {}
    matchers: dict[str, str] = {}
    measures: dict[str, str] = {}
    measure_options: dict[str, dict[str, Any]] = {}
    trackers: dict[str, str | list[str]] = {}
    trajectories: dict[str, str] = {}
    tracker_options: dict[str, dict[str, Any]] = {}


@dataclass(frozen=True)
class StudyFile:
    study: Study
    preamble: Preamble
    #: What the file's relative paths start from.
    folder: Path


def load_study(name_or_file: str | Path, named_stages: Collection[str] = ()) -> StudyFile:
    """Unless the file sets `only_stages`, the paper's stages in `named_stages` are added."""
    if name_or_file in BUILT_IN:
        document = {"extends": str(name_or_file)}
        return _resolve(document, f"the study {name_or_file}", Path.cwd(), named_stages)
    path = Path(name_or_file)
    if not path.is_file():
        raise UserError(
            f"The study '{path}' is neither built in nor a file; {suggestion(str(path), BUILT_IN)}"
        )
    try:
        document = tomllib.loads(read_text(path))
        json.dumps(document, default=str)  # Keys can nest more deeply than validation goes.
    except (ValueError, RecursionError) as error:
        hint = "; write Windows paths in 'single quotes'" if "\\" in read_text(path) else ""
        raise UserError(f"{path} is not valid TOML: {error}{hint}.") from None
    return _resolve({"name": path.stem} | document, str(path), path.absolute().parent, named_stages)


@cache
def _built_in(name: str) -> dict[str, Any]:
    return tomllib.loads((files("dbcli.manifests") / f"{name}.toml").read_text(encoding="utf-8"))


def _resolve(
    document: dict[str, Any], source: str, folder: Path, named_stages: Collection[str]
) -> StudyFile:
    preamble = _validate(Preamble, document, source)
    settings = _merge(_built_in("paper"), _built_in(preamble.extends))
    inherited = settings.get("only_stages", list(settings["stages"]))
    settings = _merge(settings, document)
    settings = {key: value for key, value in settings.items() if key not in Preamble.model_fields}
    if isinstance(settings["stages"], dict):
        wanted = preamble.only_stages or [*inherited, *document.get("stages", ()), *named_stages]
        settings["stages"] = {
            name: stage
            for name, stage in settings["stages"].items()
            if name in wanted or name not in _built_in("paper")["stages"]
        }
    if isinstance(subset := settings["subset"], dict) and isinstance(subset["members"], str):
        settings["subset"] = subset | {"members": _members(folder / subset["members"])}
    return StudyFile(_validate(Study, settings, source), preamble, folder)


def _members(path: Path) -> list[dict[str, Any]]:
    members: dict[tuple[str, str], dict[str, Any]] = {}
    for row in read_csv(path, ("dataset", "item_id")):
        dataset, item_id = row["dataset"], normalize("NFC", row["item_id"].replace("\\", "/"))
        given = {
            "dataset": dataset,
            "item_id": item_id,
            "split": row.get("split", "").lower() or None,
        }
        member = _validate(Member, given, str(path)).model_dump()
        if members.setdefault((dataset, item_id), member) != member:
            raise UserError(f"{path} gives {dataset}/{item_id} two splits; keep one.")
    if not members:
        raise UserError(f"{path} lists no image; add rows of dataset and item_id.")
    return [members[key] for key in sorted(members)]


def _validate(model: type[BaseModel], values: dict[str, Any], source: str) -> Any:
    # By way of JSON, strict mode takes lists for tuples but never `true` or "5" for a number.
    try:
        return model.model_validate_json(json.dumps(values, default=str), strict=True)
    except ValidationError as error:
        raise UserError(f"In {source}, {explain(error, model)}") from None


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged
