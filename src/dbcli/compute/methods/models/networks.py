"""A network of a known architecture from its weights, through `spandrel`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import spandrel
import torch

from dbcli.arrays import Array, Image
from dbcli.compute.methods.models.extras import lacks
from dbcli.compute.methods.models.local_pooling import localise
from dbcli.compute.methods.models.padding import reflect_to
from dbcli.compute.methods.models.tensors import as_batch, as_images
from dbcli.compute.methods.models.weights import flattened, read_weights
from dbcli.errors import UserError
from dbcli.messages import how_to_install, listing

#: How many wrappers, such as `state_dict` and `module`, a network may lie within.
_DEEPEST = 4


def build(path: Path, under: str | None = None, tlc: bool = True) -> spandrel.ImageModelDescriptor:
    """`under` is a part of the weights' names, for a file that holds several networks."""
    network = _find(path, read_weights(path), under)
    shape = network.scale, network.input_channels, network.output_channels
    if not isinstance(network, spandrel.ImageModelDescriptor) or shape != (1, 3, 3):
        raise UserError(
            f"{path} is a {network.architecture.name} that does not turn an RGB frame into one "
            "of the same size; name a restoration model."
        )
    if tlc and network.architecture.id == "NAFNet":
        localise(network.model)
    return network.eval()


def is_known(path: Path) -> bool:
    """Whether the weights are a known network's, with no wrapper that may compute something too."""
    try:
        weights = dict(read_weights(path))
    except UserError:  # A frozen graph keeps its weights as constants.
        return False
    return _recognise(path, weights) is not None


@torch.inference_mode()
def restore(network: spandrel.ImageModelDescriptor, images: Sequence[Image]) -> list[Array]:
    """Whole frames, unclipped. NAFNet needs no padding here: it adds its own zeros."""
    height, width = images[0].shape[:2]
    right, below = network.size_requirements.get_padding(width, height)
    padded = [reflect_to(image, height + below, width + right) for image in images]
    # Calling the descriptor would clip, and hide how far the output strays.
    output = network._call_fn(network.model, as_batch(padded, network.device))
    return as_images(output[:, :, :height, :width])


def _find(path: Path, content: Mapping[str, Any], under: str | None) -> spandrel.ModelDescriptor:
    """Finds the network, which training frameworks nest under any name, beside other tensors."""
    # The official test scripts read `params`, where spandrel would prefer `params_ema`.
    params = content.get("params")
    usual = spandrel.canonicalize_state_dict(dict(params if isinstance(params, dict) else content))
    for part in [content] if under else [usual, content]:
        named = ((key.replace("_orig_mod.", ""), value) for key, value in flattened(part))
        networks = _networks(path, {k: v for k, v in named if not under or f".{under}." in f".{k}"})
        if len(networks) > 1:
            raise UserError(
                f"{path} holds several networks ({listing(networks)}); choose one with "
                f"--method-option LABEL.network={min(networks)}."
            )
        if networks:
            return networks.popitem()[1]
    raise UserError(
        f"{path} {f'has under {under} weights' if under else 'is'} of no known architecture; "
        "export it to ONNX, or give --method a function that runs it."
    )


def _networks(path: Path, weights: dict[str, Any]) -> dict[str, spandrel.ModelDescriptor]:
    """The known networks by the prefix of their weights' names. The shortest prefixes win."""
    for depth in range(_DEEPEST + 1):
        parts: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in weights.items():
            if len(names := key.split(".", depth)) > depth:
                parts[".".join(names[:-1])][names[-1]] = value
        if known := {name: net for name, part in parts.items() if (net := _recognise(path, part))}:
            return known
    return {}


def _recognise(path: Path, weights: dict[str, Any]) -> spandrel.ModelDescriptor | None:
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
        return None
