"""One trajectory as each program writes it. A row of NaN is a frame without a pose."""

import numpy as np
from scipy.spatial.transform import Rotation

_POSE = "position.x position.y position.z orientation.x orientation.y orientation.z orientation.w"
POSE_FIELDS = [f"pose.{name}" for name in _POSE.split()]


def lines(rows, separator=" ", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def ns(time):
    return round(time * 1e6) * 1000


def tracked(rows):
    return rows[~np.isnan(rows[:, 1])]


def zeroed(rows):
    return np.nan_to_num(rows).tolist()


def vins(rows, velocities=()):
    """VINS-Mono's pose graph, or with velocities its odometry. Both end with a comma."""
    rows = ([ns(t), *p[:3], p[6], *p[3:6], *velocities] for t, *p in tracked(rows).tolist())
    return lines(rows, ",", ",\n")


def rostopic(rows, frame="map"):
    """`rostopic echo -p` of a PoseStamped that arrived 80 ms after its stamp."""
    names = ["header.seq", "header.stamp", "header.frame_id", *POSE_FIELDS]
    body = ([ns(t + 0.08), n, ns(t), frame, *pose] for n, (t, *pose) in enumerate(zeroed(rows)))
    return lines([["%time", *(f"field.{name}" for name in names)], *body], ",")


def rtab_map(rows):
    """Its Odometry through `rostopic echo -p`. A lost frame has zeros, and a variance of 9999."""
    names = ["header.seq", "header.stamp", "header.frame_id", "child_frame_id"]
    names += [f"pose.{name}" for name in POSE_FIELDS] + [f"pose.covariance{n}" for n in range(36)]
    names += [f"twist.twist.{kind}.{axis}" for kind in ("linear", "angular") for axis in "xyz"]
    body = (
        [ns(t + 0.08), n, ns(t), "odom", "", *pose, *[0.01 if any(pose) else 9999] * 36, *[0] * 6]
        for n, (t, *pose) in enumerate(zeroed(rows))
    )
    return lines([["%time", *(f"field.{name}" for name in names)], *body], ",")


def split_stamps(rows):
    names = ["Time", "header.stamp.secs", "header.stamp.nsecs", "header.frame_id", *POSE_FIELDS]
    body = ([t + 0.08, *divmod(ns(t), 10**9), "map", *pose] for t, *pose in rows.tolist())
    return lines([names, *body], ",")


def pandas_csv(rows):
    return lines([["time", "x", "y", "z", "qx", "qy", "qz", "qw"], *rows.tolist()], ",").replace(
        "nan", ""
    )


def kitti(rows):
    matrices, posed = np.zeros((len(rows), 3, 4)), ~np.isnan(rows[:, 1])
    matrices[posed, :, :3] = Rotation.from_quat(rows[posed, 4:]).as_matrix()
    matrices[posed, :, 3] = rows[posed, 1:4]
    return lines(matrices.reshape(-1, 12).tolist())


def inverted(rows):
    turns = Rotation.from_quat(rows[:, 4:]).inv()
    return np.column_stack([rows[:, 0], -turns.apply(rows[:, 1:4].copy()), turns.as_quat()])


def colmap(rows, name="rgb/{:.6f}.png".format):
    """images.txt has the world in the camera, in any order, and a second line for keypoints."""
    text = "# Image list with two lines of data per image:\n"
    text += "#   IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n"
    for number, (t, *p) in enumerate(inverted(tracked(rows))[::-1].tolist(), 1):
        keypoints = [10.5, 20.5, -1] * (number % 5)
        text += lines([[number, p[6], *p[3:6], *p[:3], 1, name(t)], keypoints])
    return text


WRITERS = {
    "TUM": lambda rows: lines(tracked(rows).tolist()),
    "zeros": lambda rows: lines(zeroed(rows)),
    "zeros for the time too": lambda rows: lines(zeroed(rows + 0 * rows[:, [1]])),
    "NaN": lambda rows: lines(rows.tolist()).replace("nan", "-nan(ind)"),
    "ORB-SLAM": lambda rows: lines([f"{ns(t)}.000000", *p] for t, *p in tracked(rows).tolist()),
    "VINS": vins,
    "VINS with velocities": lambda rows: vins(rows, (0.1, 0.2, 0.3)),
    "rostopic": rostopic,
    "rostopic without frame_id": lambda rows: rostopic(rows, ""),
    "the same with tabs": lambda rows: rostopic(rows, "").replace(",", "\t"),
    "RTAB-Map": rtab_map,
    "split stamps": split_stamps,
    "pandas": pandas_csv,
    "KITTI": kitti,
    "COLMAP": colmap,
}
