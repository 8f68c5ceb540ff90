"""The optional packages that learned models and LPIPS need."""

from importlib.util import find_spec
from pathlib import Path

from dbcli.errors import UserError
from dbcli.messages import how_to_install


def lacks(*packages: str) -> bool:
    """Whether any package is missing. It imports none, since importing torch takes seconds."""
    return not all(map(find_spec, packages))


def require(path: Path, *packages: str) -> None:
    if lacks(*packages):
        raise UserError(f"{path} needs the `learned` extra; {how_to_install('learned')}.")
