"""One sentence for a failed validation."""

from collections.abc import Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from dbcli.errors import UserError
from dbcli.messages import suggestion

Validated = TypeVar("Validated", bound=BaseModel)


def validated_options(model: type[Validated], owner: str, values: Mapping[str, Any]) -> Validated:
    """`owner` is the name of the data set, method or tracker that has these options."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError(f"In the options of {owner}, {explain(error, model)}") from None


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
