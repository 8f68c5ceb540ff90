"""Overlapping 2×2 tiles for the local branch (section 3.4)."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from dbcli.arrays import Array, Image


def tile_windows(shape: Sequence[int], overlap_px: int) -> list[tuple[slice, slice]]:
    """The four tiles, row by row."""
    rows, columns = ([span for span, _ in _halves(side, overlap_px)] for side in shape[:2])
    return list(product(rows, columns))


def blend_tiles(tiles: Sequence[Image], shape: Sequence[int], overlap_px: int) -> Image:
    """Join tiles with linear ramps that sum to one, so that no seam shows."""
    out = np.zeros(shape, np.float32)
    halves = product(_halves(shape[0], overlap_px), _halves(shape[1], overlap_px))
    for tile, ((rows, down), (columns, across)) in zip(tiles, halves, strict=True):
        weight = np.outer(down, across)
        out[rows, columns] += tile * (weight if tile.ndim == 2 else weight[..., None])
    return np.clip(out, 0, 1, out=out)


def _halves(side: int, overlap_px: int) -> list[tuple[slice, Array]]:
    overlap = min(overlap_px, side // 2)
    start = (side - overlap) // 2
    rising = np.clip((np.arange(side, dtype=np.float32) - start + 0.5) / overlap, 0, 1)
    first, second = slice(0, start + overlap), slice(start, side)
    return [(first, 1 - rising[first]), (second, rising[second])]
