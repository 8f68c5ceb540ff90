import sys

import numpy as np
import pytest

from dbcli.compute.methods.models import out_of_memory
from tests.compute.methods.plugins import frame, restored, source_of


def write(folder, files):
    for name, code in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code, encoding="utf-8")


def function(folder, body):
    write(folder, {"m.py": f"import sys, time\nimport numpy as np\ndef f(x):\n    {body}\n"})
    return source_of("m.py:f", folder)


@pytest.mark.parametrize(
    "body",
    [
        "return x",
        "return x.astype(float)",
        "return np.rint(x * 255).astype('u1')",
        "y = x.copy(); x[:] = 0; print('chatter'); return y",
    ],
)
def test_an_identity_keeps_every_level(tmp_path, body, capsys):
    output = restored(function(tmp_path, body))
    assert np.array_equal(output.pixels / np.float32(65535), frame())
    assert output.overshoot == 0
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return x[1:]", "the shape (42, 61, 3)"),
        ("return x.transpose(2, 0, 1)", "the shape (3, 43, 61)"),
        ("pass", "the shape ()"),
        ("x[0, 0] = np.nan; return x", "NaN"),
        ("return x * 255", "0-255 scale"),
        ("return x * 2 - 1", "scale of -1 to 1"),
        ("return x.round().astype('u1')", "uint8 values no larger than 1"),
        ("return (x * 255).astype('i8')", "int64 values"),
        ("raise MemoryError", "never tiled"),
        ("raise RuntimeError('CUDA out of memory. Tried to allocate 2 GiB')", "never tiled"),
        ("return 1 / 0", "ZeroDivisionError"),
        ("sys.exit(3)", "SystemExit"),
    ],
)
def test_a_bad_output_names_its_cause_and_frame(tmp_path, body, cause):
    message = restored(function(tmp_path, body))
    assert cause in message
    assert "set/g/0" in message


def test_each_librarys_words_for_no_memory_are_known():
    texts = ["can't allocate memory", "not enough memory", "bad allocation", "E_OUTOFMEMORY"]
    assert all(out_of_memory(RuntimeError(text)) for text in texts)
    assert not out_of_memory(RuntimeError("illegal memory access"))


def test_a_dark_frame_on_the_wrong_scale_is_caught(tmp_path):
    assert "0-255" in restored(function(tmp_path, "return x * 255"), frame() / 50)


def test_overshoot_is_recorded_and_clipped(tmp_path):
    output = restored(function(tmp_path, "x[0, 0] = 3.5, -1, 0; return x"))
    assert output.overshoot == 2.5
    assert output.pixels[0, 0].tolist() == [65535, 0, 0]


def test_a_slow_first_call_is_not_the_frames_time(tmp_path, monkeypatch):
    ticks = iter([0, 5, 10, 10.2, 20, 20.3])
    clock = type("Clock", (), {"perf_counter": lambda: next(ticks)})
    monkeypatch.setattr("dbcli.compute.methods.models.restoration.time", clock)
    source = function(tmp_path, "return x")
    assert [restored(source).restore_ms for _ in range(2)] == pytest.approx([200, 300])


@pytest.mark.parametrize(
    ("spec", "main", "helper", "code"),
    [
        ("run.py:f", "run.py", "net.py", "import net\ndef f(x): return x * 0 + net.LEVEL"),
        ("run:f", "run.py", "net.py", "def f(x):\n import net\n return x * 0 + net.LEVEL"),
        ("p.run:f", "p/run.py", "p/net.py", "from .net import LEVEL\nf = lambda x: x * 0 + LEVEL"),
        (
            "run.py:f",
            "run.py",
            "lib/net/__init__.py",
            "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).parent / 'lib'))\n"
            "import net\ndef f(x): return x * 0 + net.LEVEL",
        ),
    ],
)
def test_methods_with_the_same_module_names_stay_apart(tmp_path, spec, main, helper, code):
    path = sys.path.copy()
    for level in (0, 1):
        write(tmp_path / f"m{level}", {main: code, helper: f"LEVEL = {level}", "numpy/notes": ""})
    sources = [source_of(spec, tmp_path / f"m{level}") for level in (0, 1)]
    assert [restored(source).pixels.max() for source in sources * 2] == [0, 65535] * 2
    assert sources[0].companions == (tmp_path / "m0" / helper,)

    write(tmp_path / "m0", {helper: "LEVEL = 1"})
    assert restored(source_of(spec, tmp_path / "m0")).pixels.max() == 65535
    assert sys.path == path
    assert sys.modules["numpy"] is np
    assert not {"net", "run", "p"} & sys.modules.keys()


def test_weights_behind_options_or_an_onnx_file_are_covered(tmp_path):
    covered = {
        "net.onnx": "",
        "net.onnx.data": "",
        "options/test.yml": "path:\r\n  pretrain: 'runs/my best.pth' # Not\r\n# old: old.pth\r\n",
        "runs/my best.pth": "",
    }
    write(tmp_path, covered | {"old.pth": "", "log.txt": ""})
    source = function(tmp_path, "return 'options/test.yml', 'net.onnx', 'log.txt', 'x' * 999")
    assert source.companions == tuple(tmp_path / name for name in covered)


def test_the_same_file_elsewhere_is_another_method(tmp_path):
    first, second = (function(tmp_path / name, "return x") for name in "ab")
    assert first.digest == second.digest
    assert first.identity != second.identity


def test_an_installed_function(tmp_path):
    source = source_of("skimage.util.dtype:img_as_float32", tmp_path)
    assert all("skimage" in file.parts for file in source.companions)
    assert np.array_equal(restored(source).pixels / np.float32(65535), frame())


def test_code_that_changed_since_it_was_registered_is_not_run(tmp_path):
    source = function(tmp_path, "return x")
    function(tmp_path, "return x * 0")
    assert "name it again with --method" in restored(source)
