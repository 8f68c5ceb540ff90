"""Wording shared by progress lines and error messages."""

import difflib
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath

_WONDER_S = 1.5


def say(text: str) -> None:
    """Tell the user something. Standard output is kept for results."""
    print(text, file=sys.stderr, flush=True)


@contextmanager
def doing(text: str) -> Iterator[None]:
    """Says what is going on, once it has gone on for long enough to make a user wonder."""
    timer = threading.Timer(_WONDER_S, say, [f"{text}..."])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Iterable[object], most: int = 20, *, as_given: bool = False) -> str:
    """The first names in order, and how many more there are."""
    ordered = list(map(str, names)) if as_given else sorted(map(str, names))
    more = f" and {len(ordered) - most:,} more" if len(ordered) > most else ""
    return ", ".join(ordered[:most]) + more


def telling_names(files: Sequence[PurePath]) -> list[str]:
    """Each file's name, with as few of its folders as tell it from the others."""

    def name(file: PurePath) -> str:
        length = 2 if file.stem == "__init__" else 1
        while any(
            other != file and other.parts[-length:] == file.parts[-length:] for other in files
        ):
            length += 1
        return "/".join(file.parts[-length:])

    return list(map(name, files))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message, which suggests what to type in place of an unknown name."""
    choices = list(known)
    close = difflib.get_close_matches(word, choices, n=1)
    if close:
        return f"did you mean '{close[0]}'?"
    return f"choose from {listing(choices)}." if choices else "there is none yet."


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def how_to_install(extra: str) -> str:
    return f'in the checkout, run pip install ".[{extra}]"'
