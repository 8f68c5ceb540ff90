"""Motion blur as a camera would record it: on every pixel, without steps, and summed as light.

The paper's rendering, in `exposure.py`, leaves pixels without depth sharp, has nine views however
fast the camera moves, and averages display values.
"""

import math

import numpy as np

from dbcli.arrays import Array
from dbcli.vision.compiling import njit
from dbcli.vision.geometry import Camera, to_matrices, to_rows

#: Enough for a blur that is longer than a frame is wide.
MOST_VIEWS = 1001
#: The depth of a frame that has none, at which only rotation blurs it.
FAR_M = 1e4

# A point of a view is one word: the leading bits of its depth as a float, a bit that marks it as
# made up, and three colours in linear light. So the least word is the nearest surface.
_BITS, _WHITE = 14, 2**14 - 1
_MADE_UP, _NOTHING = np.uint64(1 << 3 * _BITS), np.uint64(2**64 - 1)
_DEPTH_SHIFT, _DROPPED_BITS = np.uint64(3 * _BITS + 1), np.uint64(10)


def _to_linear(values: Array) -> Array:
    """sRGB's curve (IEC 61966-2-1), on the scale of 0 to 1."""
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


_LIGHT = np.rint(_to_linear(np.arange(256) / 255) * _WHITE).astype(np.uint64)
_LEVELS = np.searchsorted(
    _to_linear((np.arange(255) + 0.5) / 255) * _WHITE, np.arange(_WHITE + 1)
).astype(np.uint8)


def expose_densely(rgb8: Array, depth_m: Array, camera: Camera, path: Array, least: int) -> Array:
    """The frame as exposed along `path`, in uint8 RGB, from at least `least` views.

    `path` is (n, 4, 4), from the frame's camera coordinates to the camera's at even times from the
    exposure's start to its end. The frame itself is taken at the middle.
    """
    filled = fill_depth(depth_m)
    views = max(least, views_needed(filled, camera, path)) | 1
    return mean_of_views(rgb8, filled, camera, along(path, (np.arange(views) + 0.5) / views))


def fill_depth(depth_m: Array) -> Array:
    """float32 depth, in which a zero takes the value of the nearest measured pixel.

    Distance is counted along rows and columns. Of equally near pixels the farthest surface wins,
    since a depth camera's shadows fall on the background.
    """
    depth = np.ascontiguousarray(depth_m, np.float32)
    if not depth.any():
        return np.full_like(depth, FAR_M)
    return _spread(depth.view(np.uint32)).view(np.float32)


def views_needed(depth_m: Array, camera: Camera, path: Array) -> int:
    """The number of views with which no point moves by more than a pixel between two of them."""
    height, width = depth_m.shape
    grid = np.meshgrid(
        np.linspace(0, width - 1, 5), np.linspace(0, height - 1, 5), [depth_m.min(), depth_m.max()]
    )
    steps = 8 * (len(path) - 1)  # A point's speed changes within a step of the path.
    finer = along(path, np.linspace(0, 1, steps + 1))
    columns, rows, depth = (axis.ravel() for axis in grid)
    fastest = _steps_px(columns, rows, depth, camera, finer).max()
    return math.ceil(min(fastest * steps, MOST_VIEWS))


def blur_length_px(depth_m: Array, camera: Camera, path: Array) -> float:
    """The length of a pixel's trail along `path`: the median over every eighth row and column."""
    rows, columns = np.indices(depth_m.shape)[:, ::8, ::8].reshape(2, -1)
    steps = _steps_px(columns, rows, fill_depth(depth_m)[rows, columns], camera, path)
    return float(np.median(steps.sum(axis=0)))


def along(path: Array, shares: Array) -> Array:
    """The motions at these shares of a path, from 0 to 1. Its steps are short enough to blend."""
    rows = to_rows(path)
    rows[:, 3:] *= np.where(rows[:, 6:] < 0, -1, 1)
    knots = np.linspace(0, 1, len(path))
    return to_matrices(np.column_stack([np.interp(shares, knots, column) for column in rows.T]))


def mean_of_views(rgb8: Array, depth_m: Array, camera: Camera, motions: Array) -> Array:
    """The mean in linear light of the frame's views under `motions`, which are in order of time.

    Each pixel moves to the pixel nearest its projection, and the closest surface wins. Views are
    made from the middle outwards. A pixel that nothing reaches takes the farthest of itself and its
    four neighbours in the view before, and keeps that for as long as nothing reaches it. That
    extends the background behind an edge, and the picture at its border.
    """
    depth = np.ascontiguousarray(depth_m, np.float32)
    frame = _pack(np.ascontiguousarray(rgb8).reshape(-1, 3), depth.view(np.uint32).ravel(), _LIGHT)
    totals, middle = np.zeros((3, depth.size), np.uint32), len(motions) // 2
    projections = camera.matrix() @ motions[:, :3]
    projections[..., :3] = projections[..., :3] @ np.linalg.inv(camera.matrix())
    for side in (projections[middle:], projections[:middle][::-1]):
        _add_views(totals, frame, depth, np.ascontiguousarray(side, np.float32))
    return _to_levels(totals, len(motions), _LEVELS).reshape(rgb8.shape)


