"""One sentence for a failed validation."""

from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from dbcli.messages import suggestion


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The first fault, preferring a misspelt key to the missing one that it stands for."""
    fault = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    location = [str(part) for part in fault["loc"] if part != "[key]"]
    key = ".".join(location)
    if fault["type"] == "extra_forbidden":
        known = _keys_at(model, location[:-1])
        return f"the key '{key}' is unknown; {suggestion(location[-1], known)}"
    if fault["type"] == "missing":
        return f"the key '{key}' is missing; add it."
    if fault["type"] == "value_error":
        reason = f"{key} {fault['ctx']['error']}".strip()
        return reason if reason.endswith((".", "?")) else f"{reason}."
    return f"{key} cannot be {fault['input']!r}: {fault['msg'][0].lower()}{fault['msg'][1:]}."


def _keys_at(model: type[BaseModel], location: list[str]) -> list[str]:
    for part in location:
        if part in model.model_fields:
            model = _model_in(model.model_fields[part].annotation) or model
    return list(model.model_fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
