import numpy as np
import pytest

from dbcli import UserError
from tests.compute.methods.plugins import (
    frame,
    restored,
    source_of,
    tiny_network,
    write_checkpoint,
    write_graph,
)

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")


@pytest.mark.filterwarnings("ignore")
def test_an_export_agrees_with_its_pytorch_model(tmp_path):
    torch, network = pytest.importorskip("torch"), tiny_network("nafnet")
    options = {"input_names": ["x"], "dynamic_axes": {"x": {2: "h", 3: "w"}}, "dynamo": False}
    torch.onnx.export(network, (torch.rand(1, 3, 40, 40),), tmp_path / "w.onnx", **options)
    sources = map(source_of, [tmp_path / "w.onnx", write_checkpoint(tmp_path / "w.pth", network)])
    exported, original = (restored(source, device="cpu").pixels / 65535 for source in sources)
    np.testing.assert_allclose(exported, original, atol=1e-4)
    assert np.abs(original - frame()).max() > 0.01


@pytest.mark.parametrize(
    "given", ["float[1,3,H,W]", "float[N,H,W,3]", "uint8[1,H,W,3]", "float[1,3,64,64]"]
)
def test_layouts_and_types(tmp_path, given):
    output = restored(write_graph(tmp_path / "m.onnx", given=given))
    assert np.array_equal(output.pixels / np.float32(65535), frame())


@pytest.mark.parametrize("ending", ["y = Identity(b)", "z = Sub(x, x) y = Add(b, z)"])
def test_a_frame_is_reflected_to_the_least_size_that_the_graph_takes(tmp_path, ending):
    """Means over blocks of 8. Other sizes come back smaller, or fail at the skip connection."""
    body = f"""
        a = AveragePool<kernel_shape=[8, 8], strides=[8, 8]>(x)
        s = Constant<value = float[4] {{1, 1, 8, 8}}>()
        b = Resize<mode="nearest">(a, , s) {ending}
    """
    source = write_graph(tmp_path / "m.onnx", body)
    for height, width in [(46, 62), (43, 61), (48, 64)]:
        image = frame(height, width)
        padded = np.pad(image, ((0, 48 - height), (0, 64 - width), (0, 0)), mode="reflect")
        means = padded.reshape(6, 8, 8, 8, 3).mean((1, 3)).repeat(8, 0).repeat(8, 1)
        found = restored(source, image).pixels / 65535
        np.testing.assert_allclose(found, means[:height, :width], atol=2e-5)


def test_external_weights_are_part_of_the_identity(tmp_path):
    path, data = tmp_path / "m.onnx", tmp_path / "m.onnx.data"
    write_graph(path, "y = Mul(x, gain)")
    model = onnx.load(path)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(1, "f4"), "gain"))
    onnx.save(model, path, save_as_external_data=True, location=data.name, size_threshold=0)
    first = source_of(path)
    data.write_bytes(bytes(4))
    assert "has changed" in restored(first)
    assert source_of(path).digest != first.digest
    assert not restored(source_of(path)).pixels.any()
    data.unlink()
    with pytest.raises(UserError, match=r"m\.onnx\.data, which is missing"):
        source_of(path)


def test_what_cannot_be_run_is_named(tmp_path):
    path = tmp_path / "m.onnx"
    assert "never tiled" in restored(write_graph(path, given="float[1,3,32,32]"))
    assert "one output" in restored(write_graph(path, "y = Abs(x) z = Neg(x)", outputs="yz"))
    assert "the shape" in restored(write_graph(path, "y = Concat<axis=1>(x, x, x)"))
    assert "device 'tpu'" in restored(write_graph(path), device="tpu")
    path.write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(UserError, match="no ONNX file"):
        source_of(path)


@pytest.mark.parametrize(("name", "prefix"), [("dml", "Dml"), ("cuda", "CUDA")])
def test_a_gpu_is_preferred_and_never_claimed_in_vain(tmp_path, monkeypatch, capsys, name, prefix):
    """The runtime is a mock that offers a GPU, and then falls back to the CPU."""
    provider, asked = f"{prefix}ExecutionProvider", []
    session = onnxruntime.InferenceSession

    def on_cpu(path, options, providers):
        asked.extend(providers)
        return session(path, options, ["CPUExecutionProvider"])

    available = ["CPUExecutionProvider", provider]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: available)
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_cpu)
    preloaded = []
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: preloaded.append(len(asked)))
    source = write_graph(tmp_path / "m.onnx")
    assert restored(source).device == "cpu"
    assert "runs on the CPU" in capsys.readouterr().err
    assert preloaded == {"cuda": [0], "dml": []}[name]
    assert "cannot use the device" in restored(source, device=f"{name}:1")
    assert [(each, own["device_id"]) for each, own in asked] == [(provider, 0), (provider, 1)]
    assert asked[0][1].get("use_tf32") == {"cuda": 0, "dml": None}[name]


def test_a_slow_first_call_is_not_the_frames_time(tmp_path, monkeypatch):
    ticks = iter([0, 5, 10, 10.2])
    clock = type("Clock", (), {"perf_counter": lambda: next(ticks)})
    monkeypatch.setattr("dbcli.compute.methods.models.loaded.time", clock)
    assert restored(write_graph(tmp_path / "m.onnx")).restore_ms == pytest.approx(200)
