"""A network of a known architecture from its weights, through `spandrel`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spandrel
import torch

from dbcli.arrays import Array, Image
from dbcli.compute.methods.models.extras import how_to_install, lacks
from dbcli.compute.methods.models.local_pooling import localise
from dbcli.compute.methods.models.padding import reflect_to
from dbcli.compute.methods.models.weights import read_weights
from dbcli.errors import UserError


def build(path: Path) -> spandrel.ImageModelDescriptor:
    weights = read_weights(path)
    # The official test scripts read `params`, where spandrel would prefer `params_ema`.
    if isinstance(weights.get("params"), Mapping):
        weights = weights["params"]
    network = _recognise(path, spandrel.canonicalize_state_dict(dict(weights)))
    shape = network.scale, network.input_channels, network.output_channels
    if not isinstance(network, spandrel.ImageModelDescriptor) or shape != (1, 3, 3):
        raise UserError(
            f"{path} is a {network.architecture.name} that does not turn an RGB frame into one "
            "of the same size; name a restoration model."
        )
    if network.architecture.id == "NAFNet":
        localise(network.model)
    return network.eval()


@torch.inference_mode()
def restore(network: spandrel.ImageModelDescriptor, image: Image) -> Array:
    """The whole frame, unclipped. NAFNet needs no padding here: it adds its own zeros."""
    height, width = image.shape[:2]
    right, below = network.size_requirements.get_padding(width, height)
    padded = torch.from_numpy(reflect_to(image, height + below, width + right))
    batch = padded.permute(2, 0, 1)[None].contiguous().to(network.device)
    # Calling the descriptor would clip, and hide how far the output strays.
    output = network._call_fn(network.model, batch)
    return output[0, :, :height, :width].permute(1, 2, 0).cpu().numpy()


def _recognise(path: Path, weights: dict[str, Any]) -> spandrel.ModelDescriptor:
    if not lacks("spandrel_extra_arches"):
        import spandrel_extra_arches

        spandrel_extra_arches.install(ignore_duplicates=True)
    elif "encoder_level1.0.attn.temperature" in weights:
        raise UserError(
            f"{path} is a Restormer, whose code is licensed for non-commercial use only; if "
            f"yours is such, {how_to_install('restormer')}."
        )
    try:
        return spandrel.MAIN_REGISTRY.load(weights)
    except spandrel.UnsupportedModelError:
        raise UserError(
            f"{path} is of no known architecture; export it to ONNX, or give --method a "
            "function that runs it."
        ) from None
