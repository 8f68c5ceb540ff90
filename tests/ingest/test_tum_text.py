import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbcli.errors import UserError
from dbcli.ingest.tum_text import read_image_list, trajectory_text
from tests.ingest.recorded import read_trajectory

WORDS = ["0", "1", "1.5", "-0", "1e999", "nan", "1e9", "0 0 0 0 0 0 1", "rgb/a.png", "..", "C:"]
MARKS = [" ", " ", "\n", "\r\n", ",", "\t", ";", '"', "#", "\\", "/", "\0", "time qw"]
TEXTS = st.lists(st.sampled_from(WORDS + MARKS), max_size=30).map("".join)
LINES = st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=2).map(" ".join)).map(
    "\n".join
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("text") / "file.txt"


@settings(max_examples=400)
@given(content=st.binary() | (st.text() | TEXTS | LINES).map(str.encode))
@pytest.mark.parametrize("read", [read_image_list, read_trajectory])
def test_any_input_gives_a_result_or_our_own_error(file, read, content):
    file.write_bytes(content)
    try:
        times, entries = read(file)
    except UserError as error:
        message = str(error)
    else:
        assert len(times) == len(entries) > 0
        assert np.isfinite(times).all()
        assert (np.diff(times) > 0).all()
        return
    assert str(file) in message


@given(st.integers(0, 2**32))
def test_a_written_trajectory_is_read_back_with_every_digit(file, seed):
    rng = np.random.default_rng(seed)
    times, poses = 1.3e9 + np.cumsum(rng.uniform(0.01, 1, 5)), rng.uniform(0, 1, (5, 7))
    poses[:, 3:] /= np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
    file.write_text(trajectory_text(times, poses), encoding="utf-8")
    assert all(map(np.array_equal, read_trajectory(file), (times, poses)))


def test_file_names_keep_their_spaces_and_may_be_quoted(file):
    file.write_text('1 rgb/my frame.png\n2,"rgb\\é, 2.png"\n', encoding="utf-8")
    assert list(map(str, read_image_list(file)[1])) == ["rgb/my frame.png", "rgb/é, 2.png"]


@pytest.mark.parametrize("name", ["../a.png", "/a.png", "C:\\a.png", "rgb/../../a.png", "a\0.png"])
def test_a_listed_file_must_lie_within_the_sequence(file, name):
    file.write_text(f"1 {name}\n", encoding="utf-8")
    with pytest.raises(UserError, match=r"line 1, .* within the sequence's folder"):
        read_image_list(file)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1305031102175304000 0 0 0 0 0 0 1", "nanoseconds"),
        ("0 0 0 0 0 0 0 1\n33333333 0 0 0 0 0 0 1", "nanoseconds"),
        ("1 0 0 0 0 0 0 1\n2 0 0 0 0 0 1", "line 2, has 7 values"),
        ("1,5;0,1;0,1;0,1;0;0;0;1", "decimal points"),
        ("1 0 0 x 0 0 0 1", "text in place of a number"),
        ("1 0 0 nan 0 0 0 1", "only zeros or NaN"),
        ("1 0 0 0 0 0 0 2", "unit quaternion"),
        ("# only a comment", "is empty"),
    ],
)
def test_a_bad_trajectory_gets_a_message_that_names_the_cause(file, text, cause):
    file.write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=cause):
        read_trajectory(file)
