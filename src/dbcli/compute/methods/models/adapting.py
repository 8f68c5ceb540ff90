"""A model that takes or gives its images in another channel order or on another scale."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.methods.models import Model
from dbcli.manifests.methods import ImageOptions


def adapted(model: Model, options: ImageOptions) -> Model:
    if not options.changed():
        return model
    video = model.restore_video and partial(_restore_video, model.restore_video, options)
    return replace(model, restore=partial(_restore, model.restore, options), restore_video=video)


def _restore(
    restore: Callable[[Sequence[Image]], Sequence[Any]],
    options: ImageOptions,
    images: Sequence[Image],
) -> list[Array]:
    return [_read(out, options) for out in restore([_given(image, options) for image in images])]


def _restore_video(
    restore: Callable[[Iterator[Image]], Generator], options: ImageOptions, images: Iterator[Image]
) -> Generator:
    with closing(restore(_given(image, options) for image in images)) as outputs:
        yield from (_read(output, options) for output in outputs)


def _given(image: Image, options: ImageOptions) -> Image:
    ordered = image[..., ::-1] if options.input_order == "bgr" else image
    return np.ascontiguousarray(ordered * np.float32(options.input_range))


def _read(given: Any, options: ImageOptions) -> Array:
    if (output := np.asarray(given)).ndim != 3:  # The caller refuses it.
        return output
    if output.dtype == np.uint16 and options.bit_depth < 16:
        output = output / np.float32(2**options.bit_depth - 1)
    elif output.dtype.kind == "f":  # With a bit depth, they were divided by 65535.
        output = output / np.float32(options.output_range * (2**options.bit_depth - 1) / 65535)
    return output[..., ::-1] if options.channel_order == "bgr" else output
