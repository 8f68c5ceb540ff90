"""The instructions that Numba compiles for."""

from numba.core import codegen, config


def compiles_for(feature: str) -> bool:
    """Numba keys its cache by the same list, so cached code and its callers always agree."""
    chosen = config.CPU_FEATURES  # type: ignore[attr-defined]
    return f"+{feature}" in (codegen.get_host_cpu_features() if chosen is None else chosen).split(
        ","
    )
