"""Where LPIPS's trunk comes from, and what happens without one. Nothing here uses the network."""

import io
import shutil
import subprocess
import sys
from urllib.error import URLError

import pytest

from dbcli.compute.registry.user_code import trunk as module
from dbcli.ingest.files import file_digest
from tests.helpers.support import compute, query, values, write_pairs, write_study

pytestmark = pytest.mark.usefixtures("unanalysed")

STUDY = """
only_stages = ["restoration"]
[stages.restoration]
methods = ["blur", "fixed_l5", "fixed_l5_t5"]
measures = ["psnr", "lpips"]
contrasts = []
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("DBCLI_LPIPS_WEIGHTS")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setattr(module, "urlopen", lambda *_, **__: pytest.fail("a download was tried"))
    data = write_pairs(tmp_path / "data", groups=2, frames=1, size=(48, 64))
    named = ("--study", write_study(tmp_path, STUDY), "--data", f"d={data}")
    return lambda *more: compute(tmp_path / "w", *named, *more)


def write_trunk(path, seed):
    torch = pytest.importorskip("torch")
    from dbcli.vision.lpips import _LAYERS

    torch.manual_seed(seed)
    weights = {"classifier.1.bias": torch.zeros(4)}
    for index, shape, *_ in _LAYERS:
        weights[f"features.{index}.weight"] = torch.randn(shape) / 30
        weights[f"features.{index}.bias"] = torch.zeros(shape[0])
    torch.save(weights, path)
    return path


@pytest.fixture
def trunk(tmp_path):
    return write_trunk(tmp_path / "alexnet.pth", 0)


@pytest.fixture
def published(trunk, monkeypatch):
    """The test's trunk stands in for torchvision's."""
    monkeypatch.setattr(module, "URL", f"mock:/alexnet-{file_digest(trunk)[:8]}.pth")
    return trunk.read_bytes()


def lpips_values(tmp_path):
    sql = "select value from measurements where metric = 'lpips' order by item_id, method"
    return [row["value"] for row in query(tmp_path / "w", sql)]


def test_the_reference_and_equal_candidates_go_through_once(tmp_path, run, trunk, monkeypatch):
    from dbcli.vision.lpips import Network

    calls, features = [], Network.features
    monkeypatch.setattr(Network, "features", lambda *args: calls.append(1) or features(*args))
    assert run("--lpips-weights", trunk).exit_code == 0
    assert len(lpips_values(tmp_path)) == 6
    assert len(calls) == 2 * 3


def test_a_trunk_adds_only_lpips_and_is_remembered(tmp_path, run, trunk, monkeypatch):
    assert "LPIPS" not in run("--lpips-weights", "off").stderr
    assert lpips_values(tmp_path) == []
    monkeypatch.setenv("DBCLI_LPIPS_WEIGHTS", str(trunk))
    assert "Computed 4 results" in run().stdout
    monkeypatch.delenv("DBCLI_LPIPS_WEIGHTS")
    write_pairs(tmp_path / "data", groups=3, frames=1, size=(48, 64))
    run()
    assert len(lpips_values(tmp_path)) == 9


@pytest.mark.parametrize("lack", ["file", "extra", "off"])
def test_stored_values_outlast_the_trunk(tmp_path, run, trunk, monkeypatch, lack):
    run("--lpips-weights", trunk)
    before = values(tmp_path / "w")
    with monkeypatch.context() as patch:
        if lack == "file":
            trunk = trunk.rename(tmp_path / "moved.pth")
        elif lack == "extra":
            patch.setattr(module, "lacks", lambda *_: True)
        else:
            patch.setenv("DBCLI_LPIPS_WEIGHTS", "off")
        assert run().stderr.count("LPIPS is left out") == (lack != "off")
        assert values(tmp_path / "w") == before
        write_pairs(tmp_path / "data", groups=3, frames=1, size=(48, 64))
        assert run().exit_code == 0
        assert len(lpips_values(tmp_path)) == 6
        assert query(tmp_path / "w", "from pending") == []
    assert "Computed 2 results" in run("--lpips-weights", trunk).stdout


def test_another_trunk_replaces_every_value(tmp_path, run, trunk):
    run("--lpips-weights", trunk)
    before = lpips_values(tmp_path)
    done = run("--lpips-weights", write_trunk(trunk, 1))
    assert "LPIPS is computed again" in done.stderr
    assert len(lpips_values(tmp_path)) == 6
    assert not set(lpips_values(tmp_path)) & set(before)


def test_wrong_files_are_named(tmp_path, run, trunk):
    import torch

    torch.save({"features.0.weight": torch.zeros(3)}, tmp_path / "vgg.pth")
    (tmp_path / "cut.pth").write_bytes(trunk.read_bytes()[:1000])
    for name, cause in [("vgg", "not AlexNet's"), ("cut", "damaged"), ("none", "is no file")]:
        done = run("--lpips-weights", tmp_path / f"{name}.pth")
        assert done.exit_code == 2
        assert f"{name}.pth" in done.stderr
        assert cause in done.stderr


def test_the_download_is_torchvisions(run):
    torchvision = pytest.importorskip("torchvision")
    from torch.hub import get_dir

    assert torchvision.models.AlexNet_Weights.IMAGENET1K_V1.url == module.URL
    assert module.cached_trunk().parent.parent.as_posix() == get_dir().replace("\\", "/")


def test_it_is_downloaded_once_and_then_found(tmp_path, run, published, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(module, "urlopen", lambda url, timeout: io.BytesIO(published))
        assert "Downloading" in run().stderr
    assert module.cached_trunk().read_bytes() == published
    shutil.rmtree(tmp_path / "w")
    run()
    assert len(lpips_values(tmp_path)) == 6


@pytest.mark.parametrize("answer", [URLError("timed out"), b"<html>Sign in</html>"])
def test_a_failed_download_costs_only_lpips(tmp_path, run, published, monkeypatch, answer):
    tries = []

    def urlopen(url, timeout):
        tries.append(timeout)
        if isinstance(answer, Exception):
            raise answer
        return io.BytesIO(answer)

    monkeypatch.setattr(module, "urlopen", urlopen)
    done = run()
    assert (done.exit_code, tries) == (0, [10])
    assert done.stderr.count("could not be downloaded") == 1
    assert not list(module.cached_trunk().parent.glob("*"))
    assert query(tmp_path / "w", "select distinct metric from measurements") == [{"metric": "psnr"}]


def test_dry_runs_the_demo_and_other_stages_download_nothing(tmp_path, run):
    assert "LPIPS is left out" in run("--dry-run").stderr
    cheap = STUDY.replace(', "fixed_l5", "fixed_l5_t5"', "")
    demo = compute(tmp_path / "demo", "--study", write_study(tmp_path, cheap, "cheap"))
    assert (demo.exit_code, demo.stderr.count("LPIPS is left out")) == (0, 1)
    other = compute(tmp_path / "other", "--stage", "wiener", "--data", f"d={tmp_path / 'data'}")
    assert (other.exit_code, other.stderr.count("LPIPS")) == (0, 0)


def test_a_run_without_a_trunk_never_imports_torch(tmp_path, run):
    script = (
        "import sys, dbcli; "
        "dbcli.run(warehouse='w', study='quick.toml', data={'d': 'data'}, dry_run=True); "
        "assert not {'torch', 'onnxruntime'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
