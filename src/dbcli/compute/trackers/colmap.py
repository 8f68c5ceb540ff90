"""`--tracker colmap`: a command that dbcli brings along, and so needs no permission to run."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from dbcli.compute.usercode.code import UserCode
from dbcli.digests import digest
from dbcli.errors import UserError
from dbcli.manifests.data import OPTICAL_AXES
from dbcli.manifests.trackers import TrackerOptions
from dbcli.messages import how_to_install
from dbcli.warehouse.reader import Row

COLMAP = "colmap"
#: Raise it when colmap_program.py gives other results.
SETTINGS_VERSION = 1
#: The options that it has unless the user says otherwise.
_OPTIONS = {
    "scale": True,
    "keyframes": False,
    "pose_direction": "camera_to_world",
    "quaternion_order": "xyzw",
    "pose_axes": OPTICAL_AXES,
    "max_frames": 150,
}
#: A run takes seconds for each frame, and more as the frames and the model grow.
_LIMIT_S_PER_FRAME = 60


def colmap_row() -> Row:
    """Its row of `trackers`."""
    details = json.dumps({"built_in": COLMAP})
    return {"kind": "command", "source": COLMAP, "digest": _identity(), "details": details}


def is_colmap(tracker: Row) -> bool:
    return json.loads(tracker["details"] or "{}").get("built_in") == COLMAP


def options_of(tracker: Row) -> TrackerOptions:
    """The options of a row of `trackers`: the defaults, overridden by what the user has set."""
    given = json.loads(tracker["options"])
    if is_colmap(tracker):
        given = _OPTIONS | given
        given.setdefault("time_limit_s", _LIMIT_S_PER_FRAME * given["max_frames"])
    return TrackerOptions.model_validate(given)


def command_of(tracker: Row) -> UserCode:
    return Colmap.of(tracker) if is_colmap(tracker) else UserCode.stored("tracker", tracker)


def _command_line() -> Sequence[str]:
    """`-P` keeps the program's neighbours from hiding modules of the same name."""
    program = str(Path(__file__).with_name("colmap_program.py"))
    return sys.executable, "-P", program, "{sequence}", "{trajectory}", "{metrics}", "{run}"


@dataclass(frozen=True)
class Colmap(UserCode):
    """Nothing that a warehouse says of it is run: the program is the installed one."""

    @classmethod
    def of(cls, tracker: Row) -> "Colmap":
        arguments, identity = tuple(_command_line()), tracker["digest"]
        return cls(
            "tracker", tracker["tracker"], "command", None, arguments=arguments, digest=identity
        )

    def refuse_unless_runnable(self) -> None:
        if _identity() != self.digest:
            raise UserError(
                f"The runs of {self.label} are from another version of pycolmap or dbcli; name "
                "it again with --tracker to make them all anew."
            )

    def __reduce__(self) -> tuple:
        """A worker on another machine has its own Python."""
        return self.of, ({"tracker": self.label, "digest": self.digest},)


def _identity() -> str:
    try:
        return digest(COLMAP, SETTINGS_VERSION, version("pycolmap"))
    except PackageNotFoundError:
        raise UserError(f"The tracker colmap needs pycolmap; {how_to_install('sfm')}.") from None
