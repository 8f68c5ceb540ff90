"""What the COMMAND of `--tracker LABEL=COMMAND` means."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from dbcli.compute.trackers.command import LABELS, PATHS, PLACEHOLDERS, placeholders
from dbcli.compute.usercode.named_files import SCRIPTS, option_and_value, used_by_command
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.filedigests import file_digest, stamped
from dbcli.messages import suggestion
from dbcli.warehouse.reader import Row

#: A line to split, or its arguments.
CommandSpec = str | Sequence[str | Path]

_SHELL = re.compile(r"&&?|\|\|?|;|\d?[<>].*")
#: What looks like a placeholder. A shell's `${name}` does not.
_IN_BRACES = re.compile(r"(?<![$%{])\{([A-Za-z_]+)\}")


def command_row(label: str, spec: CommandSpec, folder: Path, written: Collection[str] = ()) -> Row:
    """The row of `trackers`. Relative paths start from `folder`, and are made absolute.

    `written` are the files that commands have made, which are no part of their identity.
    """
    words = command_words(label, spec)
    program = _program(label, words[0], folder)
    if program.suffix.lower() in (".bat", ".cmd") and placeholders(words) & {*LABELS} - {"run"}:
        raise UserError(
            f"Windows runs {program.name} through a shell, which would read names as commands; "
            "give it only {sequence}, {trajectory}, {metrics} and {run}."
        )
    parts = [("", program), *(_with_path(word, folder, written) for word in words[1:])]
    for text, path in parts[1:2]:  # An interpreter's script.
        if not path and text.endswith(SCRIPTS):
            raise UserError(f"'{text}', the script of the tracker {label}, was not found.")
    files = {path: file_digest(path) for _, path in parts if path and path.is_file()}
    # A file stands for its content, so a project can be moved.
    identity = digest([(text, path and files.get(path, str(path))) for text, path in parts])
    arguments = [f"{text}{path or ''}" for text, path in parts]
    used = used_by_command(arguments, folder) - files.keys() - set(map(Path, written))
    if further := {path: file_digest(path) for path in used}:
        identity, files = digest(identity, sorted(further.values())), files | further
    details = {
        "arguments": arguments,
        "folder": str(folder),
        "files": stamped({str(path): checksum for path, checksum in files.items()}),
    }
    source = spec if isinstance(spec, str) else shlex.join(words)
    return {"kind": "command", "source": source, "digest": identity, "details": json.dumps(details)}


def command_words(label: str, spec: CommandSpec) -> list[str]:
    """Its arguments, once their placeholders are found to be right."""
    words = _split(label, spec) if isinstance(spec, str) else list(map(str, spec))
    for name in (name for name in PATHS if name not in placeholders(words)):
        raise UserError(
            f"The command of the tracker {label} lacks {{{name}}}; it must read the folder "
            "{sequence} and write the file {trajectory}."
        )
    for name in sorted({*_IN_BRACES.findall(" ".join(words))} - {*PLACEHOLDERS}):
        raise UserError(
            f"The command of the tracker {label} has the unknown placeholder {{{name}}}; "
            + suggestion(name, PLACEHOLDERS)
        )
    return words


def _split(label: str, line: str) -> list[str]:
    """At spaces outside quotes. A backslash is an ordinary character, as Windows paths need."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        words = list(lexer)
    except ValueError:
        raise UserError(f"The command of the tracker {label} has an unclosed quote.") from None
    for word in filter(_SHELL.fullmatch, words):
        raise UserError(
            f"The command of the tracker {label} is run without a shell, so '{word}' would do "
            "nothing; put the steps in a script."
        )
    return words


def _program(label: str, word: str, folder: Path) -> Path:
    """Links are not followed: a virtual environment's Python is one."""
    here = (folder / Path(word).expanduser()).absolute()
    on_path = None if _has_folder(word) else shutil.which(word)
    if executable := on_path or shutil.which(str(here)):
        return Path(executable).absolute()
    fault = "is not executable; name its interpreter first" if here.is_file() else "was not found"
    raise UserError(f"'{word}', the program of the tracker {label}, {fault}.")


def _with_path(word: str, folder: Path, written: Collection[str]) -> tuple[str, Path | None]:
    """An argument as text, and the file or folder that follows that text.

    A bare word such as `mono` is never a path, whatever the folder holds.
    """
    prefix, rest = option_and_value(word)
    is_output = rest in written or rest.endswith(".log")
    if is_output or placeholders([rest]) or not (_has_folder(rest) or "." in rest):
        return word, None
    path = (folder / os.path.expanduser(rest)).absolute()  # noqa: PTH111
    # Unlike those of `Path`, these calls take any text.
    if os.path.isfile(path):  # noqa: PTH113
        return prefix, path
    if os.path.isdir(path) and not Path(rest).anchor:  # noqa: PTH112
        return prefix, path
    return word, None


def _has_folder(word: str) -> bool:
    return "/" in word or os.sep in word
