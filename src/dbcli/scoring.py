"""`dbcli.score` and `dbcli.score_matches`: metrics of arrays or tensors, with no warehouse."""

import os
from collections.abc import Callable
from functools import cache
from numbers import Integral
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.errors import UserError
from dbcli.ingest.decoders.levels import Levels, as_rgb
from dbcli.ingest.images import MIN_SIDE_PX, to_image
from dbcli.vision.conventions import conventional_scores, rounded_planes
from dbcli.vision.conversion import to_grey
from dbcli.vision.pixels import psnr, ssim
from dbcli.vision.scales import output_fault

_SCALES = "give floats in [0, 1], or uint8 or uint16 values that use their type's range"
#: The channels of grey, RGB and RGBA. No side of an image is that short, so they show the layout.
_CHANNELS = (1, 3, 4)


def score(
    output: Any, reference: Any, *, crop_border_px: int = 0, lpips: bool | str | Path = False
) -> dict[str, float]:
    """The pixel metrics of `output` against `reference`, by the names that a warehouse gives them.

    Each is a NumPy array or a tensor, on any device: one grey or RGB image with its channels first
    or last, or a batch of such images along a further first axis. Values are uint8, uint16, or
    floats in [0, 1], which are clipped. A batch gets the mean of its images' scores.

    `crop_border_px` is cut from each edge for `psnr_8bit`, `psnr_y`, `ssim_gaussian`, `ssim_y` and
    `ssim_matlab`. `lpips` adds `lpips_rgb`: give True, or the file of AlexNet's weights.
    """
    if not isinstance(crop_border_px, Integral) or crop_border_px < 0:
        raise UserError(f"crop_border_px must be a whole number from 0, not {crop_border_px!r}.")
    outputs, references = _batch(output, "output"), _batch(reference, "reference")
    if outputs.shape != references.shape:
        raise UserError(
            f"The output is {_size(outputs)} but the reference is {_size(references)}; give them "
            "the same size and channels."
        )
    weights = os.environ.get("DBCLI_LPIPS_WEIGHTS", "") if lpips is True else lpips
    distance = _lpips(str(weights)) if lpips else None
    scores = []
    for pair in zip(outputs, references, strict=True):
        candidate, truth = _images(*pair)
        metrics = _pixel_scores(candidate, truth, int(crop_border_px))
        scores.append(metrics | ({"lpips_rgb": distance(candidate, truth)} if distance else {}))
    return {metric: fmean(metrics[metric] for metrics in scores) for metric in scores[0]}


def score_matches(outputs: Any, truth: Any) -> dict[str, int]:
    """The net, correct and wrong matches between two `outputs`, under a warehouse's names.

    `truth` are the two sharp frames, or the two inputs where there are none. The optical flow
    between them says which matches are correct. Each of the two arguments is a sequence or a batch
    of two images, in any form that `score` takes. The matchers are those of the study `screen`.
    """
    from dbcli.compute.matchers.orb import Orb
    from dbcli.compute.matchers.sift import Sift
    from dbcli.compute.measures.frame_pairs import LEAST_SHARE, truth_between
    from dbcli.manifests.loading import load_study
    from dbcli.vision.two_view import WRONG_PX, judge

    given = [*_two_images(outputs, "outputs"), *_two_images(truth, "truth")]
    if len({image.shape for image in given}) > 1:
        raise UserError(
            f"The outputs and the truth are {', '.join(_size(image[None]) for image in given)}; "
            "give all four the same size and channels."
        )
    restored, sharp = zip(*map(_images, given[:2], given[2:]), strict=True)
    flow = truth_between(*sharp)
    if flow is None or flow.shares()[0] < LEAST_SHARE:
        raise UserError("The two truth frames overlap too little; give frames that are closer.")
    if flow.shares()[1] < LEAST_SHARE:
        raise UserError(
            f"Under {LEAST_SHARE:.0%} of the truth moves by over {WRONG_PX:g} px, so a pattern "
            "that stands still would match; give frames that are further apart."
        )
    settings, scores = load_study("screen").study.features, {}
    for name, detector in {"sift": Sift, "orb": Orb}.items():
        matcher = detector(settings.cap, settings.ratio)
        first, second = matcher.match(*map(matcher.extract, restored))
        correct, wrong = (int(mask.sum()) for mask in judge(second, flow.of_moving(first)))
        scores[f"{name}_net_matches"] = correct - wrong
        scores[f"{name}_correct_matches"] = correct
        scores[f"{name}_wrong_matches"] = wrong
    return scores


