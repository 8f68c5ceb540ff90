"""A PyTorch checkpoint of a known architecture, or a TorchScript file."""

import json
import warnings
from dataclasses import replace
from functools import partial

from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.adapting import adapted
from dbcli.compute.methods.models.extras import require
from dbcli.compute.usercode.code import UserCode
from dbcli.manifests.methods import image_options, precision_of

#: The paper's two controls, by SHA-256 (section 3.13).
OFFICIAL = {
    "329d3ab4077b8d6b7ff61de376e483714667960bf85be027bf4335cda701196f": "NAFNet-GoPro-width64",
    "194e38fb5b607c9dc5a5b3e08e65b2e79ee2bf0ef5048e0612f6b2ff2f79da31": "Restormer-GoPro",
}


def load(source: UserCode, device: str) -> Model:
    require(source.file, "torch", "spandrel", "safetensors")
    with warnings.catch_warnings(action="ignore"):  # About architectures that are not in use.
        from dbcli.compute.engine import devices
        from dbcli.compute.methods.models import networks, torchscript, weights

    chosen = devices.choose_device(device)
    options = json.loads(source.options)
    precision = precision_of(source.label, options)
    devices.require_precision(source.label, precision, chosen)
    if weights.is_torchscript(source.file) and not networks.is_known(source.file):
        model = torchscript.load_graph(source.file, chosen)
    else:
        tlc = options.get("tlc") != "false"  # See `registry.user_code.own_nafnet`.
        network = networks.build(source.file, options.get("network"), tlc).to(chosen)
        details = {
            "architecture": network.architecture.name,
            "official_weights": OFFICIAL.get(str(source.digest)),
        }
        model = Model(partial(networks.restore, network), str(chosen), details, known_scale=True)
    setting = partial(devices.arithmetic, precision, chosen)
    model = replace(model, setting=setting, takes_batches=True)
    return adapted(model, image_options(source.label, options))
