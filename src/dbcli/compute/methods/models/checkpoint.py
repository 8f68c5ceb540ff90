"""A PyTorch checkpoint of a known architecture."""

import warnings
from functools import partial

from dbcli.compute.methods.models import Model, ModelSource
from dbcli.compute.methods.models.extras import require

#: The paper's two controls, by SHA-256 (section 3.13).
OFFICIAL = {
    "329d3ab4077b8d6b7ff61de376e483714667960bf85be027bf4335cda701196f": "NAFNet-GoPro-width64",
    "194e38fb5b607c9dc5a5b3e08e65b2e79ee2bf0ef5048e0612f6b2ff2f79da31": "Restormer-GoPro",
}


def load(source: ModelSource, device: str) -> Model:
    require(source.file, "torch", "spandrel", "safetensors")
    with warnings.catch_warnings(action="ignore"):  # About architectures that are not in use.
        from dbcli.compute.methods.models import devices, networks

    chosen = devices.choose_device(device)
    network = networks.build(source.file).to(chosen)
    details = {
        "architecture": network.architecture.name,
        "official_weights": OFFICIAL.get(str(source.digest)),
    }
    restore = partial(networks.restore, network)
    return Model(restore, str(chosen), details, known_scale=True, setting=devices.full_precision)
