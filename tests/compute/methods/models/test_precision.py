"""Reduced precision is asked for, is another method, and is on record."""

from pathlib import Path

import numpy as np
import pytest

import dbcli
from dbcli.compute.methods.models.calling import as_model
from dbcli.compute.methods.records import identity, model_source
from dbcli.compute.registry.user_code.specs import parse_binding, with_options
from tests.compute.methods.plugins import frame, restored, tiny_network, write_checkpoint
from tests.helpers.support import query

torch = pytest.importorskip("torch")

from dbcli.compute.engine.devices import arithmetic, require_precision  # noqa: E402


def row_of(path, **options):
    [binding] = with_options([parse_binding("ours", path, Path(), [])], {"ours": options})
    return binding.model_row()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["w.pth", "w.jit"])
def test_a_checkpoint_runs_as_under_pytorchs_autocast(tmp_path, name):
    path, batch = tmp_path / name, torch.tensor(frame(48, 64)).permute(2, 0, 1)[None].contiguous()
    if name == "w.pth":
        write_checkpoint(path, network := tiny_network("nafnet"))
    else:
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Conv2d(3, 3, 3, padding=1), torch.nn.Sigmoid())
        torch.jit.trace(network, batch).save(path)
    plain, same, reduced = (
        row_of(path),
        row_of(path, precision="float32"),
        row_of(path, precision="bfloat16"),
    )
    assert plain == same
    assert identity(plain) == plain["digest"] != identity(reduced)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        expected = network(batch)[0].float().permute(1, 2, 0).clip(0, 1).numpy()
    full, found = (
        restored(model_source(row), frame(48, 64), "cpu").pixels / 65535 for row in (plain, reduced)
    )
    np.testing.assert_allclose(found, expected, atol=2e-5)
    assert np.abs(full - expected).max() > 1e-4


def test_a_modules_precision_is_part_of_its_identity_and_is_shown(small):
    torch.manual_seed(0)
    module = torch.nn.Conv2d(3, 3, 1, bias=False)
    module.weight.data = torch.eye(3)[..., None, None] * 0.9

    def run(**options):
        request = {"study": "quick.toml", "data": {"a": "a"}, "methods": {"ours": module}}
        done = dbcli.run(warehouse="w", workers=0, method_options={"ours": options}, **request)
        return done.computed > 0, query("w", "from supplied_methods")[0]["precision"]

    assert run() == (True, "float32")
    with torch.autocast("cpu", torch.bfloat16):  # The caller's own setting has no say.
        assert run(precision="float32") == (False, "float32")
    assert run(precision="bfloat16") == (True, "bfloat16")


def test_a_precision_that_would_not_be_used_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "w.pth").touch()
    with pytest.raises(dbcli.UserError, match="no precision 'half'; choose one of float32, tf32"):
        row_of(path, precision="half")
    with pytest.raises(dbcli.UserError, match="cannot run in tf32 on cpu"):
        as_model("ours", torch.nn.Identity(), {"precision": "tf32"})
    with pytest.raises(dbcli.UserError, match="cannot be called with an image and its options"):
        as_model("ours", lambda image: image, {"precision": "float16"})
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (7 + device.index, 5))
    require_precision("ours", "tf32", torch.device("cuda:1"))
    with pytest.raises(dbcli.UserError, match="cannot run in tf32 on cuda:0"):
        require_precision("ours", "tf32", torch.device("cuda:0"))


@pytest.mark.parametrize("precision", ["float32", "tf32"])
def test_tf32_follows_the_method_whichever_switches_the_caller_has_set(precision):
    cudnn, matmul, cpu = torch.backends.cudnn, torch.backends.cuda.matmul, torch.device("cpu")
    if not hasattr(cudnn, "conv"):
        pytest.skip("this PyTorch has only the old switches")
    with arithmetic("float32", cpu):  # Puts back what this test sets.
        matmul.fp32_precision, cudnn.conv.fp32_precision = "tf32", "tf32"
        with arithmetic(precision, cpu):
            assert cudnn.allow_tf32 == matmul.allow_tf32 == (precision == "tf32")
        assert (matmul.fp32_precision, cudnn.conv.fp32_precision) == ("tf32", "tf32")
    assert (cudnn.allow_tf32, matmul.allow_tf32, cudnn.deterministic) == (True, False, False)


def test_the_callers_global_switch_neither_reaches_a_method_nor_sticks_afterwards():
    backends = torch.backends
    if not hasattr(backends, "fp32_precision"):
        pytest.skip("PyTorch 2.9 added that switch")
    operations = backends.cuda.matmul, backends.mkldnn.conv
    before = [each.fp32_precision for each in operations]
    with backends.flags(fp32_precision="tf32"), arithmetic("float32", torch.device("cpu")):
        assert [each.fp32_precision for each in operations] == ["ieee"] * 2
    assert [each.fp32_precision for each in operations] == before
