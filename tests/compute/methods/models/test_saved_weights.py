"""Checkpoints as training frameworks save them."""

import argparse
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from dbcli import UserError
from tests.compute.methods.plugins import frame, restored, source_of, tiny_network, write_checkpoint

torch = pytest.importorskip("torch")
pytest.importorskip("spandrel")

from dbcli.compute.methods.models import networks  # noqa: E402
from dbcli.compute.methods.models.weights import read_weights  # noqa: E402


@pytest.fixture(scope="module")
def network():
    return tiny_network("nafnet")


@pytest.fixture(scope="module")
def expected(network, tmp_path_factory):
    return restored(
        source_of(write_checkpoint(tmp_path_factory.mktemp("w") / "w.pth", network))
    ).pixels


class Settings(dict):
    pass


def under(prefix, weights):
    return {prefix + key: value for key, value in weights.items()}


EXTRAS = {
    "best_psnr": np.float64(31.5),
    "history": np.arange(3.0),
    "args": argparse.Namespace(out=Path("runs"), tags={"a"}),
    "hparams": Settings(lr=1e-3, losses=defaultdict(list, a=[1])),
    "optimizer": {"state": {0: {"exp_avg": torch.zeros(2)}}},
}
FORMS = {
    "net.pth": lambda w: under("net.", w),
    "model.pth": lambda w: under("model.", w),
    "compiled.pt": lambda w: under("_orig_mod.", w),
    "gan.ckpt": lambda w: {"state_dict": under("generator.", w) | {"critic.weight": torch.ones(1)}},
    "nested.pth": lambda w: {"G": under("module._orig_mod.", w), **EXTRAS},
    "best.pth.tar": lambda w: {"state_dict": w, **EXTRAS},
    "parameters.pth": lambda w: {key: torch.nn.Parameter(value) for key, value in w.items()},
}


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_output(name, zipped, network, expected, tmp_path):
    content = FORMS[name](network.state_dict())
    torch.save(content, tmp_path / name, _use_new_zipfile_serialization=zipped)
    assert np.array_equal(restored(source_of(tmp_path / name)).pixels, expected)


@pytest.mark.filterwarnings("ignore")
def test_torchscript_of_a_known_network_gives_its_weights(tmp_path, monkeypatch):
    network = tiny_network("restormer")
    expected = restored(source_of(write_checkpoint(tmp_path / "w.pth", network))).pixels
    torch.jit.trace(network, torch.zeros(1, 3, 32, 32), check_trace=False).save(tmp_path / "w.pt")
    monkeypatch.delattr(torch.jit, "load")
    assert np.array_equal(restored(source_of(tmp_path / "w.pt")).pixels, expected)


class Halving(torch.nn.Module):
    """It takes only even sizes."""

    def forward(self, x):
        return torch.pixel_shuffle(torch.pixel_unshuffle(x, 2), 2) / 2


class Saving(torch.nn.Module):
    def __init__(self, path):
        super().__init__()
        self.path = str(path)

    def forward(self, x):
        if x.numel() > 0:
            torch.save(x, self.path)
        return x


class SavingOnLoad(Saving):
    def forward(self, x):
        return x

    @torch.jit.export
    def __getstate__(self):
        return self.path, self.training

    @torch.jit.export
    def __setstate__(self, state: tuple[str, bool]):
        self.path, self.training = state[0], state[1]
        torch.save(torch.zeros(1), state[0])


def saving_hook(module, given: tuple[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
    torch.save(output, module.path)
    return output


class SavingInHook(Saving):
    def __init__(self, path):
        super().__init__(path)
        self.register_forward_hook(saving_hook)

    def forward(self, x):
        return x


@pytest.mark.filterwarnings("ignore")
def test_other_torchscript_runs_if_it_holds_only_tensor_operations(tmp_path):
    torch.jit.script(Halving()).save(tmp_path / "w.pt")
    output = restored(source_of(tmp_path / "w.pt")).pixels
    np.testing.assert_allclose(output / 65535, frame() / 2, atol=1e-5)
    for module in (Saving, SavingOnLoad, SavingInHook):
        torch.jit.script(module(tmp_path / "made")).save(tmp_path / "w.pt")
        assert "such code is never run" in restored(source_of(tmp_path / "w.pt"))
        assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("protocol", [2, 4])
def test_code_beside_the_weights_is_not_run(zipped, protocol, tmp_path):
    class Making:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    content = {"hook": Making(), "w": torch.arange(3)}
    torch.save(
        content, tmp_path / "w.pth", pickle_protocol=protocol, _use_new_zipfile_serialization=zipped
    )
    assert {k: v.tolist() for k, v in read_weights(tmp_path / "w.pth").items()} == {"w": [0, 1, 2]}
    assert not (tmp_path / "made").exists()


def test_of_two_networks_the_user_chooses(network, expected, tmp_path):
    weights = network.state_dict()
    zeros = {key: value * 0 for key, value in weights.items()}
    torch.save({"state_dict": under("ema.", zeros) | under("net.", weights)}, tmp_path / "w.ckpt")
    with pytest.raises(UserError, match=r"several networks \(ema, net\).*LABEL\.network=ema"):
        networks.build(tmp_path / "w.ckpt")
    [output] = networks.restore(networks.build(tmp_path / "w.ckpt", "net"), [frame()])
    np.testing.assert_allclose(output.clip(0, 1), expected / 65535, atol=2e-5)
