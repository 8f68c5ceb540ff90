"""What a user can say about a data set, in `[data.NAME]` or with `--data-option`."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from dbcli.errors import UserError
from dbcli.manifests.explain import explain
from dbcli.manifests.study import Positive, Settings

GROUPINGS = ("hyphen", "independent", "none")


class DataOptions(Settings):
    """An option that is left out takes the layout's default."""

    # Pairs.
    split: str | None = None
    blur_folder: str | None = None
    groups: str | None = None
    list_file: str | None = None
    unaligned: bool | None = None
    # RGB-D sequences.
    fx: Positive | None = None
    fy: Positive | None = None
    cx: Positive | None = None
    cy: Positive | None = None
    depth_scale: Positive | None = None
    exposure_ms: Annotated[float, Field(ge=0, le=1000)] | None = None
    exposure_samples: Annotated[int, Field(ge=3, le=99)] | None = None
    max_pairing_gap_s: Annotated[float, Field(gt=0, le=1)] | None = None
    max_truth_gap_s: Annotated[float, Field(gt=0, le=10)] | None = None


def refuse_other_options(dataset: str, options: DataOptions, own: Collection[str], at: str) -> None:
    """`own` are the options that a reader takes, and `at` says what it found."""
    for key in (key for key in options.model_dump(exclude_none=True) if key not in own):
        raise UserError(
            f"{at}, so the option {dataset}.{key} does not apply; check the path, or remove the "
            "option."
        )


def data_options(dataset: str, values: dict[str, Any]) -> DataOptions:
    try:
        return DataOptions.model_validate(values)
    except ValidationError as error:
        raise UserError(f"In the options of {dataset}, {explain(error, DataOptions)}") from None


def anchor_paths(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The options with their file names made absolute, so that they hold from any folder."""
    files = {
        key: str((folder / Path(value).expanduser()).absolute())
        for key in ("groups", "list_file")
        if isinstance(value := values.get(key), str) and value not in ("", *GROUPINGS)
    }
    return values | files
