"""The dense rendering written plainly, in floating point: an oracle and a benchmark baseline."""

import numpy as np


def to_linear(rgb8):
    values = rgb8 / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def to_levels(light):
    values = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * values).astype(np.uint8)


def fill_depth(depth_m):
    """Every pixel against every measured one, so only for small images."""
    measured, filled = np.argwhere(depth_m > 0), depth_m.copy()
    for pixel in np.argwhere(depth_m == 0):
        distances = np.abs(measured - pixel).sum(axis=1)
        filled[*pixel] = depth_m[*measured[distances == distances.min()].T].max()
    return filled


def project(depth_m, camera, motion):
    """Each pixel's column, row and depth in the view."""
    fx, fy, cx, cy = camera
    rows, columns = np.indices(depth_m.shape)
    points = np.dstack([(columns - cx) / fx * depth_m, (rows - cy) / fy * depth_m, depth_m])
    x, y, z = (points.reshape(-1, 3) @ motion[:3, :3].T + motion[:3, 3]).T
    return x / z * fx + cx, y / z * fy + cy, z


def mean_of_views(rgb8, depth_m, camera, motions):
    height, width = depth_m.shape
    light, middle = to_linear(rgb8), len(motions) // 2
    total = np.zeros(rgb8.shape)
    for side in (motions[middle:], motions[:middle][::-1]):
        # A view's channels: its depth, whether it is made up, and its colours.
        before = np.dstack([depth_m, np.zeros_like(depth_m), light])
        for motion in side:
            u, v, z = project(depth_m, camera, motion)
            u, v = np.rint(u).astype(int), np.rint(v).astype(int)
            seen = np.flatnonzero((z > 0) & (u >= 0) & (u < width) & (v >= 0) & (v < height))
            seen = seen[np.argsort(-z[seen])]
            view = _made_up(before)
            view[v[seen], u[seen]] = np.column_stack([z, 0 * z, light.reshape(-1, 3)])[seen]
            total += view[..., 2:]
            before = view
    return to_levels(total / len(motions))


def _made_up(before):
    padded = np.pad(before, ((1, 1), (1, 1), (0, 0)), mode="edge")
    around = np.stack(
        [before, padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    )
    choice = np.where(before[..., 1] > 0, 0, around[..., 0].argmax(axis=0))
    view = np.take_along_axis(around, choice[None, ..., None], axis=0)[0]
    view[..., 1] = 1
    return view
