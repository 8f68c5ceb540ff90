import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbcli import textfiles
from dbcli.errors import UserError
from dbcli.textfiles import read_csv

COLUMNS = ("frame", "group")
cells = st.text('ab1 ,;"é日=', min_size=1).map(str.strip).filter(bool)


def read(folder, content):
    (path := folder / "rows.csv").write_bytes(content)
    return read_csv(path, COLUMNS)


@given(
    st.lists(st.tuples(cells, cells), max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n"]),
    st.sampled_from(["", "\ufeff", "My groups\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_rows_come_back_however_they_were_saved(tmp_path_factory, rows, gap, end, start, quoting):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=gap, lineterminator=end, quoting=quoting)
    writer.writerows([("Frame", "Group "), *rows])
    found = read(tmp_path_factory.getbasetemp(), (start + out.getvalue().rstrip()).encode())
    assert [(row["frame"], row["group"]) for row in found] == rows


@given(
    st.sampled_from([b"", b"frame,group\n"]), st.binary() | st.text('a,;"\n\r\0 ').map(str.encode)
)
def test_any_file_gives_rows_or_our_own_error(tmp_path_factory, header, content):
    try:
        rows = read(tmp_path_factory.getbasetemp(), header + content)
        outcome = all(row["frame"] and row["group"] for row in rows)
    except UserError as error:
        outcome = "rows.csv" in str(error)
    assert outcome


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"frame,group\n1,Paris, Texas\n", "line 2, does not fit the header"),
        (b'frame,group\n1,"a\n2,b\n', "does not fit the header"),
        (b"frame,group\n1,\n", "line 2, has no group"),
        (b"frame,group,group\n1,a,b\n", "two columns named group"),
        (b"1,a\n", "needs a header line with the columns frame, group"),
        ("frame,group\n1,é".encode("cp1252"), "is not UTF-8 text"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(content, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content)


def test_the_size_limit_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(textfiles, "MAX_TEXT_BYTES", 5)
    with pytest.raises(UserError, match="larger than the limit"):
        read(tmp_path, b"frame,group\n")
