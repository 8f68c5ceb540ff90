"""Which pairs belong together. Groups are the unit of inference, so none is guessed."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

import scipy

from dbcli.errors import UserError
from dbcli.ingest.images import SUFFIXES
from dbcli.ingest.naming import BLURRED, NO_GROUP, Name, name_in_hide, side_and_name, without_side
from dbcli.manifests.data import GROUPINGS
from dbcli.messages import listing, say
from dbcli.textfiles import loosely, read_csv

_OFFICIAL_GROUP = re.compile(r"GOPR\d{4}_\d\d_\d\d|scene\d{3}")

Grouping = dict[Name, tuple[str, str]]


def assign_groups(
    dataset: str, names: Collection[Name], option: str | None
) -> tuple[str, Grouping]:
    """The layout's name, and each pair's group and frame."""
    if option and option not in GROUPINGS:
        return "grouped by a file", _from_file(Path(option), names)
    if option == "independent":
        return "independent frames", {name: (str(name), name.stem) for name in names}
    if option is None and any(name.folders for name in names):
        if loose := [name for name in names if not name.folders]:
            raise UserError(
                f"Some pairs of {dataset} are in group folders and some are not "
                f"({listing(loose)}); move them into one, or set {dataset}.groups."
            )
        return "group folders", {name: ("/".join(name.folders), name.stem) for name in names}
    in_hide = {name: parts for name in names if (parts := name_in_hide(name.stem))}
    if option is None and len(in_hide) == len(names):
        return "HIDE", {name: (parts.folders[0], parts.stem) for name, parts in in_hide.items()}
    if option != "none" and (flattened := _by_hyphen(dataset, names, asked=bool(option))):
        return "flattened", flattened
    if option is None:
        say(
            f"{dataset} has no groups, so it gets means and no intervals. If its frames are "
            f"independent, add --data-option {dataset}.groups=independent; or give that option "
            "a CSV file of frame and group."
        )
    return "no groups", {name: (NO_GROUP, str(name)) for name in names}


def _by_hyphen(dataset: str, names: Collection[Name], asked: bool) -> Grouping | None:
    """The flattened layout: the group stands before the last hyphen."""
    split = {name: str(name).rpartition("-")[::2] for name in names}
    if plain := [name for name, (group, frame) in split.items() if not (group and frame)]:
        if asked:
            raise UserError(f"In {dataset}, {listing(plain)} lack a hyphen; change its grouping.")
        return None
    groups, frames = (set(parts) for parts in zip(*split.values(), strict=True))
    official = all(map(_OFFICIAL_GROUP.fullmatch, groups))
    if not (asked or official) and 1 < len(groups) == len(frames) == len(names):
        raise UserError(
            f"Read as <group>-<frame>, the names in {dataset} would make every pair a group of its "
            f"own; add --data-option {dataset}.groups=hyphen if that is right, or =none if not."
        )
    return {name: (group, without_side(frame)) for name, (group, frame) in split.items()}


def _from_file(path: Path, names: Collection[Name]) -> Grouping:
    if not path.is_file():
        raise UserError(f"The option groups takes {', '.join(GROUPINGS)} or a file, not {path}.")
    groups: dict[str, str] = {}
    for row in read_csv(path, ("frame", "group")):
        frame = PurePosixPath(row["frame"].replace("\\", "/"))
        file = frame if frame.suffix.lower() in SUFFIXES else PurePosixPath(f"{frame}.png")
        name = str(side_and_name(file, BLURRED)[1])
        if groups.setdefault(name, row["group"]) != row["group"]:
            raise UserError(f"{path} puts the frame {name} in two groups; keep one.")
    if missing := [name for name in names if str(name) not in groups]:
        raise UserError(f"{path} gives no group for {listing(missing)}; add a row for each.")
    refuse_near_twins(path, groups.values())
    return {name: (groups[str(name)], str(name)) for name in names}


def refuse_near_twins(path: Path, groups: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for group in groups:
        visible = "".join(filter(str.isprintable, loosely(group)))
        if (other := spellings.setdefault(visible, group)) != group:
            raise UserError(f"{path} has the groups {other!r} and {group!r}; spell them alike.")


def merged_groups(frames: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Takes each frame's group and digest. Maps groups that share a digest to one name."""
    linked, owners = scipy.cluster.hierarchy.DisjointSet(), dict[str, str]()
    for group, content in frames:
        linked.add(group)
        linked.merge(group, owners.setdefault(content, group))
    return {group: min(groups) for groups in linked.subsets() for group in groups}
