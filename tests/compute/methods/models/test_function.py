"""What a function may return. `test_identity.py` has how one is loaded and known."""

import numpy as np
import pytest

from dbcli.compute.methods.models import out_of_memory
from tests.compute.methods.plugins import frame, restored


def function(body):
    names = {}
    exec(f"import sys\nimport numpy as np\ndef f(x):\n    {body}\n", names)
    return names["f"]


@pytest.mark.parametrize(
    "body",
    [
        "return x",
        "return x.astype(float)",
        "return np.rint(x * 255).astype('u1')",
        "y = x.copy(); x[:] = 0; print('chatter'); return y",
    ],
)
def test_an_identity_keeps_every_level(body, capsys):
    output = restored(function(body))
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
def test_a_bad_output_names_its_cause_and_frame(body, cause):
    message = restored(function(body))
    assert cause in message
    assert "set/g/0" in message


def test_each_librarys_words_for_no_memory_are_known():
    texts = ["can't allocate memory", "not enough memory", "bad allocation", "E_OUTOFMEMORY"]
    assert all(out_of_memory(RuntimeError(text)) for text in texts)
    assert not out_of_memory(RuntimeError("illegal memory access"))


def test_a_dark_frame_on_the_wrong_scale_is_caught():
    assert "0-255" in restored(function("return x * 255"), frame() / 50)


def test_overshoot_is_recorded_and_clipped():
    output = restored(function("x[0, 0] = 3.5, -1, 0; return x"))
    assert output.overshoot == 2.5
    assert output.pixels[0, 0].tolist() == [65535, 0, 0]
