from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli import UserError
from dbcli.compute.methods.models import checkpoint, extras
from dbcli.compute.methods.records import identity
from dbcli.compute.registry.user_code import own_nafnet
from dbcli.compute.registry.user_code.specs import parse_binding, with_options
from dbcli.manifests.loading import load_study
from tests.compute.methods.plugins import (
    describe,
    frame,
    restored,
    source_of,
    tiny_network,
    write_checkpoint,
)
from tests.helpers.small import psnr_of, scores
from tests.helpers.support import query, write_pairs

torch = pytest.importorskip("torch")
pytest.importorskip("spandrel")

from safetensors.torch import save_file  # noqa: E402

from dbcli.compute.engine.devices import full_precision, one_thread  # noqa: E402
from dbcli.compute.methods.models import networks  # noqa: E402
from dbcli.compute.methods.models.local_pooling import LocalMean  # noqa: E402


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    with one_thread():
        yield


def plain(network, image, multiple=1, mode="constant"):
    height, width = image.shape[:2]
    batch = torch.tensor(image).permute(2, 0, 1)[None]
    batch = torch.nn.functional.pad(batch, (0, -width % multiple, 0, -height % multiple), mode)
    with torch.no_grad():
        return network(batch)[0, :, :height, :width].permute(1, 2, 0).numpy()


@pytest.mark.parametrize(
    ("name", "multiple", "mode"), [("nafnet", 16, "constant"), ("restormer", 8, "reflect")]
)
def test_each_model_gets_its_own_padding(tmp_path, name, multiple, mode):
    network, image = tiny_network(name), frame()
    image[:20] = 1
    expected = plain(network, image, multiple, mode)
    output = restored(source_of(write_checkpoint(tmp_path / "w.pth", network)), image, "cpu")
    np.testing.assert_allclose(output.pixels / 65535, expected.clip(0, 1), atol=2e-5)
    assert np.abs(expected - plain(network, image, multiple, "replicate")).max() > 1e-3
    assert output.overshoot == pytest.approx(max(expected.max() - 1, -expected.min()), abs=1e-5)
    assert output.overshoot > 0
    assert output.device == "cpu"


@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 12))
def test_the_local_mean_is_a_direct_windowed_mean(height, width, window):
    x = np.random.default_rng(0).random((height, width), np.float32)
    expected = np.empty_like(x)
    for y, column in np.ndindex(x.shape):
        top, left = (
            max(0, min(at - (window - 1) // 2, side - window))
            for at, side in ((y, height), (column, width))
        )
        expected[y, column] = x[top : top + window, left : left + window].mean()
    found = LocalMean(window)(torch.tensor(x)[None, None]).expand(1, 1, height, width)
    np.testing.assert_allclose(found[0, 0], expected, atol=1e-5)


def test_tlc_is_global_pooling_up_to_384_pixels(tmp_path):
    network = tiny_network("nafnet")
    local = networks.build(write_checkpoint(tmp_path / "w.pth", network))
    windows = [each.window for each in local.model.modules() if isinstance(each, LocalMean)]
    assert windows == [384, 192, 96, 48, 48, 48, 96, 192, 384, 24]
    for size, same in [((384, 384), True), ((48, 500), False)]:
        gap = np.abs(
            networks.restore(local, [frame(*size)])[0] - plain(network, frame(*size))
        ).max()
        assert gap < 1e-6 if same else gap > 1e-5


def test_the_same_weights_in_other_wrappings(tmp_path):
    network = tiny_network("nafnet")
    weights = network.state_dict()
    expected = restored(source_of(write_checkpoint(tmp_path / "w.pth", network))).pixels
    save_file(weights, tmp_path / "w.safetensors")
    torch.save({"state_dict": {f"module.{k}": v for k, v in weights.items()}}, tmp_path / "w.ckpt")
    averaged = {key: value * 0 for key, value in weights.items()}
    torch.save({"params": weights, "params_ema": averaged}, tmp_path / "w.PT")
    for name in ("w.safetensors", "w.ckpt", "w.PT"):
        assert np.array_equal(restored(source_of(tmp_path / name)).pixels, expected)


def test_official_weights_are_known_by_their_hash(tmp_path, monkeypatch):
    network = tiny_network("nafnet")
    first = source_of(write_checkpoint(tmp_path / "first.pth", network))
    network.ending.bias.data += 1
    second = source_of(write_checkpoint(tmp_path / "second.pth", network))
    monkeypatch.setitem(checkpoint.OFFICIAL, first.digest, "NAFNet-GoPro-width64")
    assert describe(first, "cpu")["official_weights"] == "NAFNet-GoPro-width64"
    assert describe(second, "cpu") == {"architecture": "NAFNet", "official_weights": None}


def test_pickled_code_is_not_run(tmp_path):
    class Touching:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    torch.save({"params": Touching()}, tmp_path / "w.pth")
    assert "pickled code is never run" in restored(source_of(tmp_path / "w.pth"))
    assert not (tmp_path / "touched").exists()


def test_what_cannot_be_run_is_named(tmp_path):
    from spandrel.architectures.Compact import Compact

    torch.save({"conv.weight": torch.zeros(1)}, tmp_path / "unknown.pth")
    assert "no known architecture" in restored(source_of(tmp_path / "unknown.pth"))
    upscaler = write_checkpoint(tmp_path / "x2.pth", Compact(num_feat=4, num_conv=1, upscale=2))
    assert "of the same size" in restored(source_of(upscaler))
    assert "no device 'cuda:99'" in restored(source_of(upscaler), device="cuda:99")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    source = source_of(write_checkpoint(tmp_path / "w.pth", tiny_network("restormer")))
    monkeypatch.setattr(networks, "lacks", lambda *_: True)
    with pytest.raises(UserError, match=r"non-commercial.*\[restormer\]"):
        describe(source, "cpu")
    monkeypatch.setattr(extras, "lacks", lambda *_: True)
    with pytest.raises(UserError, match=r"\[learned\]"):
        describe(source, "cpu")


def test_tf32_is_off_only_while_a_model_runs():
    with full_precision():
        assert not torch.backends.cudnn.allow_tf32
        assert not torch.backends.cuda.matmul.allow_tf32
    assert torch.backends.cudnn.allow_tf32


def test_a_users_own_nafnet_runs_as_trained_unless_they_ask_for_tlc(small):
    network, path = tiny_network("nafnet"), Path("net.pth")
    write_checkpoint(path, network)
    write_pairs(Path("wide"), groups=1, frames=1, size=(48, 500))
    assert small("--data wide=wide --method ours=net.pth").exit_code == 0
    local = networks.build(path)
    as_trained = psnr_of(lambda image: plain(network, image), "wide")
    with_tlc = psnr_of(lambda image: networks.restore(local, [image])[0], "wide")
    assert abs(scores()["ours", "wide"] - as_trained) < abs(with_tlc - as_trained) / 3

    [stored] = query("w", "from methods")
    assert identity(stored) != stored["digest"]
    # With TLC it has the key under which earlier releases stored every NAFNet's results.
    for label, study, options in [("ours", "screen", {"tlc": True}), ("NAFNet", "paper", {})]:
        [named] = with_options([parse_binding(label, path, Path(), [])], {label: options})
        named = own_nafnet.as_trained(named, load_study(study).study, [stored])
        assert identity(named.model_row()) == stored["digest"]
