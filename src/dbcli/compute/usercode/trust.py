"""Which code this user has named or allowed. A warehouse from someone else can name any.

The record lies outside every warehouse, as one empty file for each piece of code's signature.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dbcli.errors import UserError
from dbcli.messages import listing

#: Where the record cannot be written, as in a container without a home, it lasts for this process.
_UNWRITTEN: set[Path] = set()


class NotAllowedError(UserError):
    """Raised with the names of the code, as in `method ours`, and perhaps with the warehouse."""

    def __str__(self) -> str:
        names, *warehouse = self.args
        option = "".join(f' --warehouse "{root}"' for root in warehouse)
        return (
            "This needs code that the warehouse remembers and that you have not named or allowed "
            f"({listing(names, 6)}); to see it and allow it, run `dbcli trust{option}`."
        )


@contextmanager
def naming_the_warehouse(root: Path) -> Iterator[None]:
    """So that the command in a `NotAllowedError` can be typed as it stands."""
    try:
        yield
    except NotAllowedError as error:
        raise NotAllowedError(error.args[0], root) from None


def record_folder() -> Path:
    return Path(os.environ.get("DBCLI_TRUST_FOLDER") or Path.home() / ".dbcli" / "trusted")


def is_allowed(signature: str) -> bool:
    mark = record_folder() / signature
    return mark in _UNWRITTEN or os.path.isfile(mark)  # noqa: PTH113, since it raises no error.


def allow(signatures: Iterable[str]) -> bool:
    """Allows this code. Returns whether the permission could be saved for later runs."""
    marks = {record_folder() / signature for signature in signatures}
    try:
        for mark in marks:
            mark.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            mark.touch()
    except OSError:
        _UNWRITTEN.update(marks)
        return False
    return True
