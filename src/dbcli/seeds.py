"""Seeds that depend on names alone, never on paths, layouts or the order of work."""

import hashlib


def stable_seed(seed: int, name: str) -> int:
    """The first 8 bytes, little-endian, of SHA-256 of `"{seed}:{name}"` (sections 3.3 and 3.5)."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{name}".encode()).digest()[:8], "little")
