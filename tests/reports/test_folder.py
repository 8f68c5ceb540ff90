"""The report never replaces or deletes a file that is the user's."""

import hashlib
import json
from pathlib import Path

import pytest

from dbcli.errors import UserError
from dbcli.reports.folder import MANIFEST, refuse_unusable, write_files

FIRST = {"index.html": b"1", "tables/a.csv": b"1", "tables/b.csv": b"1"}
SECOND = {"index.html": b"2", "tables/a.csv": b"2", "figures/c.svg": b"2"}


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_our_stale_files_go_and_other_files_stay(tmp_path):
    write_files(tmp_path, FIRST)
    (tmp_path / "tables" / "mine.csv").write_bytes(b"mine")
    write_files(tmp_path, SECOND)
    assert held(tmp_path) == SECOND | {"tables/mine.csv": b"mine"}


@pytest.mark.parametrize("earlier", [{}, FIRST], ids=["foreign", "edited"])
def test_nothing_is_written_where_a_file_of_the_users_is_in_the_way(tmp_path, earlier):
    write_files(tmp_path, earlier)
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(UserError, match=r"index\.html"):
        write_files(tmp_path, SECOND)
    assert held(tmp_path) == earlier | {"index.html": b"mine"}


def test_an_edited_file_is_not_removed_as_stale(tmp_path):
    write_files(tmp_path, FIRST)
    (tmp_path / "tables" / "b.csv").write_bytes(b"mine")
    write_files(tmp_path, SECOND)
    assert held(tmp_path) == SECOND | {"tables/b.csv": b"mine"}


def test_the_users_copy_of_one_of_our_files_does_not_become_ours(tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "b.csv").write_bytes(FIRST["tables/b.csv"])
    write_files(tmp_path, FIRST)
    write_files(tmp_path, SECOND)
    assert "tables/b.csv" in held(tmp_path)


def test_a_link_is_the_users(tmp_path):
    write_files(tmp_path / "out", FIRST)
    page = tmp_path / "out" / "index.html"
    page.rename(tmp_path / "kept.html")
    try:
        page.symlink_to(tmp_path / "kept.html")
    except OSError:
        pytest.skip("this account cannot make links")
    with pytest.raises(UserError):
        write_files(tmp_path / "out", SECOND)
    assert page.read_bytes() == b"1"


def test_the_list_of_files_cannot_name_one_outside_the_report(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "mine").write_bytes(b"mine")
    listed = {"written_by_dbcli": {"../mine": [hashlib.sha256(b"mine").hexdigest()]}}
    (tmp_path / "out" / MANIFEST).write_text(json.dumps(listed))
    write_files(tmp_path / "out", FIRST)
    assert (tmp_path / "mine").exists()


def test_a_foreign_list_is_refused(tmp_path):
    (tmp_path / MANIFEST).write_text("[]")
    with pytest.raises(UserError, match="not dbcli's list"):
        refuse_unusable(tmp_path)


@pytest.mark.parametrize("steps", range(5))
def test_a_run_that_is_cut_short_is_completed_by_the_next(tmp_path, monkeypatch, steps):
    write_files(tmp_path, FIRST)
    real, allowed = Path.replace, iter(range(steps))

    def replace(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return real(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        with pytest.raises(KeyboardInterrupt):
            write_files(tmp_path, SECOND)
    write_files(tmp_path, FIRST)
    assert held(tmp_path) == FIRST
