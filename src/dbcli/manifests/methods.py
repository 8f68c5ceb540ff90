"""What a user can say about a method's images and arithmetic, with `--method-option`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from dbcli.errors import UserError
from dbcli.manifests.explain import validated_options
from dbcli.manifests.study import Positive, Settings


class ImageOptions(Settings):
    # Of the outputs.
    channel_order: Literal["rgb", "bgr"] = "rgb"
    #: The bits that are in use in 16-bit values.
    bit_depth: Annotated[int, Field(ge=8, le=16)] = 16
    #: The value of white in floats.
    output_range: Positive = 1
    # Of what a model is given.
    input_order: Literal["rgb", "bgr"] = "rgb"
    input_range: Positive = 1

    def changed(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


FOLDER_OPTIONS = ("channel_order", "bit_depth", "output_range")


FULL_PRECISION = "float32"
PRECISIONS = (FULL_PRECISION, "tf32", "float16", "bfloat16")


def precision_of(label: str, options: Mapping[str, Any]) -> str:
    """The arithmetic of a checkpoint or a module."""
    if (precision := options.get("precision", FULL_PRECISION)) not in PRECISIONS:
        raise UserError(
            f"The method {label} has no precision '{precision}'; choose one of "
            f"{', '.join(PRECISIONS)}."
        )
    return str(precision)


def image_options(label: str, options: Mapping[str, Any]) -> ImageOptions:
    """Picks the image options out of a method's options, and validates them."""
    chosen = {key: value for key, value in options.items() if key in ImageOptions.model_fields}
    return validated_options(ImageOptions, label, chosen)


def without_defaults(options: Mapping[str, Any]) -> dict[str, Any]:
    """Drops image options and a precision that are at their defaults, so that no key changes."""
    defaults = ImageOptions().model_dump() | {"precision": FULL_PRECISION}
    return {k: v for k, v in options.items() if k not in defaults or v != defaults[k]}
