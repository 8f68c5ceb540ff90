"""An ONNX file that takes one RGB image and gives one, through ONNX Runtime."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.adapting import adapted
from dbcli.compute.methods.models.extras import require
from dbcli.compute.methods.models.padding import Padded
from dbcli.compute.usercode.code import UserCode
from dbcli.errors import UserError
from dbcli.manifests.methods import image_options
from dbcli.messages import say

#: In the order that `auto` prefers them.
_PROVIDERS = {
    "dml": "DmlExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "cpu": "CPUExecutionProvider",
}
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}


def load(source: UserCode, device: str) -> Model:
    require(source.file, "onnxruntime")
    session, used = _session(source.file, device)
    options = image_options(source.label, json.loads(source.options))
    graph = _Graph(source.file, session)
    return adapted(Model(graph.restore, used, takes_batches=not graph.fixed_batch), options)


def _session(path: Path, device: str) -> tuple[Any, str]:
    import onnxruntime

    usable = [n for n, key in _PROVIDERS.items() if key in onnxruntime.get_available_providers()]
    asked = re.fullmatch(r"(\w+)(?::(\d+))?", usable[0] if device == "auto" else device)
    refusal = UserError(
        f"ONNX Runtime cannot use the device '{device}' here; set --device to auto."
    )
    if not asked or asked[1] not in usable:
        raise refusal
    name, index = asked[1], int(asked[2] or 0)
    if name == "cuda":
        onnxruntime.preload_dlls()  # Otherwise it does not look for pip's CUDA libraries.
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Errors come as exceptions too.
    options.enable_mem_pattern = name != "dml"  # DirectML does not support it.
    # The measuring workers need the cores between frames.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    settings = {"dml": {"device_id": index}, "cuda": {"device_id": index, "use_tf32": 0}, "cpu": {}}
    session = onnxruntime.InferenceSession(str(path), options, [(_PROVIDERS[name], settings[name])])
    session.disable_fallback()
    # A provider whose libraries are missing gives way to the CPU without an error.
    if session.get_providers()[0] == _PROVIDERS[name]:
        return session, asked[0]
    if device != "auto":
        raise refusal
    say(
        f"ONNX Runtime could not start {name}, so {path} runs on the CPU, which is far slower; "
        "check the GPU's driver and libraries."
    )
    return session, "cpu"


class _Graph:
    def __init__(self, path: Path, session: Any):
        inputs, outputs = session.get_inputs(), session.get_outputs()
        shape = inputs[0].shape if len(inputs) == len(outputs) == 1 else []
        if len(shape) != 4 or inputs[0].type not in _TYPES:
            raise UserError(
                f"{path} must have one input, a 1x3xHxW batch of floats or bytes, and one output; "
                "export it so, or give --method a function that runs it."
            )
        self._session, self._name, self._type = session, inputs[0].name, _TYPES[inputs[0].type]
        self._channels_last = shape[3] == 3 and shape[1] != 3
        sides = shape[1:3] if self._channels_last else shape[2:]
        self.fixed_batch = _fixed(shape[0])
        self.restore = Padded(self._run, [*map(_fixed, sides)]).restore

    def _run(self, images: Sequence[Array]) -> list[Array]:
        """A fixed batch is filled with copies of one frame, so that no other frame affects it."""
        given = [*images] * (self.fixed_batch or 1)
        if self._type == np.uint8:
            given = [np.rint(image * 255).clip(0, 255) for image in given]
        batch = np.array(
            given if self._channels_last else [image.transpose(2, 0, 1) for image in given],
            self._type,
            order="C",
        )
        [output] = self._session.run(None, {self._name: batch})
        wanted = output[: len(images)]
        return list(wanted if self._channels_last else np.moveaxis(wanted, 1, -1))


def _fixed(length: object) -> int | None:
    return length if isinstance(length, int) and length > 0 else None
