"""Numba's decorator, for installs where it finds no folder to keep compiled code in."""

from collections.abc import Callable
from typing import Any

import numba


def njit(**options: Any) -> Callable[[Callable], Any]:
    """Without such a folder, each process compiles for itself."""

    def decorate(function: Callable) -> Any:
        try:
            return numba.njit(**options)(function)
        except RuntimeError:
            return numba.njit(**options | {"cache": False})(function)

    return decorate