def _steps_px(columns: Array, rows: Array, depth: Array, camera: Camera, path: Array) -> Array:
    """How far each of these points moves in the picture at each step of the path."""
    fx, fy, cx, cy = camera
    points = np.stack([(columns - cx) / fx * depth, (rows - cy) / fy * depth, depth])
    x, y, z = np.moveaxis(path[:, :3, :3] @ points + path[:, :3, 3:], 1, 0)
    z = np.maximum(z, 1e-6)
    return np.hypot(np.diff(fx * x / z, axis=0), np.diff(fy * y / z, axis=0))


@njit(cache=True, nogil=True)
def _spread(depth_bits: Array) -> Array:
    """Fills holes in two sweeps. A word is a distance and an inverted depth, and the least wins."""
    height, width = depth_bits.shape
    step, low = 1 << 32, (1 << 32) - 1
    best = np.full((height + 2, width + 2), 1 << 62, np.int64)
    for row in range(height):
        for i in range(width):
            near = min(best[row, i + 1], best[row + 1, i]) + step
            best[row + 1, i + 1] = (
                low - np.int64(depth_bits[row, i]) if depth_bits[row, i] else near
            )
    filled = np.empty_like(depth_bits)
    for row in range(height, 0, -1):
        for i in range(width, 0, -1):
            best[row, i] = min(best[row, i], min(best[row + 1, i], best[row, i + 1]) + step)
            filled[row - 1, i - 1] = low - (best[row, i] & low)
    return filled


@njit(cache=True, nogil=True)
def _pack(rgb8: Array, depth_bits: Array, light: Array) -> Array:
    words = np.empty(len(rgb8), np.uint64)
    for pixel in range(len(rgb8)):
        word = np.uint64(depth_bits[pixel]) >> _DROPPED_BITS << _DEPTH_SHIFT
        for channel in range(3):
            word |= light[rgb8[pixel, channel]] << np.uint64(_BITS * channel)
        words[pixel] = word
    return words


@njit(cache=True, nogil=True, error_model="numpy")
def _add_views(totals: Array, frame: Array, depth: Array, projections: Array) -> None:
    """A projection takes (column, row, 1) times the depth, and a 1, to the same in the view."""
    height, width = depth.shape
    size = height * width
    # The slot after the last pixel takes whatever lands outside the view.
    view, before = np.empty(size + 1, np.uint64), np.empty(size + 1, np.uint64)
    before[:size] = frame
    targets, words = np.empty(width, np.uint32), np.empty(width, np.uint64)
    for projection in projections:
        view[:] = _NOTHING
        for row in range(height):
            _project(targets, words, frame[row * width :], depth[row], row, height, projection)
            for i in range(width):
                view[targets[i]] = min(view[targets[i]], words[i])
        for row in range(height):
            start = row * width
            line = view[start : start + width]
            for i in range(width):
                if line[i] == _NOTHING:
                    line[i] = _made_up(before, row, i, height, width)
            for channel in range(3):
                total, shift = totals[channel, start:], np.uint64(_BITS * channel)
                for i in range(width):
                    total[i] += np.uint32(line[i] >> shift & np.uint64(_WHITE))
        view, before = before, view


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _project(
    targets: Array, words: Array, row_words: Array, depths: Array, row: int, height: int, p: Array
) -> None:
    width, y = len(depths), np.float32(row)
    ax, ay, az, tx, ty, tz = p[0, 0], p[1, 0], p[2, 0], p[0, 3], p[1, 3], p[2, 3]
    bx, by, bz = p[0, 1] * y + p[0, 2], p[1, 1] * y + p[1, 2], p[2, 1] * y + p[2, 2]
    right, bottom, zero = np.float32(width), np.float32(height), np.float32(0)
    for i in range(width):  # Free of branches, so that it is vectorised.
        x = np.float32(np.int32(i))
        z = np.float32((az * x + bz) * depths[i] + tz)
        u = np.rint(((ax * x + bx) * depths[i] + tx) / z)
        v = np.rint(((ay * x + by) * depths[i] + ty) / z)
        seen = (z > zero) & (u >= zero) & (u < right) & (v >= zero) & (v < bottom)
        column, line = np.int32(u if seen else zero), np.int32(v if seen else bottom)
        targets[i] = line * np.int32(width) + column
        nearness = np.uint64(np.float32(z).view(np.uint32)) >> _DROPPED_BITS << _DEPTH_SHIFT
        words[i] = nearness | row_words[i] & (_MADE_UP - np.uint64(1))


@njit(cache=True, nogil=True, inline="always")
def _made_up(before: Array, row: int, i: int, height: int, width: int) -> np.uint64:
    pixel = row * width + i
    if before[pixel] & _MADE_UP:
        return before[pixel]
    across = max(before[pixel - (i > 0)], before[pixel + (i < width - 1)])
    down = max(before[pixel - width * (row > 0)], before[pixel + width * (row < height - 1)])
    return max(before[pixel], across, down) | _MADE_UP


@njit(cache=True, nogil=True)
def _to_levels(totals: Array, views: int, levels: Array) -> Array:
    rgb, share = np.empty((totals.shape[1], 3), np.uint8), 1 / views
    for pixel in range(len(rgb)):
        for channel in range(3):
            rgb[pixel, channel] = levels[np.uint32(totals[channel, pixel] * share + 0.5)]
    return rgb
