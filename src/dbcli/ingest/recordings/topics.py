"""Which of a bag's topics hold the frames, and what goes with them.

A topic is taken unasked only where it is the only one that fits.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

from dbcli.arrays import Array
from dbcli.errors import UserError
from dbcli.ingest.containers.ros_messages import CAMERAS, IMAGES, IMUS, POSES
from dbcli.ingest.recordings.footage import Query
from dbcli.ingest.recordings.second_camera import second_camera
from dbcli.ingest.recordings.setup import NONE
from dbcli.messages import listing, say
from dbcli.vision.geometry import to_matrices

#: Odometry is some tracker's estimate, so only its name makes a topic the ground truth.
_TRUE = re.compile(r"(?i)truth|(\b|_)gt(\b|_)|mocap|vicon|optitrack|vrpn")


class Topics:
    def __init__(self, path: Path, listed: dict[str, Any], query: Query):
        """`listed` is what `list_topics` gave."""
        self._path, self._query = path, query
        self.known, self._static = listed["topics"], listed["static"]
        images = self._of(IMAGES)
        self._depths = [name for name in images if self._is_depth(name)]
        self._images = [name for name in images if name not in self._depths]

    def frames(self) -> str | None:
        """None for a bag of poses alone."""
        if chosen := self._stated("topic", self._of(IMAGES), "image"):
            return chosen
        reference = self.reference()
        if len(left := [name for name in self._images if name != reference]) == 1:
            return left[0]
        if not self._of(IMAGES) and self._of(POSES) and not self._query.sharp:
            return None
        if not left:
            raise UserError(f"{self._path} has no topic of camera images; name another bag.")
        raise UserError(
            f"{self._path} has {len(left)} image topics ({listing(left)}); choose one with "
            f"{self._query.flag('topic=NAME')}."
        )

    def reference(self) -> str | None:
        in_this_bag = not self._query.sharp
        return self._stated("reference_topic", self._of(IMAGES), "image") if in_this_bag else None

    def depth(self, frames: str) -> str | None:
        options = self._query.options
        if options.depth_topic:
            chosen = self._stated("depth_topic", self._of(IMAGES), "image")
            if chosen and self._has_other_intrinsics(chosen, frames) and not options.calibration:
                raise UserError(
                    f"In {self._path}, {chosen} has other intrinsics than {frames}, so it is not "
                    "registered to those frames; record aligned depth, or do without."
                )
            return chosen
        possible = [name for name in self._depths if not self._has_other_intrinsics(name, frames)]
        for name in (name for name in self._depths if name not in possible):
            say(f"{self._query.dataset}: {name} is not used, since it has intrinsics of its own.")
        fitting = [n for n in possible if self.known[n]["frame"] == self.known[frames]["frame"]]
        return self._only(fitting, possible, "depth_topic", f"the registered depth of {frames}")

    def camera(self, frames: str) -> str | None:
        cameras = self._of(CAMERAS)
        if self._query.options.camera_info_topic:
            return self._stated("camera_info_topic", cameras, "camera_info")
        fitting = self._cameras_beside(frames)
        if not fitting and len(self._images) == 1 and not self._depths:
            fitting = cameras
        return self._only(fitting, cameras, "camera_info_topic", f"the camera of {frames}")

    def second(self, frames: str) -> str | None:
        return second_camera(frames, self._images, self._path, self._query)

    def second_info(self, second: str) -> dict[str, Any] | None:
        """The fields of the CameraInfo that lies beside the second camera's images."""
        return next((self.known[name]["camera"] for name in self._cameras_beside(second)), None)

    def imu(self) -> str | None:
        imus = self._of(IMUS)
        if self._query.options.imu_topic:
            return self._stated("imu_topic", imus, "IMU")
        return self._only(imus, imus, "imu_topic", "the IMU")

    def poses(self) -> str | None:
        poses, options = self._of(POSES), self._query.options
        if options.pose_topic or options.poses:
            return self._stated("pose_topic", poses, "pose")
        # Motion capture often sends its poses to /tf as well.
        named = [name for name in poses if _TRUE.search(name) and not name.startswith("/tf:")]
        return self._only(named, poses, "pose_topic", "ground truth")

    def mount(self, poses: str, frames: str) -> Array | None:
        """The camera's pose in the posed frame, where /tf_static joins the two."""
        body, camera = (self._from_root(self.known[name]["frame"]) for name in (poses, frames))
        return np.linalg.inv(body[1]) @ camera[1] if body[0] and body[0] == camera[0] else None

    def _cameras_beside(self, images: str) -> list[str]:
        return [name for name in self._of(CAMERAS) if _namespace(name) == _namespace(images)]

    def _has_other_intrinsics(self, depth: str, frames: str) -> bool:
        """RealSense's SDK gives all streams one frame_id, so that alone shows no registration."""
        of_depth, of_frames = (
            [self.known[name]["camera"]["k"] for name in self._cameras_beside(images)]
            for images in (depth, frames)
        )
        return bool(of_depth and of_frames) and not np.allclose(of_depth[0], of_frames[0], atol=1)

    def _from_root(self, frame: str) -> tuple[str, Array]:
        pose, left = np.eye(4), dict(self._static)
        while frame in left:
            frame, in_parent = left.pop(frame)
            pose = to_matrices(np.array([in_parent]))[0] @ pose
        return frame, pose

    def _of(self, types: tuple[str, ...]) -> list[str]:
        return [name for name, info in self.known.items() if info["type"] in types]

    def _is_depth(self, name: str) -> bool:
        encoding = self.known[name]["encoding"]
        return encoding == "32fc1" or ("depth" in name.lower() and encoding in ("16uc1", "mono16"))

    def _stated(self, key: str, among: list[str], noun: str) -> str | None:
        if (wanted := getattr(self._query.options, key)) in (None, NONE):
            return None
        for name in among:
            if name.strip("/") == wanted.strip("/"):
                return name
        has = f"choose from {listing(among)}" if among else "it has none at all"
        raise UserError(f"{self._path} has no {noun} topic {wanted}; {has}.")

    def _only(self, fitting: list[str], among: list[str], key: str, role: str) -> str | None:
        if len(fitting) == 1:
            return fitting[0]
        if among and not self._query.sharp:
            say(
                f"{self._query.dataset}: no topic of {self._path.name} is taken as {role}; if that "
                f"is one of {listing(among, 8)}, add {self._query.flag(f'{key}=NAME')}."
            )
        return None


def _namespace(topic: str) -> str:
    """RealSense's SDK has `Color_0/image/data` and `Color_0/info/camera_info`."""
    return re.sub(
        r"(^|/)(image/data|info/camera_info|[^/]*(/compressed(Depth)?)?)$", "", topic, count=1
    )
