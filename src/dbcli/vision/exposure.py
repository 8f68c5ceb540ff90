"""Motion blur from a frame's depth and the camera's path during the exposure (section 3.15)."""

import numpy as np

from dbcli.arrays import Array
from dbcli.vision.compiling import njit
from dbcli.vision.geometry import Camera


def expose(rgb8: Array, depth_m: Array, camera: Camera, motions: Array) -> Array:
    """The mean of the frame's views from each sub-pose, rounded to uint8 RGB like the frame.

    `motions` is (n, 4, 4), n at most 257, from the frame's camera coordinates to a sub-pose's.
    Each pixel with a depth above zero moves to the pixel nearest its projection, and the closest
    surface wins. A pixel that nothing reaches keeps the frame's value.
    """
    # Three 16-bit lanes in one word, so that a colour is moved and summed in one operation.
    lanes = np.zeros((*depth_m.shape, 4), np.uint16)
    lanes[..., :3] = rgb8
    views = len(motions)
    totals = _sum_views(lanes.view(np.uint64).ravel(), depth_m, *map(float, camera), motions)
    means = ((np.arange(255 * views + 1) + views // 2) // views).astype(np.uint8)
    return _look_up(totals.view(np.uint16).reshape(-1, 4), means).reshape(rgb8.shape)


@njit(cache=True, nogil=True, error_model="numpy")
def _sum_views(
    colours: Array, depth: Array, fx: float, fy: float, cx: float, cy: float, motions: Array
) -> Array:
    height, width = depth.shape
    size = height * width
    totals = np.zeros(size, np.uint64)
    # The slot after the last pixel takes whatever lands outside the view.
    view, nearest = np.empty(size + 1, np.uint64), np.empty(size + 1, np.float32)
    targets, distances = np.empty(width, np.uint32), np.empty(width, np.float32)
    rays = (np.arange(width) - cx) / fx
    for m in motions:
        for pixel in range(size):
            view[pixel], nearest[pixel] = colours[pixel], np.inf
        ax, ay, az, tx, ty, tz = m[0, 0], m[1, 0], m[2, 0], m[0, 3], m[1, 3], m[2, 3]
        for row in range(height):
            ray, depths, row_colours = (row - cy) / fy, depth[row], colours[row * width :]
            bx, by, bz = m[0, 1] * ray + m[0, 2], m[1, 1] * ray + m[1, 2], m[2, 1] * ray + m[2, 2]
            for i in range(width):  # Free of branches, so that it is vectorised.
                z = (az * rays[i] + bz) * depths[i] + tz
                scale = 1 / z
                u = np.rint(((ax * rays[i] + bx) * depths[i] + tx) * scale * fx + cx)
                v = np.rint(((ay * rays[i] + by) * depths[i] + ty) * scale * fy + cy)
                seen = (depths[i] > 0) & (z > 0) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
                targets[i], distances[i] = np.int32(v * width + u if seen else size), z
            for i in range(width):
                if distances[i] < nearest[targets[i]]:
                    nearest[targets[i]], view[targets[i]] = distances[i], row_colours[i]
        for pixel in range(size):
            totals[pixel] += view[pixel]
    return totals


@njit(cache=True, nogil=True)
def _look_up(totals: Array, means: Array) -> Array:
    rgb = np.empty((len(totals), 3), np.uint8)
    for pixel in range(len(totals)):
        for channel in range(3):
            rgb[pixel, channel] = means[totals[pixel, channel]]
    return rgb
