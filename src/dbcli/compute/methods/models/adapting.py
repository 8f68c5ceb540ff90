"""A model that takes or gives its images in another channel order or on another scale."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.methods.models import Model
from dbcli.manifests.methods import ImageOptions


def adapted(model: Model, options: ImageOptions) -> Model:
    return (
        replace(model, restore=partial(_restore, model.restore, options))
        if options.changed()
        else model
    )


def _restore(
    restore: Callable[[Sequence[Image]], Sequence[Any]],
    options: ImageOptions,
    images: Sequence[Image],
) -> list[Array]:
    ordered = [image[..., ::-1] if options.input_order == "bgr" else image for image in images]
    given = [np.ascontiguousarray(each * np.float32(options.input_range)) for each in ordered]
    return [_read(np.asarray(output), options, images[0]) for output in restore(given)]


def _read(output: Array, options: ImageOptions, image: Image) -> Array:
    if output.shape != image.shape:  # The caller refuses it.
        return output
    if output.dtype == np.uint16 and options.bit_depth < 16:
        output = output / np.float32(2**options.bit_depth - 1)
    elif output.dtype.kind == "f":  # With a bit depth, they were divided by 65535.
        output = output / np.float32(options.output_range * (2**options.bit_depth - 1) / 65535)
    return output[..., ::-1] if options.channel_order == "bgr" else output