def _two_images(given: Any, role: str) -> list[Array]:
    batches = given if isinstance(given, list | tuple) else [given]
    if len(images := [image for batch in batches for image in _batch(batch, role)]) != 2:
        raise UserError(f"Give two images as the {role}, not {len(images)}.")
    return images


def _pixel_scores(candidate: Image, reference: Image, border_px: int) -> dict[str, float]:
    planes = [rounded_planes(image, border_px) for image in (candidate, reference)]
    grey = to_grey(candidate), to_grey(reference)
    return {
        "psnr_rgb": psnr(candidate, reference),
        "ssim_rgb": ssim(candidate, reference),
        **conventional_scores(*planes),
        "psnr": psnr(*grey),
        "ssim": ssim(*grey),
    }


def _batch(given: Any, role: str) -> Array:
    """Reshapes an array or tensor to (images, height, width, 1 or 3), and keeps its type."""
    if hasattr(given, "detach"):  # A PyTorch tensor. NumPy has no bfloat16.
        tensor = given.detach().cpu()
        given = (tensor.float() if tensor.is_floating_point() else tensor).numpy()
    if not hasattr(given, "__array__"):
        raise UserError(f"The {role} is a {type(given).__name__}; give a NumPy array or a tensor.")
    values = np.asarray(given)
    if not (values.dtype.kind == "f" or values.dtype in (np.uint8, np.uint16)):
        raise UserError(f"The {role} has {values.dtype} values; {_SCALES}.")
    batch = values[..., None] if values.ndim == 2 else values
    batch = batch[None] if batch.ndim == 3 else batch
    if batch.ndim == 4 and batch.shape[1] in _CHANNELS:
        batch = np.moveaxis(batch, 1, -1)
    if batch.ndim != 4 or batch.shape[-1] not in _CHANNELS or not batch.size:
        raise UserError(
            f"The {role} has the shape {values.shape}; give (H, W), (H, W, C) or (C, H, W) with 1 "
            "or 3 channels, or a batch as (N, H, W, C) or (N, C, H, W)."
        )
    if batch.shape[-1] == 4 and (batch[..., 3] != _white(batch)).any():
        raise UserError(
            f"The {role} has the shape {values.shape}, and its fourth channel is no opaque alpha; "
            "give RGB, or a batch of grey images as (N, 1, H, W)."
        )
    return batch[..., :3]


def _images(output: Array, reference: Array) -> tuple[Image, Image]:
    """Converts both as files are converted, so that the scores equal a warehouse's."""
    if fault := _reference_fault(reference):
        raise UserError(f"The reference has {fault}; {_SCALES}.")
    truth, output = to_image(Levels(as_rgb(reference), _white(reference))), as_rgb(output)
    if fault := output_fault(output, truth):
        raise UserError(f"The output has {fault}; {_SCALES}.")
    return to_image(Levels(output, _white(output))), truth


def _reference_fault(values: Array) -> str | None:
    low, high = values.min(), values.max()
    if values.dtype.kind == "u":
        # Up to 12 bits in a uint16, or floats cast to uint8.
        few_bits = 0 < high <= (4095 if values.dtype == np.uint16 else 1)
        return f"{values.dtype} values no larger than {high}" if few_bits else None
    if not np.isfinite([low, high]).all():
        return "NaN or infinite values"
    # Resampling overshoots a little.
    return f"floats from {low:.3g} to {high:.3g}" if low < -0.2 or high > 1.5 else None


def _white(values: Array) -> float:
    return 1.0 if values.dtype.kind == "f" else float(np.iinfo(values.dtype).max)


def _size(batch: Array) -> str:
    images, height, width, channels = batch.shape
    kind = "grey" if channels == 1 else "RGB"
    return f"{images} {kind} image{'s' if images > 1 else ''} of {width}x{height}"


@cache
def _lpips(weights: str) -> Callable[[Image, Image], float]:
    from dbcli.compute.registry.user_code.trunk import find_trunk

    if isinstance(trunk := find_trunk(weights, {}, download=True), str):
        reason = trunk.replace("--lpips-weights FILE", "lpips=FILE")
        raise UserError(f"LPIPS cannot be computed, since {reason}.")
    from dbcli.compute.methods.models.trunk import load_network

    network = load_network(*trunk)

    def distance(candidate: Image, reference: Image) -> float:
        if min(reference.shape[:2]) < MIN_SIDE_PX:
            raise UserError(f"LPIPS needs images of at least {MIN_SIDE_PX} pixels a side.")
        return network.distances([candidate], network.features(reference))[0]

    return distance
