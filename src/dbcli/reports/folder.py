"""Writing a report's files into a folder that may hold anything else.

A list beside the page gives the digests of the files that we wrote. A file is ours only while it
matches its digest there, so one that the user has made or edited is never replaced or deleted.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from dbcli.atomic import replacing
from dbcli.errors import UserError
from dbcli.messages import listing

MANIFEST = ".dbcli-report.json"
PAGE = "index.html"
_FOLDERS = ("tables", "figures")
#: The figures that show the user's images, and what an interrupted report may leave of one.
_PICTURES = ("frames_*", "matches-*", "figure_06-*", "broken-*", "stretches-*", ".*.tmp")
_OUR_NAMES = re.compile(r"index\.html|(tables|figures)/[a-z0-9_-]+\.[a-z]+")


def refuse_unusable(out: Path) -> None:
    """Raises for a folder that cannot be written to, before any time goes into the report."""
    for folder in (out, *(out / name for name in _FOLDERS)):
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file; give --out a new or empty folder.")
    _read_manifest(out)


def refuse_foreign_pictures(out: Path) -> None:
    """An earlier report's pictures are removed, unless they were edited or their list is lost."""
    listed = _read_manifest(out)
    paths = (path for pattern in _PICTURES for path in (out / "figures").glob(pattern))
    names = (path.relative_to(out).as_posix() for path in paths)
    if left := [name for name in names if _digest(out / name) not in listed.get(name, ())]:
        raise UserError(
            f"{out} holds pictures that dbcli may not remove, since it did not write them as they "
            f"are ({listing(left, 5)}); move them away, or give --out another folder."
        )


def write_files(out: Path, files: Mapping[str, bytes]) -> None:
    """Write all of `files` or, where one would replace the user's, none."""
    listed = _read_manifest(out)
    wanted = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    on_disk = {name: _digest(out / name) for name in {*listed, *wanted}}
    ours = {name: on_disk[name] for name in listed if on_disk[name] in listed[name]}
    changed = [name for name in wanted if on_disk[name] != wanted[name]]
    if theirs := [name for name in changed if on_disk[name] and name not in ours]:
        raise UserError(
            f"{out} holds files that dbcli did not write, or that were edited since "
            f"({listing(theirs, 5)}); move them away, or give --out another folder."
        )
    final = {name: [wanted[name]] for name in wanted if name in ours or name in changed}
    # Both the old and the new content are listed first, so a run that is cut short loses no file.
    _write_manifest(out, final | {n: [d, *final.get(n, ())] for n, d in ours.items()})
    for name in sorted(changed, key=lambda name: name == PAGE):
        replace_file(out / name, files[name])
    for name in ours.keys() - wanted.keys():
        (out / name).unlink()
    _write_manifest(out, final)


def _digest(path: Path) -> str:
    """Empty where there is nothing. A link or a folder matches no content."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        return "not a file"
    if not path.exists():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(out: Path) -> dict[str, list[str]]:
    path = out / MANIFEST
    if not path.exists():
        return {}
    try:
        listed = json.loads(path.read_bytes())["written_by_dbcli"]
        return {
            name: list(digests) for name, digests in listed.items() if _OUR_NAMES.fullmatch(name)
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is not dbcli's list of files; give --out a new folder.") from None


def _write_manifest(out: Path, digests: Mapping[str, list[str]]) -> None:
    text = json.dumps({"written_by_dbcli": digests}, indent=1, sort_keys=True)
    replace_file(out / MANIFEST, text.encode())


def replace_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as staged:
        staged.write_bytes(content)
