"""One frame through one method, without a warehouse."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models.calling import as_model
from dbcli.compute.methods.models.loaded import Loaded
from dbcli.compute.methods.records import model_source
from dbcli.compute.registry.user_code.specs import parse_binding
from dbcli.compute.usercode.code import UserCode
from dbcli.errors import UserError
from tests.helpers.support import make_pair

#: Stands for a model in memory.
LIVE = UserCode("method", "ours", "function", None)


def frame(height=43, width=61):
    return make_pair(1, (height, width))[0].astype(np.float32) / 255


@dataclass(eq=False)
class InMemory:
    image: np.ndarray
    digest = ""

    def read(self, reader):
        return self.image


def source_of(spec, folder=Path()):
    row = parse_binding("ours", str(spec), folder, []).model_row()
    return replace(model_source(row), allowed=True)


def describe(source, device):
    return Loaded(source, device).details()


def restored(source, image=None, device="auto"):
    """The output of a model's file or of a callable, or the message that says why there is none."""
    live = None
    if callable(source):
        live = as_model("ours", source, {})
        source = model_source(parse_binding("ours", source, Path(), []).model_row())
    try:
        loaded = Loaded(source, device, live)
    except UserError as error:
        return str(error)
    output = loaded.restore(InMemory(frame() if image is None else image), "set/g/0")
    if isinstance(output, Failure):
        assert output.in_input, output.message
        return output.message
    return output


def tiny_network(name):
    """NAFNet or Restormer with the official depth and seeded random weights."""
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    if name == "nafnet":
        make = pytest.importorskip("spandrel.architectures.NAFNet").NAFNet
        network = make(width=4, enc_blk_nums=[1, 1, 1, 2], dec_blk_nums=[1, 1, 1, 1])
    else:
        make = pytest.importorskip("spandrel_extra_arches.architectures.Restormer").Restormer
        network = make(dim=8, num_blocks=[1, 1, 1, 1], num_refinement_blocks=1)
    for key, weight in network.named_parameters():
        if key.endswith(("beta", "gamma")):  # They start at zero, which switches a block off.
            weight.data.normal_()
        elif key.startswith(("ending", "output")):
            weight.data /= 10
    return network.eval()


def write_checkpoint(path, network):
    """In the official format."""
    pytest.importorskip("torch").save({"params": network.state_dict()}, path)
    return path


def write_graph(path, body="y = Identity(x)", given="float[1,3,H,W]", outputs="y"):
    onnx = pytest.importorskip("onnx")
    results = ", ".join(f"{given.partition('[')[0]}[?,?,?,?] {name}" for name in outputs)
    header = '<ir_version: 8, opset_import: ["" : 17]>'
    onnx.save(onnx.parser.parse_model(f"{header} g ({given} x) => ({results}) {{{body}}}"), path)
    return source_of(path)
