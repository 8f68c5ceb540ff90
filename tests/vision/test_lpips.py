import pytest

from dbcli.compute.methods.models import sharing
from dbcli.ingest.files import file_digest
from dbcli.ingest.images import decode_rgb
from dbcli.vision.conversion import centre_crop, to_grey
from tests.helpers.support import QUICK, compute, values, write_pairs, write_study

torch = pytest.importorskip("torch")
lpips = pytest.importorskip("lpips")

from dbcli.compute.engine.devices import one_thread  # noqa: E402
from dbcli.compute.methods.models.trunk import load_network  # noqa: E402
from dbcli.compute.methods.models.weights import read_weights  # noqa: E402
from dbcli.vision.lpips import Network  # noqa: E402


def read(path):
    return decode_rgb(path.read_bytes(), path)


@pytest.fixture(scope="module")
def trunk(samples):
    with one_thread():
        yield samples / "lpips/alexnet-features.safetensors"


@pytest.fixture(scope="module")
def network(trunk):
    return load_network(trunk, file_digest(trunk))


@pytest.mark.parametrize(("name", "expected"), [("p0", 0.7219), ("p1", 0.1376), ("ref", 0)])
def test_the_example_patches(samples, network, name, expected):
    reference = network.features(read(samples / "lpips/ex_ref.png"))
    [found] = network.distances([read(samples / f"lpips/ex_{name}.png")], reference)
    assert found == pytest.approx(expected, abs=5e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_agrees_with_the_package_on_real_frames(samples, trunk, network):
    package = lpips.LPIPS(pnet_rand=True, verbose=False)  # A random trunk needs no download.
    weights = read_weights(trunk)
    package.net.load_state_dict(
        {name: weights["features." + name.partition(".")[2]] for name in package.net.state_dict()}
    )
    folder = samples / "GOPRO_Large/train/GOPR0372_07_00"
    frames = [read(folder / side / "000051.png") for side in ("blur", "sharp")]
    views = [to_grey, lambda f: to_grey(centre_crop(f, 512)), lambda f: f[5:38, 9:60]]
    for blurred, sharp in ([view(frame) for frame in frames] for view in views):
        tensors = (
            torch.tensor(image).reshape(*image.shape[:2], -1).expand(-1, -1, 3).permute(2, 0, 1)
            for image in (blurred, sharp)
        )
        with torch.no_grad():
            expected = float(package(*(each[None] for each in tensors), normalize=True))
        [found] = network.distances([blurred], network.features(sharp))
        assert found == pytest.approx(expected, abs=1e-5)


def test_the_shared_process_of_a_gpu_gives_the_values_of_single_images(
    trunk, tmp_path, unanalysed, monkeypatch
):
    """`cpu:0` is a device to PyTorch, and takes a GPU's route here."""
    study = write_study(tmp_path, QUICK.replace('"psnr", "ssim", "estimates"', '"lpips"'))
    data = f"a={write_pairs(tmp_path / 'a')}"
    here, sent, distances, ask = [], [], Network.distances, sharing._ask
    monkeypatch.setattr(
        Network, "distances", lambda *given: here.append(len(given[1])) or distances(*given)
    )
    monkeypatch.setattr(sharing, "_ask", lambda *given: sent.append(len(given[2])) or ask(*given))
    found = []
    for name, device in enumerate(("cpu", "cpu:0")):
        options = "--study", study, "--data", data, "--lpips-weights", trunk, "--device", device
        assert compute(tmp_path / str(name), *options).exit_code == 0
        found.append([row["value"] for row in values(tmp_path / str(name))[0]])
    assert (here, sent) == ([1] * 24, [4] * 6)
    assert found[1] == pytest.approx(found[0], abs=1e-6)
    assert not sharing._STARTED
