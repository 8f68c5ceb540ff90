"""Which columns of a trajectory hold what, by the names that its header gives them."""

import re
from collections.abc import Sequence

_UNITS = re.compile(r"\[.*?\]|\((?:n?s|sec|[cm]?m)\)")
_TIME = re.compile(r"t|ts|sec(ond)?s?|.*(time|stamp).*")
_QUATERNION = re.compile(r"^[qro]_?$|^q|quat|orient|rot")
_POSITION = re.compile(r"^$|^[tpc]_?$|^[pt]_|pos|trans|loc")


def named_columns(headings: Sequence[str], n_values: int) -> list[int] | None:
    """The places of `timestamp tx ty tz qx qy qz qw`, by the last line that names them all.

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


def _places(names: Sequence[str]) -> list[int] | None:
    found: dict[str, int] = {}
    for place, name in enumerate(names):
        stem, axis = name[:-1], name[-1]
        if axis in "xyzw" and (_QUATERNION.search(stem) or name == "w"):
            found.setdefault(f"q{axis}", place)
        elif axis in "xyz" and _POSITION.search(stem):
            # In `x y z w x y z`, the second x is the quaternion's.
            found.setdefault(f"q{axis}" if not stem and f"t{axis}" in found else f"t{axis}", place)
        elif _TIME.fullmatch(name):
            found.setdefault("t", place)
    wanted = ("t", "tx", "ty", "tz", "qx", "qy", "qz", "qw")
    return [found[name] for name in wanted] if found.keys() >= set(wanted) else None
