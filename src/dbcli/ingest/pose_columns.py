"""Which columns of a trajectory hold what, by the names that its header gives them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_UNITS = re.compile(r"\[.*?\]|\((?:n?s|sec|[cm]?m)\)")
_TIME = re.compile(r"t|ts|sec(ond)?s?|.*(time|stamp).*")
_NANOSECONDS = re.compile(r"(.*[._])?n(ano)?secs?")
_QUATERNION = re.compile(r"^[qro]_?$|^q|quat|orient|rot")
_POSITION = re.compile(r"^$|^[tpc]_?$|^[pt]_|pos|trans|loc")


class Columns(NamedTuple):
    """Column indices, from 0."""

    time: int
    #: The indices of `tx ty tz qx qy qz qw`.
    pose: tuple[int, ...]
    #: Where `time` holds only the whole seconds of a ROS stamp, the place of the rest.
    nanoseconds: int | None = None


def named_columns(headings: Sequence[str], n_values: int) -> Columns | None:
    """Finds the columns in the last heading that names the time and the whole pose.

    Names are spelt in many ways: `qw`, `q_w`, `q_RS_w []`, `pose.orientation.w`.
    """
    for line in reversed(headings):
        names = re.findall(r"[\w.]+", _UNITS.sub(" ", line.lower()))
        # Other words may surround them, as in `format: t x y z qw qx qy qz (Hamilton)`.
        for start in reversed(range(len(names) - n_values + 1)):
            if places := _places(names[start : start + n_values]):
                return places
        # The time may have no name, or one that is not known.
        if len(names) >= 7 and n_values == 8 and (places := _places(["t", *names[-7:]])):
            return places
    return None


def _places(names: Sequence[str]) -> Columns | None:
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        stem, axis = name[:-1], name[-1]
        if axis in "xyzw" and (_QUATERNION.search(stem) or name == "w"):
            places.setdefault(f"q{axis}", place)
        elif axis in "xyz" and _POSITION.search(stem):
            # In `x y z w x y z`, the second x is the quaternion's.
            part = "q" if not stem and f"t{axis}" in places else "t"
            places.setdefault(part + axis, place)
    times = [place for place, name in enumerate(names) if _TIME.fullmatch(name)]
    wanted = ("tx", "ty", "tz", "qx", "qy", "qz", "qw")
    if not times or not places.keys() >= set(wanted):
        return None
    # ROS's tools put the time of arrival first, and the message's own stamp after it.
    time = next((place for place in times if re.search("header.stamp", names[place])), times[0])
    split = time + 1 < len(names) and _NANOSECONDS.fullmatch(names[time + 1])
    return Columns(time, tuple(places[name] for name in wanted), time + 1 if split else None)
