"""Numba's decorator, put off until the first call. Importing Numba takes longer than most runs
that have nothing to compute.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any


def njit(**options: Any) -> Callable[[Callable], Any]:
    return partial(_Compiled, options)


class _Compiled:
    """Stands for Numba's dispatcher, also where compiled code calls it."""

    def __init__(self, options: dict[str, Any], function: Callable):
        self._options, self._function = options, function

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dispatcher, name)

    @cached_property
    def _dispatcher(self) -> Any:
        """Without a folder to keep compiled code in, each process compiles for itself."""
        import numba

        try:
            return numba.njit(**self._options)(self._function)
        except RuntimeError:
            return numba.njit(**self._options | {"cache": False})(self._function)
